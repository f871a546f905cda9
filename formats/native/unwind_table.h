#pragma once

#include <absl/container/flat_hash_map.h>
#include <elfutils/libdw.h>

#include <optional>

#include "formats/native/unwinder.h"

namespace profkit {

/// How to get from a frame to its caller's. The CFA is the stack pointer before the call.
struct UnwindRule {
  enum class Kind : std::uint8_t { missing, outermost, simple, general };
  static constexpr Registers::Name kSaved[] = {Registers::rbx, Registers::rbp, Registers::r12,
                                               Registers::r13, Registers::r14, Registers::r15};

  Kind kind = Kind::missing;
  std::uint8_t base = 0;  ///< The register that the CFA is `offset` above. The return address is just below the CFA.
  std::array<std::uint8_t, std::size(kSaved)>
      slots{};              ///< How many words below the CFA each of kSaved is; 0 if it is unchanged.
  std::int32_t offset = 0;  ///< For a general rule, its number instead.
};

/// What does not fit that form: signal frames, PLT entries, realigned stacks.
struct GeneralRule {
  using Expression = std::vector<Dwarf_Op>;

  Expression cfa;
  std::array<Expression, Registers::kCount> places;  ///< Empty if it is unchanged.
  bool is_signal_frame = false;
};

/// A binary's call frame information. libdw interprets it once for each address.
class UnwindTable {
 public:
  explicit UnwindTable(Binary& binary);
  ~UnwindTable();

  UnwindRule rule_at(std::uint64_t offset) {
    const auto found = rules_.find(offset);
    return found != rules_.end() ? found->second : add_rule(offset);
  }
  const GeneralRule& general(const UnwindRule& rule) const { return general_[static_cast<std::size_t>(rule.offset)]; }

  /// Where the entry begins that covers this linked address.
  std::optional<std::uint64_t> function_start(std::uint64_t address);

 private:
  using Frame = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

  UnwindRule add_rule(std::uint64_t offset);
  UnwindRule rule_of(Dwarf_Frame* frame);
  Dwarf_CFI* debug_frames();

  Binary& binary_;
  Dwarf_CFI* exception_frames_ = nullptr;
  std::string_view index_;  // pairs of a function's start and its entry's, sorted
  std::uint64_t index_base_ = 0;
  std::unique_ptr<ElfFile> unpacked_;
  std::optional<Dwarf*> dwarf_;
  absl::flat_hash_map<std::uint64_t, UnwindRule> rules_;
  std::vector<GeneralRule> general_;
};

}  // namespace profkit
