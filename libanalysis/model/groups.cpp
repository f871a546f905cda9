#include "libanalysis/model/groups.h"

namespace profkit {

Groups make_groups(const Symbols& symbols, GroupBy by) {
  if (!groups_functions(by)) throw Error("this needs whole functions, objects or files");
  const std::size_t counts[] = {symbols.functions().size(), symbols.objects.size(), symbols.files.size()};
  Groups groups{.count = counts[row_of(by)]};
  for (const FunctionId id : symbols.functions().ids()) {
    const Function& function = symbols.functions()[id];
    const std::size_t numbers[] = {row_of(id), row_of(function.object), row_of(function.file)};
    groups.of.push_back(static_cast<Groups::Id>(numbers[row_of(by)]));
  }
  return groups;
}

}  // namespace profkit
