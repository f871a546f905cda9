#pragma once

#include "libanalysis/model/symbols.h"

namespace profkit {

/// The first three group whole functions. Only top() knows the others.
enum class GroupBy { function, object, file, line, thread, process, label };
inline constexpr std::string_view kGroupNames[] = {"function", "object",  "file",     "line",
                                                   "thread",   "process", "label:KEY"};
inline constexpr auto kFunctionGroupNames = std::span(kGroupNames).first<3>();

constexpr bool groups_functions(GroupBy by) { return row_of(by) < kFunctionGroupNames.size(); }

/// Assigns each function to a group: itself, its object, its file.
struct Groups {
  enum class Id : std::uint32_t {};
  Column<Id, FunctionId> of;
  std::size_t count = 0;
};

/// A group has the number of its function, object or file.
Groups make_groups(const Symbols& symbols, GroupBy by = GroupBy::function);

}  // namespace profkit
