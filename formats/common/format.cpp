#include "formats/common/format.h"

#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {

std::string title_of(const Profile& profile, const WriteOptions& options) {
  constexpr std::size_t kLongest = 120;
  std::string title = profile.metadata.command;
  if (title.empty() || title == kUnknownName)
    title = options.origin.empty() || options.origin.front() == "-" ? "profile" : base_name(options.origin.front());
  return cut_to_width(printable(title), kLongest);
}

}  // namespace profkit
