#include "libanalysis/model/truncated_stacks.h"

namespace profkit {

FunctionId truncation_function(Symbols& symbols) {
  return symbols.intern_function("", "", kTruncationName, {.kind = FunctionKind::label});
}

void mark_truncated_stacks(Profile& profile, std::span<const StackId> at_limit) {
  if (at_limit.empty()) return;
  Symbols& symbols = profile.symbols;
  StackTable& table = profile.stacks()->table;
  CostTable<Sample>& samples = profile.stacks()->samples;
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
  const auto is_moved = [&](StackId stack) { return moved[stack] != StackId::none; };
  const auto move = [&](StackId stack) {
    moved[stack] = table.push_back({moved[table[stack].parent], table[stack].frame});
  };
  for (Sample& sample : samples) {
    const FunctionId root = outermost[sample.stack];
    if (!is_at_limit[sample.stack] || is_root[root] || symbols.name(root) == kTruncationName) continue;
    if (moved[StackId::none] == StackId::none)
      moved[StackId::none] = table.push_back({StackId::none, symbols.frames.intern({truncation_function(symbols)})});
    copy_missing_rows(table, sample.stack, path, is_moved, move);
    sample.stack = moved[sample.stack];
  }
}

}  // namespace profkit
