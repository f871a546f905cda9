#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include "formats/native/unwind_rule.h"

namespace profkit {

/// A binary's call frame information. libdw interprets it once for each address.
class UnwindTable {
 public:
  explicit UnwindTable(Binary& binary);
  ~UnwindTable();

  /// Valid until the next call.
  const UnwindRule& rule_at(std::uint64_t offset) {
    const auto found = rules_.find(offset);
    return found != rules_.end() ? found->second : add_rule(offset);
  }
  const GeneralRule& general(const UnwindRule& rule) const { return general_[static_cast<std::size_t>(rule.offset)]; }

  /// Where the entry begins that covers this linked address.
  std::optional<std::uint64_t> function_start(std::uint64_t address);

 private:
  using Frame = std::unique_ptr<Dwarf_Frame, void (*)(void*)>;

  const UnwindRule& add_rule(std::uint64_t offset);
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
  absl::flat_hash_map<std::uint64_t, UnwindRule> rules_;
  std::vector<GeneralRule> general_;
};

}  // namespace profkit
