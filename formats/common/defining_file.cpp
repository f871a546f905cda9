#include "formats/common/defining_file.h"

#include <algorithm>
#include <array>

#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

template <std::size_t kCount>
bool contains_any(std::string_view path, const std::array<std::string_view, kCount>& parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(path, part); });
}

bool is_standard_library_name(std::string_view function) {
  const std::string bare = bare_name(function);
  std::string_view name = bare;
  const std::string_view scope = contains(name, "::") ? take_until(name, ':') : "";
  constexpr std::string_view kScopes[] = {"std", "__gnu_cxx", "__gnu_pbds", "core", "alloc", "hashbrown"};
  return std::find(std::begin(kScopes), std::end(kScopes), scope) != std::end(kScopes);
}

}  // namespace

DefiningFiles::Kind DefiningFiles::kind_of(std::string_view path) {
  constexpr std::array<std::string_view, 7> kStandard = {"/include/c++/", "-gnu/c++/", "/rustc/",    "/lib/rustlib/",
                                                         "/rust/deps/",   "/lib/gcc/", "/lib/clang/"};
  constexpr std::array<std::string_view, 3> kInstalled = {"/usr/include/", "/usr/local/include/", "/.cargo/"};
  constexpr std::string_view kEndings[] = {"h", "hh", "hpp", "hxx", "h++", "H", "tcc", "inl", "ipp", "inc", "def"};
  if (contains_any(path, kStandard) || (path.starts_with("library/") && path.ends_with(".rs")))
    return Kind::standard_library;
  if (contains_any(path, kInstalled)) return Kind::installed_header;
  const std::string_view ending = path.substr(path.rfind('.') + 1);
  return std::find(std::begin(kEndings), std::end(kEndings), ending) != std::end(kEndings) ? Kind::header
                                                                                           : Kind::source;
}

DefiningFiles::Kind DefiningFiles::kind_of(FileId file) {
  kinds_.resize(symbols_.files.size());
  std::optional<Kind>& kind = kinds_[file];
  if (!kind) kind = kind_of(symbols_.files[file]);
  return *kind;
}

std::size_t DefiningFiles::choose(std::string_view function, std::span<const FileId> files) {
  // Taking a name apart is slow, and most functions have lines of one kind of file only, or begin in a source.
  const Kind first = kind_of(files.front());
  if (std::all_of(files.begin(), files.end(), [&](FileId file) { return kind_of(file) == first; })) return 0;
  if (first == Kind::source && !contains(function, "<")) return 0;

  const bool is_standard = is_standard_library_name(function);
  const bool is_template = is_template_instance(function);
  const auto likelihood = [&](FileId file) {
    constexpr int kSurest = static_cast<int>(Kind::source) + 1;
    if (kind_of(file) == Kind::standard_library) return is_standard ? kSurest : 0;
    // A template takes in the code of its user, and any other function the code that it uses.
    return is_template ? 1 : static_cast<int>(kind_of(file));
  };
  const auto is_less_likely = [&](FileId a, FileId b) { return likelihood(a) < likelihood(b); };
  return static_cast<std::size_t>(std::max_element(files.begin(), files.end(), is_less_likely) - files.begin());
}

}  // namespace profkit
