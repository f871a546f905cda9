#include "formats/requests/source_files.h"

#include <filesystem>
#include <fstream>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> find_source(std::string_view recorded, const view::Lines& wanted) {
  std::vector<fs::path> candidates;
  for (const std::string& rule : wanted.source_maps) {
    std::string_view target = rule;
    if (!contains(rule, "=")) throw Error("--source-map takes OLD=NEW, not " + excerpt(rule));
    if (std::string_view rest = recorded; take_prefix(rest, take_until(target, '=')))
      candidates.emplace_back(std::string(target).append(rest));
  }
  candidates.emplace_back(recorded);
  for (const std::string& folder : wanted.source_folders) {
    for (std::string_view rest = recorded; !rest.empty(); take_until(rest, '/')) {
      if (!rest.starts_with('/')) candidates.push_back(fs::path(folder) / rest);
    }
  }
  std::error_code ignored;
  const auto found = std::find_if(candidates.begin(), candidates.end(),
                                  [&](const fs::path& path) { return fs::is_regular_file(path, ignored); });
  return found == candidates.end() ? std::nullopt : std::optional(found->string());
}

std::string with_tabs_expanded(std::string_view line) {
  constexpr std::size_t kTabWidth = 4;
  std::string text;
  for (const char c : line) {
    if (c == '\t') {
      text.append(kTabWidth - text.size() % kTabWidth, ' ');
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

SourceFile read_source_file(std::string_view recorded, std::size_t last_line, const view::Lines& wanted) {
  SourceFile source{find_source(recorded, wanted)};
  if (!source.path) return source;
  const std::size_t most_lines = last_line + std::min<std::size_t>(wanted.context, UINT32_MAX);
  std::ifstream text(*source.path);
  for (std::string line; source.lines.size() <= most_lines && std::getline(text, line);)
    source.lines.push_back(with_tabs_expanded(trim_back(line)));
  return source;
}

std::map<FileId, SourceFile> read_source_files(const Symbols& symbols, const std::vector<LineCost>& lines,
                                               const view::Lines& wanted) {
  std::map<FileId, std::size_t> last_lines;
  for (const LineCost& line : lines) last_lines[line.file] = std::max<std::size_t>(last_lines[line.file], line.line);
  std::map<FileId, SourceFile> sources;
  for (const auto& [file, last_line] : last_lines)
    sources[file] = read_source_file(symbols.files[file], last_line, wanted);
  return sources;
}

}  // namespace profkit
