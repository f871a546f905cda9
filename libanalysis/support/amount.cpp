#include "libanalysis/support/amount.h"

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {

Amount Amount::parse(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<double> number = parse_decimal(text.substr(0, text.size() - (is_percent ? 1 : 0)));
  if (!number || *number < 0) throw Error(excerpt(text) + " is neither a cost, like 1000000, nor a share, like 0.5%");
  return {*number, is_percent};
}

}  // namespace profkit
