#include "formats/native/debug_info.h"

#include <dwarf.h>

namespace profkit {
namespace {

const char* text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

std::uint32_t number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number);
  return static_cast<std::uint32_t>(number);
}

/// The number counts in the table of the unit that has the attribute, which need not be the entry's.
const char* file_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0 ||
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
    return nullptr;
  return dwarf_filesrc(files, number, nullptr, nullptr);
}

/// What all copies of a function's code refer to.
Dwarf_Die origin_of(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  return dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &attribute), &origin) != nullptr ? origin : entry;
}

/// Goes through a unit's entries in order, and reads none twice. To skip an entry that does not say where it ends, as
/// Clang's do not, libdw reads all its children.
class DieWalk {
 public:
  explicit DieWalk(Dwarf_Die& unit) { has_entry_ = dwarf_child(&unit, &entry_) == 0; }

  bool has_entry() const { return has_entry_; }
  Dwarf_Die& entry() { return entry_; }
  std::size_t depth() const { return depth_; }

  void enter() {
    Dwarf_Die child;
    if (dwarf_child(&entry_, &child) != 0) return skip();
    entry_ = child;
    ++depth_;
  }

  void skip() {
    Dwarf_Die next{};
    const int status = dwarf_siblingof(&entry_, &next);
    has_entry_ = status == 0 || (status > 0 && leave(static_cast<unsigned char*>(next.addr), next));
    entry_ = next;
  }

 private:
  /// A zero ends each list of children, and the first of these is at `end`.
  bool leave(unsigned char* end, Dwarf_Die& next) {
    for (; end != nullptr && depth_ > 0; --depth_) {
      if (dwarf_die_addr_die(dwarf_cu_getdwarf(entry_.cu), ++end, &next) == nullptr || next.cu != entry_.cu)
        return false;
      if (*end == 0) continue;
      --depth_;
      return true;
    }
    return false;
  }

  Dwarf_Die entry_{};
  bool has_entry_ = false;
  std::size_t depth_ = 0;
};

/// Calls `visit` with the index of each of the sorted addresses that lies in an entry's code.
template <typename Visit>
void visit_addresses_in(Dwarf_Die& entry, std::span<const std::uint64_t> addresses, Visit visit) {
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start <= 1) continue;  // code that the linker dropped
    for (std::size_t at = index_in(addresses, start); at < addresses.size() && addresses[at] < end; ++at)
      visit(static_cast<std::uint32_t>(at));
  }
}

bool is_container(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

}  // namespace

DebugInfo::DebugInfo(DwarfFile::Handles handles, std::span<const std::uint64_t> addresses)
    : places(addresses.size()), addresses_(addresses), handles_(std::move(handles)) {
  Dwarf* const dwarf = handles_.own.get();
  Dwarf_Die unit, split;
  for (Dwarf_CU* at = nullptr;
       dwarf != nullptr && dwarf_get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    std::vector<std::uint32_t> own;
    visit_addresses_in(unit, addresses_, [&](std::uint32_t index) { own.push_back(index); });
    if (own.empty()) continue;
    const bool is_split =
        dwarf_cu_info(at, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) == 0 && split.addr != nullptr;
    read_unit(unit, is_split ? split : unit, own);
  }
}

std::vector<std::vector<std::uint32_t>> split_by_units(Dwarf* dwarf, std::span<const std::uint64_t> addresses,
                                                       std::size_t count) {
  Column<std::optional<std::size_t>> part_of(addresses.size());
  std::vector<std::uint64_t> loads(count);
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr; count > 1 && dwarf_get_units(dwarf, at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    const auto lightest = static_cast<std::size_t>(std::min_element(loads.begin(), loads.end()) - loads.begin());
    bool is_needed = false;
    visit_addresses_in(unit, addresses, [&](std::uint32_t index) {
      is_needed |= !part_of[index];
      part_of[index] = part_of[index].value_or(lightest);
    });
    const Dwarf_Off start = dwarf_dieoffset(&unit) - dwarf_cuoffset(&unit);
    Dwarf_Off end = start;
    if (is_needed && dwarf_nextcu(dwarf, start, &end, nullptr, nullptr, nullptr, nullptr) == 0)
      loads[lightest] += end - start;
  }
  std::vector<std::vector<std::uint32_t>> parts(count);
  for (std::uint32_t index = 0; index < addresses.size(); ++index) parts[part_of[index].value_or(0)].push_back(index);
  return parts;
}

void DebugInfo::read_unit(Dwarf_Die& unit, Dwarf_Die& entries, const std::vector<std::uint32_t>& own) {
  const auto has_unplaced = [&] {
    return std::any_of(own.begin(), own.end(), [&](std::uint32_t index) { return places[index].scope == kNone; });
  };
  if (!has_unplaced()) return;  // every unit that uses an inline function claims its one copy
  const char* folder = text_of(unit, DW_AT_comp_dir);
  for (const std::uint32_t index : own) {
    Dwarf_Line* line = places[index].scope == kNone ? dwarf_getsrc_die(&unit, addresses_[index]) : nullptr;
    int number = 0;
    if (line != nullptr && dwarf_lineno(line, &number) == 0)
      places[index] = {kNone, dwarf_linesrc(line, nullptr, nullptr), static_cast<std::uint32_t>(number), folder};
  }
  find_scopes(entries, folder, false);
  if (has_unplaced()) find_scopes(entries, folder, true);
}

/// Most of a unit is types, and most functions are outside of any other, so a first look passes over those. GCC also
/// defines its functions outside of their namespaces, and says how to skip these.
void DebugInfo::find_scopes(Dwarf_Die& unit, const char* folder, bool looks_everywhere) {
  Column<std::uint32_t> outer_scopes(1, kNone);
  for (DieWalk walk(unit); walk.has_entry();) {
    Dwarf_Die& entry = walk.entry();
    const int tag = dwarf_tag(&entry);
    const std::uint32_t outer = outer_scopes[walk.depth()];
    std::uint32_t scope = tag == DW_TAG_subprogram ? kNone : outer;
    bool enters = tag == DW_TAG_lexical_block || (looks_everywhere && is_container(tag));
    if (tag == DW_TAG_namespace) enters |= dwarf_hasattr(&entry, DW_AT_sibling) == 0;
    if (tag == DW_TAG_subprogram && !looks_everywhere && outer == kNone) note_own_code(entry);
    if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer != kNone))
      enters = add_scope(entry, folder, scope) || (looks_everywhere && tag == DW_TAG_subprogram);
    outer_scopes.resize(walk.depth() + 1);
    outer_scopes.push_back(scope);
    enters ? walk.enter() : walk.skip();
  }
}

bool DebugInfo::add_scope(Dwarf_Die& entry, const char* folder, std::uint32_t& scope) {
  const auto own = static_cast<std::uint32_t>(scopes.size());
  bool is_used = false;
  visit_addresses_in(entry, addresses_, [&](std::uint32_t index) {
    if (places[index].scope != scope) return;
    places[index].scope = own;
    is_used = true;
  });
  if (!is_used) return false;
  scopes.push_back(
      {scope, function_of(entry, folder), file_of(entry, DW_AT_call_file), number_of(entry, DW_AT_call_line), folder});
  scope = own;
  return true;
}

std::uint32_t DebugInfo::function_of(Dwarf_Die& entry, const char* folder) {
  Dwarf_Die origin = origin_of(entry);
  const auto [known, is_new] = function_numbers_.try_emplace(origin.addr, functions.size());
  if (!is_new) return known->second;

  // GCC says where a lambda is only of its type.
  const bool has_place = dwarf_hasattr_integrate(&origin, DW_AT_decl_file) != 0;
  Dwarf_Die place = has_place ? origin : names_.parent_of(origin);
  functions.push_back(
      {origin, linkage_name_of(origin), file_of(place, DW_AT_decl_file), number_of(place, DW_AT_decl_line), folder});
  return known->second;
}

void DebugInfo::note_own_code(Dwarf_Die& entry) {
  if (dwarf_hasattr(&entry, DW_AT_abstract_origin) == 0) return;
  Dwarf_Addr base = 0, start = 0, end = 0;
  if (dwarf_ranges(&entry, 0, &base, &start, &end) > 0 && start > 1)
    own_code_.try_emplace(origin_of(entry).addr, start);
}

std::optional<std::uint64_t> DebugInfo::own_code_of(const Function& function) const {
  const auto found = own_code_.find(function.entry.addr);
  return found == own_code_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace profkit
