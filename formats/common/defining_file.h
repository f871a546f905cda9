#pragma once

#include <span>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// Tells which of the files that a function has lines in defines it, going by the paths and by its name. The others
/// were inlined into it.
class DefiningFiles {
 public:
  explicit DefiningFiles(const Symbols& symbols) : symbols_(symbols) {}

  /// The first of `files` is that of its first instruction, which wins unless another is likelier.
  std::size_t choose(std::string_view function, std::span<const FileId> files);

  /// Whether others include it, by its ending or its folder.
  bool is_header(FileId file) { return kind_of(file) != Kind::source; }

 private:
  enum class Kind : std::uint8_t { standard_library, installed_header, header, source };

  static Kind kind_of(std::string_view path);
  Kind kind_of(FileId file);

  const Symbols& symbols_;
  Column<std::optional<Kind>, FileId> kinds_;
};

}  // namespace profkit
