#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include "formats/native/unwind_rule.h"

namespace profkit {

/// A binary's call frame information. libdw interprets it once for each address.
class UnwindTable {
 public:
  explicit UnwindTable(Binary& binary);
  ~UnwindTable();

  const UnwindRule& rule_at(std::uint64_t offset) {
    Recent& recent = recent_[(offset ^ (offset / kRecentCount)) % kRecentCount];
    if (recent.offset != offset || recent.rule == nullptr) recent = {offset, &look_up(offset)};
    return *recent.rule;
  }
  const GeneralRule& general(const UnwindRule& rule) const { return general_[static_cast<std::size_t>(rule.offset)]; }

  /// Where the entry begins that covers this linked address.
  std::optional<std::uint64_t> function_start(std::uint64_t address);

 private:
  using Frame = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

  /// Stacks repeat the same few calls, and this is a quarter of the work of a hash table.
  struct Recent {
    std::uint64_t offset = 0;
    const UnwindRule* rule = nullptr;
  };
  static constexpr std::size_t kRecentCount = 1024;

  const UnwindRule& look_up(std::uint64_t offset);
  UnwindRule find_rule(std::uint64_t address);
  UnwindRule rule_of(Dwarf_Frame* frame);
  Dwarf_CFI* debug_frames();

  Binary& binary_;
  const Abi* abi_ = nullptr;
  Dwarf_CFI* exception_frames_ = nullptr;
  std::string_view index_;  // pairs of a function's start and its entry's, sorted
  std::uint64_t index_base_ = 0;
  std::unique_ptr<ElfFile> unpacked_;
  std::optional<Dwarf*> dwarf_;
  absl::node_hash_map<std::uint64_t, UnwindRule> rules_;
  std::array<Recent, kRecentCount> recent_{};
  std::vector<GeneralRule> general_;
};

}  // namespace profkit
