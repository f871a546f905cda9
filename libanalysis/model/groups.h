#pragma once

#include "libanalysis/model/symbols.h"

namespace profkit {

enum class GroupBy { function, object, file };
inline constexpr std::string_view kGroupNames[] = {"function", "object", "file"};

/// Assigns each function to a group: itself, its object, its file.
struct Groups {
  enum class Id : std::uint32_t {};
  Column<Id, FunctionId> of;
  std::size_t count = 0;
};

/// A group has the number of its function, object or file.
Groups make_groups(const Symbols& symbols, GroupBy by = GroupBy::function);

}  // namespace profkit
