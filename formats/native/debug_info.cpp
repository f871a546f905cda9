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

bool is_container(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type;
}

}  // namespace

DebugInfo::DebugInfo(Binary& binary, std::span<const std::uint64_t> addresses)
    : places(addresses.size()), addresses_(addresses) {
  const ElfFile* file = addresses.empty() ? nullptr : binary.debug_file();
  if (file == nullptr || !file->has_debug_info()) return;
  dwarf_ = open(*file);
  if (std::unique_ptr<ElfFile> shared = binary.open_shared_debug_file(); shared && dwarf_) {
    shared_ = open(*files_.emplace_back(std::move(shared)));
    dwarf_setalt(dwarf_.get(), shared_.get());
  }
  Dwarf_Die unit, split;
  for (Dwarf_CU* at = nullptr;
       dwarf_ && dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    const std::vector<std::uint32_t> own = addresses_in(unit);
    if (own.empty()) continue;
    const bool is_split =
        dwarf_cu_info(at, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) == 0 && split.addr != nullptr;
    read_unit(unit, is_split ? split : unit, own);
  }
}

DebugInfo::Handle DebugInfo::open(const ElfFile& file) {
  files_.push_back(file.unpacked({".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line",
                                  ".debug_line_str", ".debug_addr", ".debug_ranges", ".debug_rnglists"}));
  return {dwarf_begin_elf((files_.back() ? *files_.back() : file).handle(), DWARF_C_READ, nullptr), dwarf_end};
}

std::vector<std::uint32_t> DebugInfo::addresses_in(Dwarf_Die& entry) const {
  std::vector<std::uint32_t> inside;
  Dwarf_Addr base = 0, start = 0, end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start <= 1) continue;  // code that the linker dropped
    for (auto at = std::lower_bound(addresses_.begin(), addresses_.end(), start); at != addresses_.end() && *at < end;
         ++at)
      inside.push_back(static_cast<std::uint32_t>(at - addresses_.begin()));
  }
  return inside;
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

/// Most of a unit is types, and most functions are outside of any other, so a first look passes over those.
void DebugInfo::find_scopes(Dwarf_Die& unit, const char* folder, bool looks_everywhere) {
  std::vector<std::pair<Dwarf_Die, std::uint32_t>> pending{{unit, kNone}};
  while (!pending.empty()) {
    auto [entry, outer] = pending.back();
    pending.pop_back();
    for (int status = dwarf_child(&entry, &entry); status == 0; status = dwarf_siblingof(&entry, &entry)) {
      const int tag = dwarf_tag(&entry);
      std::uint32_t scope = tag == DW_TAG_subprogram ? kNone : outer;
      if (tag == DW_TAG_subprogram && !looks_everywhere && outer == kNone) note_own_code(entry);
      if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer != kNone)) {
        if (add_scope(entry, folder, scope) || (looks_everywhere && tag == DW_TAG_subprogram))
          pending.emplace_back(entry, scope);
      } else if (tag == DW_TAG_lexical_block || (looks_everywhere && is_container(tag))) {
        pending.emplace_back(entry, outer);
      }
    }
  }
}

bool DebugInfo::add_scope(Dwarf_Die& entry, const char* folder, std::uint32_t& scope) {
  const auto own = static_cast<std::uint32_t>(scopes.size());
  bool is_used = false;
  for (const std::uint32_t index : addresses_in(entry)) {
    if (places[index].scope != scope) continue;
    places[index].scope = own;
    is_used = true;
  }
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
