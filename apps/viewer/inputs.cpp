#include "apps/viewer/inputs.h"

#include "formats/requests/request_text.h"
#include "formats/store/database.h"

namespace profkit::viewer {

Inputs::Inputs(const Files& files, Log& log) : log_(log) {
  if (files.paths.empty()) throw Error("no input given; name a profile, or - for standard input");
  const std::string& path = files.paths.front();
  if (files.paths.size() == 1 && is_database(path)) database_ = files;
  for (const std::string& name : database_ ? profile_names(path) : std::vector<std::string>()) {
    Files one = files;
    one.paths.front().append(":").append(name);
    add({{one}});
  }
  if (choices_.empty()) add({{files}});
}

Inputs::Inputs(const view::Diff& sides, Log& log) : log_(log), first_base_(0) {
  add(sides.base);
  add(sides.next);
}

void Inputs::add(const std::vector<Source>& runs) {
  choices_.push_back(runs);
  names_.push_back(name_of_runs(runs));
}

const std::vector<Source>& Inputs::as_files(std::size_t input) const {
  if (input >= choices_.size()) throw Error("there is no such input");
  return choices_[input];
}

Inputs::Loaded Inputs::load(std::size_t input) {
  return loaded_.get(input, [&] {
    WarningRecorder log(log_);
    Loaded loaded;
    for (const Source& run : as_files(input)) {
      const auto& files = std::get<Files>(run.input);
      LoadOptions options = files.load_options(log);
      // Lines and addresses take the most memory, and slow every pass. They are read when source is first shown.
      options.read.detail.positions = false;
      loaded.runs.push_back(
          {.input = std::make_shared<const HeldProfile>(files.paths, options), .name = name_of_runs({&run, 1})});
    }
    loaded.warnings = log.warnings;
    return loaded;
  });
}

std::vector<Source> Inputs::in_memory(std::size_t input) { return load(input).runs; }

std::vector<std::string> Inputs::warnings(std::size_t input) { return load(input).warnings; }

}  // namespace profkit::viewer
