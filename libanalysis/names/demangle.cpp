#include "libanalysis/names/demangle.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

#include "libanalysis/support/text.h"

// Or else libiberty would declare basename, and unlike the C library.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace profkit {
namespace {

using DemangledText = std::unique_ptr<char, void (*)(void*)>;

/// A C++ demangler takes a legacy Rust symbol apart, but leaves its escapes and its hash:
/// "_$LT$shop..Cart$u20$as$u20$core..fmt..Debug$GT$::fmt::h0123456789abcdef". This puts it together again.
std::string as_legacy_rust_symbol(std::string_view path) {
  std::string symbol = "_ZN";
  std::string_view part;
  while (!path.empty()) {
    part = take_until(path, ':');
    take_prefix(path, ":");
    symbol += fmt::format("{}{}", part.size(), part);
  }
  const bool has_hash = part.size() == std::string_view("h0123456789abcdef").size() && part.starts_with('h');
  return symbol + (has_hash ? "E" : "17h0123456789abcdefE");
}

DemangledText demangled_symbol(std::string_view symbol) {
  const bool is_mangled = symbol.starts_with("_Z") || symbol.starts_with("_R");
  const bool is_half_demangled = contains(symbol, "::h") || contains(symbol, "$LT$");
  if (!is_mangled && !is_half_demangled) return {nullptr, std::free};

  const std::string whole = is_mangled ? std::string(symbol) : as_legacy_rust_symbol(symbol);
  char* plain = rust_demangle(whole.c_str(), DMGL_NO_OPTS);
  if (plain == nullptr && symbol.starts_with("_Z"))
    plain = abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr);
  return {plain, std::free};
}

}  // namespace

std::string demangled(std::string_view name) {
  const std::string_view object = name.substr(0, name.find('`') + 1);  // as DTrace spells it: "shop`_ZN..."
  std::string_view symbol = name.substr(object.size());
  const std::string_view version = symbol.substr(std::min(symbol.find('@'), symbol.size()));
  symbol.remove_suffix(version.size());
  if (symbol.starts_with("__Z") || symbol.starts_with("__R")) symbol.remove_prefix(1);  // as macOS spells it

  const DemangledText plain = demangled_symbol(symbol);
  return plain ? fmt::format("{}{}{}", object, plain.get(), version) : std::string(name);
}

}  // namespace profkit
