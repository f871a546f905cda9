#include "formats/requests/source_files.h"

#include <filesystem>
#include <fstream>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSystemHeaders[] = {"/usr/include", "/usr/local/include", "/usr/lib/gcc", "/usr/lib/clang"};

/// By the real paths, so that neither ".." nor a link leads out.
bool lies_below(const fs::path& file, const fs::path& folder) {
  std::error_code file_error, folder_error;
  const fs::path real_file = fs::canonical(file, file_error);
  const fs::path real_folder = fs::canonical(folder, folder_error);
  if (file_error || folder_error) return false;
  return std::mismatch(real_folder.begin(), real_folder.end(), real_file.begin(), real_file.end()).first ==
         real_folder.end();
}

bool may_read(const fs::path& file, const SourcePlaces& places) {
  if (!places.is_confined) return true;
  std::vector<fs::path> folders{"."};
  folders.insert(folders.end(), std::begin(kSystemHeaders), std::end(kSystemHeaders));
  folders.insert(folders.end(), places.folders.begin(), places.folders.end());
  for (const std::string& rule : places.maps) folders.emplace_back(rule.substr(rule.find('=') + 1));
  return std::any_of(folders.begin(), folders.end(), [&](const fs::path& folder) { return lies_below(file, folder); });
}

std::optional<std::string> find_source(std::string_view recorded, const SourcePlaces& places) {
  std::vector<fs::path> candidates;
  for (const std::string& rule : places.maps) {
    std::string_view target = rule;
    if (!contains(rule, "=")) throw Error("--source-map takes OLD=NEW, not " + excerpt(rule));
    if (std::string_view rest = recorded; take_prefix(rest, take_until(target, '=')))
      candidates.emplace_back(std::string(target).append(rest));
  }
  candidates.emplace_back(recorded);
  for (const std::string& folder : places.folders) {
    for (std::string_view rest = recorded; !rest.empty(); take_until(rest, '/')) {
      if (!rest.starts_with('/')) candidates.push_back(fs::path(folder) / rest);
    }
  }
  std::error_code ignored;
  const auto found = std::find_if(candidates.begin(), candidates.end(), [&](const fs::path& path) {
    return fs::is_regular_file(path, ignored) && may_read(path, places);
  });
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

/// The base's source is there only if it was built in another folder.
bool is_replaced(std::string_view recorded, const Profile& new_side, const SourcePlaces& places) {
  const std::optional<std::string> found = find_source(recorded, places);
  return std::any_of(new_side.symbols.files.begin(), new_side.symbols.files.end(), [&](std::string_view file) {
    return base_name(file) == base_name(recorded) && find_source(file, places) == found;
  });
}

std::map<std::string_view, SourceFile> add_text(const std::vector<ChangedLine*>& lines, const Profile& new_side,
                                                const view::Lines& wanted) {
  std::map<std::pair<bool, std::string_view>, std::vector<ChangedLine*>> by_file;
  for (ChangedLine* line : lines) by_file[{line->next.has_value(), line->shown().file}].push_back(line);
  std::map<std::string_view, SourceFile> new_sources;
  for (const auto& [key, own] : by_file) {
    const auto& [is_new, file] = key;
    if (!is_new && is_replaced(file, new_side, wanted.sources)) continue;
    const auto number_of = [](const ChangedLine* line) { return line->shown().number; };
    SourceFile source = read_source_file(file, number_of(std::ranges::max(own, {}, number_of)), wanted);
    for (ChangedLine* line : own) {
      if (number_of(line) > 0 && number_of(line) < source.lines.size()) line->text = source.lines[number_of(line)];
    }
    if (is_new) new_sources[file] = std::move(source);
  }
  return new_sources;
}

}  // namespace

void add_source_text(std::vector<Cause>& causes, const Profile& new_side, const SourcePlaces& places) {
  std::vector<ChangedLine*> lines;
  for (Cause& cause : causes) {
    for (ChangedLine& line : cause.lines) lines.push_back(&line);
  }
  add_text(lines, new_side, {.function = "", .sources = places});
}

void add_source_text(LineChanges& changes, const Profile& new_side, const view::Lines& wanted) {
  std::vector<ChangedLine*> lines;
  for (LineChanges::Function& function : changes.functions) {
    for (ChangedLine& line : function.lines) lines.push_back(&line);
  }
  changes.sources = add_text(lines, new_side, wanted);
}

SourceFile read_source_file(std::string_view recorded, std::size_t last_line, const view::Lines& wanted) {
  SourceFile source{find_source(recorded, wanted.sources)};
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
