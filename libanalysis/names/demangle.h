#pragma once

#include <string>
#include <string_view>

#include "libanalysis/model/symbols.h"

namespace profkit {

/// The name itself unless it is mangled by the C++ ABI or by one of Rust's two schemes. Rust's hashes are left out.
std::string demangled(std::string_view name);

/// For recorders that demangle names, but may be too old for Rust's v0 scheme.
inline StringId intern_readable_name(Symbols& symbols, const HashedText& name) {
  return name.row.starts_with("_R") ? symbols.strings.intern(demangled(name.row)) : symbols.strings.intern_hashed(name);
}
inline StringId intern_readable_name(Symbols& symbols, std::string_view name) {
  return intern_readable_name(symbols, HashedText(name));
}

}  // namespace profkit
