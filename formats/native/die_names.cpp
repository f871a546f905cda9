#include "formats/native/die_names.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/names/demangle.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// Damaged entries can refer to one another in a circle.
constexpr int kMostDieLinks = 32;

Dwarf_Die declaration_of(Dwarf_Die entry) {
  for (int links = 0; links < kMostDieLinks; ++links) {
    Dwarf_Attribute attribute;
    Dwarf_Attribute* link = dwarf_attr(&entry, DW_AT_abstract_origin, &attribute);
    if (link == nullptr) link = dwarf_attr(&entry, DW_AT_specification, &attribute);
    Dwarf_Die target;
    if (dwarf_formref_die(link, &target) == nullptr) break;
    entry = target;
  }
  return entry;
}

std::string own_name_of(Dwarf_Die entry, const char* otherwise = "") {
  const char* const name = dwarf_diename(&entry);
  return name != nullptr ? name : otherwise;
}

bool is_class_entry(Dwarf_Die entry) {
  const int tag = dwarf_tag(&entry);
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool is_block_entry(Dwarf_Die entry) { return dwarf_tag(&entry) == DW_TAG_lexical_block; }

/// In other languages, the symbol of a nested function does not say what it is nested in.
bool has_scoped_names(Dwarf_Die entry) {
  Dwarf_Die unit;
  const int language = dwarf_diecu(&entry, &unit, nullptr, nullptr) == nullptr ? DW_LANG_C : dwarf_srclang(&unit);
  return language != DW_LANG_C && language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11 &&
         language != DW_LANG_Go;
}

}  // namespace

const char* linkage_name_of(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  const char* const name = dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
  return name != nullptr ? name : dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_MIPS_linkage_name, &attribute));
}

std::string DieNames::qualified_name(Dwarf_Die function) {
  Dwarf_Die entry = declaration_of(function);
  std::string name = own_name_of(entry);
  if (name.empty() || !has_scoped_names(entry)) return name;

  std::vector<Dwarf_Die> parents = parents_of(entry);
  for (std::size_t index = 0, links = 0; index < parents.size() && links < kMostDieLinks; ++index) {
    entry = parents[index];
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_namespace) name.insert(0, own_name_of(entry, "(anonymous namespace)") + "::");
    if (is_class_entry(entry)) name.insert(0, name_of_type(parents, index, name) + "::");
    if (tag != DW_TAG_subprogram) continue;

    if (const char* const symbol = linkage_name_of(entry)) return demangled(symbol) + "::" + name;
    // A function is defined outside of the class or namespace that declares it.
    entry = declaration_of(entry);
    name.insert(0, own_name_of(entry) + "::");
    const std::vector<Dwarf_Die> outer = parents_of(entry);
    parents.resize(index + 1);
    parents.insert(parents.end(), outer.begin(), outer.end());
    ++links;
  }
  return name;
}

Dwarf_Die DieNames::parent_of(Dwarf_Die function) {
  const std::vector<Dwarf_Die> parents = parents_of(declaration_of(function));
  return parents.empty() ? function : parents.front();
}

std::string DieNames::name_of_type(const std::vector<Dwarf_Die>& parents, std::size_t index, std::string_view member) {
  if (std::string name = own_name_of(parents[index]); !name.empty()) return name;
  const bool is_lambda = member.starts_with("operator") || member.starts_with("_FUN") || contains(member, "<lambda");
  const auto scope =
      std::find_if_not(parents.begin() + static_cast<std::ptrdiff_t>(index) + 1, parents.end(), is_block_entry);
  const std::size_t number = scope == parents.end() ? 1 : number_of_unnamed(parents[index], *scope);
  return fmt::format("{{{}#{}}}", is_lambda ? "lambda" : "unnamed type", number);
}

/// Counted from 1, in the order of the source.
std::size_t DieNames::number_of_unnamed(Dwarf_Die type, Dwarf_Die scope) {
  const auto place_of = [](Dwarf_Die entry) {
    std::pair<int, int> place;
    dwarf_decl_line(&entry, &place.first);
    dwarf_decl_column(&entry, &place.second);
    return place;
  };
  std::size_t number = 1;
  for (std::vector<Dwarf_Die> pending{scope}; !pending.empty();) {
    const std::vector<Dwarf_Die>& children = children_of(pending.back());
    pending.pop_back();
    for (const Dwarf_Die& child : children) {
      if (is_block_entry(child)) pending.push_back(child);
      if (is_class_entry(child) && own_name_of(child).empty() && place_of(child) < place_of(type)) ++number;
    }
  }
  return number;
}

std::vector<Dwarf_Die> DieNames::parents_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> parents;
  Dwarf_Die outer;
  if (dwarf_diecu(&entry, &outer, nullptr, nullptr) == nullptr) return parents;
  while (true) {
    const std::vector<Dwarf_Die>& children = children_of(outer);
    const auto is_not_after = [&](const Dwarf_Die& child) { return child.addr <= entry.addr; };
    const auto after = std::partition_point(children.begin(), children.end(), is_not_after);
    if (after == children.begin() || after[-1].addr == entry.addr) break;
    outer = parents.emplace_back(after[-1]);
  }
  std::reverse(parents.begin(), parents.end());
  return parents;
}

const std::vector<Dwarf_Die>& DieNames::children_of(Dwarf_Die entry) {
  const auto [known, is_new] = children_.try_emplace(entry.addr);
  if (!is_new) return known->second;
  for (int status = dwarf_child(&entry, &entry); status == 0; status = dwarf_siblingof(&entry, &entry))
    known->second.push_back(entry);
  return known->second;
}

}  // namespace profkit
