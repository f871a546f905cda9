#include "formats/native/call_sites.h"

#include "formats/io/fields.h"
#include "formats/native/elf_file.h"

namespace profkit {
namespace {

constexpr std::size_t kLongestCall = 7;

/// E8 and a distance, or FF with /2 in its ModRM byte and an operand that ends here.
bool ends_in_x86_call(std::string_view code) {
  constexpr std::size_t kDirectSize = 5;
  const auto byte = [&](std::size_t back) {
    return static_cast<unsigned>(static_cast<unsigned char>(code[code.size() - back]));
  };
  for (std::size_t size = 2; size <= code.size(); ++size) {
    if (size == kDirectSize && byte(size) == 0xe8) return true;
    const unsigned mode = byte(size - 1) >> 6, target = byte(size - 1) & 7;
    if (byte(size) != 0xff || (byte(size - 1) >> 3 & 7) != 2) continue;
    const bool has_index = mode != 3 && target == 4;
    const bool has_no_base = mode == 0 && (has_index && size > 2 ? byte(size - 2) & 7 : target) == 5;
    const std::size_t distance = mode == 1 ? 1 : (mode == 2 || has_no_base ? 4 : 0);
    if (size == 2 + (has_index ? 1 : 0) + distance) return true;
  }
  return false;
}

/// BL, BLR, and BLR with authentication.
bool is_aarch64_call(std::uint32_t word) {
  return (word & 0xfc000000) == 0x94000000 || (word & 0xfffffc1f) == 0xd63f0000 || (word & 0xfefff800) == 0xd63f0800;
}

/// BL, BLX with a distance, and BLX with a register.
bool is_arm_call(std::uint32_t word) {
  return (word & 0x0f000000) == 0x0b000000 || (word & 0xfe000000) == 0xfa000000 || (word & 0x0ffffff0) == 0x012fff30;
}

/// The same, where the later half of the word is the whole of a short instruction.
bool is_thumb_call(std::uint32_t word) {
  return (word & 0xc000f800) == 0xc000f000 || (word & 0xff870000) == 0x47800000;
}

}  // namespace

bool follows_call(const AddressSpace& space, std::uint64_t address, Architecture architecture) {
  const bool is_thumb = architecture == Architecture::arm && (address & 1) != 0;
  const std::uint64_t end = address - (is_thumb ? 1 : 0);
  const AddressSpace::Region* const region = space.find(end - 1);
  const ElfFile* const file = region == nullptr ? nullptr : region->binary->file();
  const std::optional<std::uint64_t> last =
      file == nullptr ? std::nullopt : file->address_at(region->offset_of(end - 1));
  const std::size_t size = architecture == Architecture::x86_64 ? kLongestCall : sizeof(std::uint32_t);
  const std::string_view code = last ? file->code_at(*last + 1 - size).substr(0, size) : "";
  if (code.size() < size) return false;
  if (architecture == Architecture::x86_64) return ends_in_x86_call(code);
  const std::uint32_t word = Fields(code).u32();
  if (is_thumb) return is_thumb_call(word);
  return end % sizeof(word) == 0 && (architecture == Architecture::arm ? is_arm_call(word) : is_aarch64_call(word));
}

}  // namespace profkit
