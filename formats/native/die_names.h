#pragma once

#include <absl/container/node_hash_map.h>
#include <elfutils/libdw.h>

#include <string>
#include <vector>

namespace profkit {

/// Mangled. Null if the entry has none.
const char* linkage_name_of(Dwarf_Die& entry);

/// Names functions by where DWARF declares them. GCC gives no linkage name to those that no other unit can call:
/// static ones, lambdas, and the templates that are instantiated with these.
class DieNames {
 public:
  /// "std::sort<int*>", "main::{lambda#1}::operator()".
  std::string qualified_name(Dwarf_Die function);

  /// The entry that the function's declaration is in. For a lambda that is its type.
  Dwarf_Die parent_of(Dwarf_Die function);

 private:
  /// Innermost first, and without the unit.
  std::vector<Dwarf_Die> parents_of(Dwarf_Die entry);
  const std::vector<Dwarf_Die>& children_of(Dwarf_Die entry);
  std::string name_of_type(const std::vector<Dwarf_Die>& parents, std::size_t index, std::string_view member);
  std::size_t number_of_unnamed(Dwarf_Die type, Dwarf_Die scope);

  // libdw has no way up, and its search from the unit reads all entries before the wanted one.
  absl::node_hash_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace profkit
