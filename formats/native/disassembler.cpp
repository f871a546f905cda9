#include "formats/native/disassembler.h"

#include <capstone/capstone.h>
#include <fmt/format.h>

#include <mutex>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class Capstone {
 public:
  explicit Capstone(int machine) {
    const bool is_arm = machine == EM_AARCH64;
    const cs_mode mode = is_arm ? CS_MODE_LITTLE_ENDIAN : (machine == EM_386 ? CS_MODE_32 : CS_MODE_64);
    if (cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, mode, &handle_) != CS_ERR_OK)
      throw Error("Capstone does not start");
    if (!is_arm) cs_option(handle_, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);  // as perf and objdump spell it
    cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
    decoded_ = cs_malloc(handle_);
  }
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone() {
    cs_free(decoded_, 1);
    cs_close(&handle_);
  }

  std::optional<Instruction> decode(std::string_view code, std::uint64_t address) const {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.data());
    std::size_t size = code.size();
    if (!cs_disasm_iter(handle_, &bytes, &size, &address, decoded_)) return std::nullopt;

    const std::string_view mnemonic = decoded_->mnemonic;
    const std::string_view operands = decoded_->op_str;
    Instruction instruction{decoded_->address, decoded_->size,
                            std::string(trim(fmt::format("{:<7} {}", mnemonic, operands)))};
    // Capstone 4 leaves Arm's calls out of their group.
    instruction.is_call =
        cs_insn_group(handle_, decoded_, CS_GRP_CALL) || mnemonic == "bl" || mnemonic.starts_with("blr");
    if (!instruction.is_call && !cs_insn_group(handle_, decoded_, CS_GRP_JUMP)) return instruction;
    std::string_view last = operands.substr(operands.rfind(' ') + 1);
    take_prefix(last, "#");
    if (take_prefix(last, "0x")) instruction.target = parse_integer<std::uint64_t>(last, 16);
    return instruction;
  }

 private:
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

}  // namespace

bool can_disassemble(const ElfFile& file) {
  const bool is_known = file.is_x86_64() || file.machine() == EM_386 || file.machine() == EM_AARCH64;
  return is_known && file.section(".text") != nullptr;
}

std::vector<Instruction> disassemble(const ElfFile& file, std::uint64_t start, std::uint64_t end,
                                     std::span<const std::uint64_t> known_starts) {
  // Capstone fills its tables on first use, without a lock.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const Capstone capstone(file.machine());
  const std::string_view code = file.code_at(start);
  end = std::min<std::uint64_t>(end, start + code.size());

  std::vector<Instruction> instructions;
  for (std::uint64_t address = start; address < end; address += instructions.back().size) {
    std::optional<Instruction> instruction = capstone.decode(code.substr(address - start), address);
    if (!instruction) {
      constexpr std::uint64_t kArmSize = 4;
      const auto next = std::upper_bound(known_starts.begin(), known_starts.end(), address);
      const std::uint64_t gap = (next == known_starts.end() ? end : std::min(*next, end)) - address;
      instruction = {address, file.machine() == EM_AARCH64 ? kArmSize : gap};
    }
    instructions.push_back(*std::move(instruction));
  }
  return instructions;
}

}  // namespace profkit
