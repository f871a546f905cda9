#include "libanalysis/diff/closures.h"

#include <fmt/format.h>

#include "libanalysis/names/names.h"
#include "libanalysis/support/regex.h"

namespace profkit {

std::map<FunctionId, std::string> closure_names(const Profile& profile, const Metric& metric) {
  const Symbols& symbols = profile.symbols;
  FunctionSet is_closure;
  for (const FunctionId id : symbols.functions().ids())
    is_closure.push_back(symbols.name(id).starts_with("#<") &&
                         without_lambda_numbers(symbols.name(id)) != symbols.name(id));
  if (profile.stacks() == nullptr || std::find(is_closure.begin(), is_closure.end(), true) == is_closure.end())
    return {};
  const Regex plumbing(
      fmt::format("{}|^(#<|map(c|car|can|concat|hash)$|sort$|seq-|cl-(map|some|every|remove|sort))", kEmacsPlumbing));
  FunctionSet can_own;
  for (const FunctionId id : symbols.functions().ids()) can_own.push_back(!plumbing.is_in(symbols.name(id)));

  const auto& [table, samples] = *profile.stacks();
  Column<Cost, StackId> below(table.size());
  for (const std::size_t row : samples.ids())
    add_cost(below[samples[row].stack], std::abs(metric.of(samples.costs(row))));
  for (std::size_t row = table.size(); --row > 0;)
    add_cost(below[table[static_cast<StackId>(row)].parent], below[static_cast<StackId>(row)]);
  Column<std::string_view, StackId> owner(1, "top level");
  std::map<std::pair<FunctionId, std::string_view>, double> shares;
  for (const auto& [parent, frame] : std::span(table.begin() + 1, table.end())) {
    const FunctionId function = symbols.frames[frame].function;
    const StackId stack = owner.push_back(can_own[function] ? symbols.name(function) : owner[parent]);
    if (is_closure[function]) shares[{function, owner[stack]}] += static_cast<double>(below[stack]);
  }
  std::map<FunctionId, std::string> names;
  Column<double, FunctionId> largest(symbols.functions().size(), -1);
  for (const auto& [key, share] : shares) {
    if (share <= largest[key.first]) continue;
    largest[key.first] = share;
    names[key.first] = fmt::format("#<lambda in {}>", key.second);
  }
  return names;
}

}  // namespace profkit
