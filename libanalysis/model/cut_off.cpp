#include "libanalysis/model/cut_off.h"

namespace profkit {

FunctionId cut_off_function(Symbols& symbols) {
  return symbols.intern_function("", "", kCutOffName, {.kind = FunctionKind::label});
}

void mark_cut_off(Profile& profile, std::span<const StackId> at_limit) {
  if (at_limit.empty()) return;
  Symbols& symbols = profile.symbols;
  auto& [table, samples] = *profile.stacks();
  Column<bool, StackId> is_at_limit(table.size());
  for (const StackId stack : at_limit) is_at_limit[stack] = true;
  Column<FunctionId, StackId> outermost(1);
  FunctionSet is_called(symbols.functions().size());
  for (const StackRow& row : std::span(table.begin() + 1, table.end())) {
    const FunctionId function = symbols.frames[row.frame].function;
    is_called[function] |= row.parent != StackId::none;
    outermost.push_back(row.parent == StackId::none ? function : outermost[row.parent]);
  }
  FunctionSet is_root(symbols.functions().size());
  for (const Sample& sample : samples) {
    if (!is_at_limit[sample.stack]) is_root[outermost[sample.stack]] = !is_called[outermost[sample.stack]];
  }

  Column<StackId, StackId> moved(table.size());
  std::vector<StackId> path;
  for (Sample& sample : samples) {
    const FunctionId root = outermost[sample.stack];
    if (!is_at_limit[sample.stack] || is_root[root] || symbols.name(root) == kCutOffName) continue;
    if (moved[StackId::none] == StackId::none)
      moved[StackId::none] = table.push_back({StackId::none, symbols.frames.intern({cut_off_function(symbols)})});
    for (StackId stack = sample.stack; moved[stack] == StackId::none; stack = table[stack].parent)
      path.push_back(stack);
    for (; !path.empty(); path.pop_back())
      moved[path.back()] = table.push_back({moved[table[path.back()].parent], table[path.back()].frame});
    sample.stack = moved[sample.stack];
  }
}

}  // namespace profkit
