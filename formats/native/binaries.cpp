#include "formats/native/binaries.h"

#include "formats/native/elf_file.h"
#include "libanalysis/support/text.h"

namespace profkit {

Code& Binaries::code(std::string_view object, std::string_view build_id) {
  std::string id(build_id);
  for (char& c : id) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  // Go has ids of its own, which say nothing of the GNU one.
  if (!std::all_of(id.begin(), id.end(), is_hex_digit)) id.clear();
  return code_.try_emplace({std::string(object), id}, std::string(object), id, options_.symfs).first->second;
}

bool Binaries::has_binary(std::string_view object) { return !object.empty() && code(object).file() != nullptr; }

bool Binaries::offer_instructions(std::string_view object) {
  if (!options_.inlines || !has_binary(object) || !code(object).debug_file()->has_debug_info()) return false;
  offered_.emplace(object);
  return true;
}

std::vector<std::string> Binaries::name_addresses(Profile& profile, AddressKind kind) {
  if (profile.stacks() != nullptr) return name_stack_addresses(profile, *this, kind);
  std::vector<std::string> misfits = name_graph_addresses(profile, *this);
  name_plt_stubs(profile, *this);
  return misfits;
}

std::optional<std::uint64_t> address_in_name(std::string_view name) {
  return take_prefix(name, "0x") ? parse_integer<std::uint64_t>(name, 16) : std::nullopt;
}

}  // namespace profkit
