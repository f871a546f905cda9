#include "formats/requests/request_text.h"

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class CommandWords {
 public:
  explicit CommandWords(std::string command) : words_{"profkit", std::move(command)} {}

  void add_flag(const std::string& name, bool is_set = true) {
    if (is_set) words_.push_back("--" + name);
  }

  /// Nothing for an empty value.
  void add_option(const std::string& name, const std::string& value) {
    if (!value.empty()) words_.push_back("--" + name + (value.starts_with('-') ? '=' : ' ') + shell_quoted(value));
  }

  void add_reading(const Files& files) {
    add_option("from", files.format);
    add_flag("allow-partial", files.allows_partial);
    add_flag("no-inline", !files.inlines);
    add_flag("no-symbolize", !files.symbolizes);
    add_flag("scan-stacks", files.scans_stacks);
    add_option("symfs", files.symfs);
  }

  void add_passes(std::span<const Setting> passes) {
    for (const Setting& pass : passes) {
      add_flag(pass.option, pass.value.empty());
      add_option(pass.option, pass.value);
    }
  }

  void add_paths(std::span<const Source> runs) {
    for (const Source& run : runs) {
      for (const std::string& path : std::get<Files>(run.input).paths)
        words_.push_back(shell_quoted(path.starts_with('-') && path != "-" ? "./" + path : path));
    }
  }

  void add_comparison(const view::Diff& diff) {
    add_option("new-metric", diff.new_metric);
    add_flag("exact-names", diff.exact_names);
    add_flag("normalize", diff.normalize);
    const bool has_repeats = diff.base.size() + diff.next.size() > 2;
    add_flag("base", has_repeats);
    add_paths(diff.base);
    add_flag("new", has_repeats);
    add_paths(diff.next);
  }

  std::string text() const { return join(words_, " "); }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::string command_line_of(const Request& request) {
  const auto* const diff = std::get_if<view::Diff>(&request.view);
  CommandWords words(diff != nullptr ? "diff" : "top");
  words.add_reading(std::get<Files>((diff != nullptr ? diff->base.front() : request.source).input));
  words.add_option("metric", request.metric);
  words.add_passes(request.source.passes);
  if (diff != nullptr) {
    words.add_comparison(*diff);
  } else {
    words.add_paths({&request.source, 1});
  }
  return words.text();
}

std::string exact_recording_command(const Source& source, bool is_like) {
  CommandWords words("record");
  words.add_flag("exact");
  const std::vector<std::string>& paths = std::get<Files>(source.input).paths;
  if (is_like && paths.size() == 1 && paths.front() != "-") words.add_option("like", paths.front());
  words.add_passes(source.passes);
  return words.text() + " -o exact.cg -- PROGRAM...";
}

std::string name_of_runs(std::span<const Source> runs) {
  std::vector<std::string> names;
  for (const Source& run : runs) {
    const Files* const files = std::get_if<Files>(&run.input);
    if (!run.name.empty()) {
      names.push_back(run.name);
    } else if (files != nullptr) {
      names.insert(names.end(), files->paths.begin(), files->paths.end());
    }
  }
  constexpr std::size_t kMostNamed = 2;
  if (names.size() <= kMostNamed) return join(names, ", ");
  return names.front() + " and " + std::to_string(names.size() - 1) + " more";
}

}  // namespace profkit
