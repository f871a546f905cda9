#pragma once

#include "libanalysis/reports/lines.h"

namespace profkit {

/// The cost at one address of a function, with all that was inlined into it.
struct AddressCost {
  std::uint64_t address = 0;
  bool may_be_return = false;  ///< If a call ends there, the cost is that call's.
  Position position{};         ///< In the function itself.
  std::vector<ColumnFigures> columns{};
};

/// By address, of which one may come twice. The profile must have been read with positions.
std::vector<AddressCost> address_costs(const Profile& profile, std::span<const MetricColumn> columns,
                                       FunctionId function);

struct JumpCount {
  std::int64_t executed = 0, taken = 0;
  bool conditional = false;
  bool is_estimated = false;  ///< A pass dropped some of the runs that they count.
};

/// The recorded jumps within the function's object, by the address of their instruction.
std::map<std::uint64_t, JumpCount> jump_counts(const Profile& profile, FunctionId function);

struct InstructionRow {
  FunctionId function{};
  std::uint64_t address = 0;  ///< As linked if the binary was found, and else as recorded.
  std::string text{};         ///< Empty without the binary.
  std::string file{};         ///< The place in the function itself.
  std::uint32_t line = 0;
  std::string inlined{};  ///< The innermost function that was inlined there.
  std::vector<ColumnFigures> columns{};
  std::optional<JumpCount> jump{};
  bool follows_gap = false;  ///< Instructions without cost are left out before it.
};

/// Instructions with their cost, and the source files that they come from.
struct Disassembly {
  std::vector<InstructionRow> instructions;
  std::map<std::string, SourceFile, std::less<>> sources{};
  std::vector<MetricColumn> columns{};

  /// Empty if it is not known.
  std::string_view source_of(const InstructionRow& row) const;
};

}  // namespace profkit
