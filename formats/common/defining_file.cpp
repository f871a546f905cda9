#include "formats/common/defining_file.h"

#include <algorithm>
#include <array>

#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

enum class SourceKind { standard_library, installed_header, header, source };

template <std::size_t kCount>
bool contains_any(std::string_view path, const std::array<std::string_view, kCount>& parts) {
  return std::any_of(parts.begin(), parts.end(), [&](std::string_view part) { return contains(path, part); });
}

SourceKind kind_of_source(std::string_view path) {
  constexpr std::array<std::string_view, 7> kStandard = {"/include/c++/", "-gnu/c++/", "/rustc/",    "/lib/rustlib/",
                                                         "/rust/deps/",   "/lib/gcc/", "/lib/clang/"};
  constexpr std::array<std::string_view, 3> kInstalled = {"/usr/include/", "/usr/local/include/", "/.cargo/"};
  constexpr std::string_view kEndings[] = {"h", "hh", "hpp", "hxx", "h++", "H", "tcc", "inl", "ipp", "inc", "def"};
  if (contains_any(path, kStandard) || path.starts_with("library/")) return SourceKind::standard_library;
  if (contains_any(path, kInstalled)) return SourceKind::installed_header;
  const std::string_view ending = path.substr(path.rfind('.') + 1);
  return std::find(std::begin(kEndings), std::end(kEndings), ending) != std::end(kEndings) ? SourceKind::header
                                                                                           : SourceKind::source;
}

bool is_standard_library_name(std::string_view function) {
  const std::string bare = bare_name(function);
  std::string_view name = bare;
  const std::string_view scope = contains(name, "::") ? take_until(name, ':') : "";
  constexpr std::string_view kScopes[] = {"std", "__gnu_cxx", "__gnu_pbds", "core", "alloc", "hashbrown"};
  return std::find(std::begin(kScopes), std::end(kScopes), scope) != std::end(kScopes);
}

}  // namespace

bool is_header(std::string_view path) { return kind_of_source(path) != SourceKind::source; }

std::size_t defining_file(std::string_view function, std::span<const std::string_view> files) {
  const bool is_standard = is_standard_library_name(function);
  const bool is_template = is_template_instance(function);
  const auto likelihood = [&](std::string_view path) {
    const SourceKind kind = kind_of_source(path);
    if (kind == SourceKind::standard_library) return is_standard ? 4 : 0;
    // A template takes in the code of its user, and any other function the code that it uses.
    return is_template ? 1 : static_cast<int>(kind);
  };
  const auto is_less_likely = [&](std::string_view a, std::string_view b) { return likelihood(a) < likelihood(b); };
  return static_cast<std::size_t>(std::max_element(files.begin(), files.end(), is_less_likely) - files.begin());
}

}  // namespace profkit
