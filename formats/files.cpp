#include "formats/files.h"

#include <fmt/core.h>

#include "libanalysis/model/sum.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void require_writable(const Profile& profile, const Format& format) {
  if (format.needs_stacks && profile.stacks() == nullptr) {
    throw Error(fmt::format("the {} format needs whole stacks, and this profile has only a call graph", format.name));
  }
}

}  // namespace

Profile load(Input input, const LoadOptions& options) {
  const Format& format = options.format.empty() ? detect_format(input) : format_named(options.format);
  try {
    Profile profile = format.read(input, options.read);
    profile.metadata.format = format.name;
    if (input.was_cut_off()) profile.metadata.comments.emplace_back("read from a file that was cut off");
    validate(profile);
    return profile;
  } catch (const Error& error) {
    // The model's own errors, such as an overflow, do not know the file.
    if (std::string_view(error.what()).starts_with(input.name() + ':')) throw;
    input.fail(0, error.what());
  }
}

Profile load(const std::vector<std::string>& paths, const LoadOptions& options) {
  const auto load_path = [&](const std::string& path) { return load(Input::open(path, options.input), options); };
  if (paths.size() == 1) return load_path(paths.front());
  ProfileSum sum;
  std::string first_metric;
  for (const std::string& path : paths) {
    const Profile part = load_path(path);
    if (first_metric.empty()) first_metric = part.metrics.find("").name;
    if (!part.metrics.column_of(first_metric)) {
      options.input.log->warn(fmt::format("{}: it has no metric '{}', and adds nothing to it", path, first_metric));
    }
    sum.add(part);
  }
  return std::move(sum).finish();
}

void save(const Profile& profile, Output output, const Format& format, const WriteOptions& options) {
  require_writable(profile, format);
  format.write(profile, output, options);
  output.commit();
}

void save(const Profile& profile, const std::string& path, const Format& format, const WriteOptions& options) {
  require_writable(profile, format);
  std::string_view endings = format.endings;
  save(profile, Output::open(path, take_word(endings), *options.log), format, options);
}

}  // namespace profkit
