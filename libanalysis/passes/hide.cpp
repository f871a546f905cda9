#include "libanalysis/measure/group_costs.h"
#include "libanalysis/model/truncated_stacks.h"
#include "libanalysis/passes/passes.h"
#include "libanalysis/support/amount.h"
#include "libanalysis/support/text.h"

namespace profkit {

Pass hide(const Selector& selector) {
  return {selector.describe("hide", Selector::Field::object), [=](const PassInput& input) {
            return Splice{selector.match(input), selector.match_files(input.symbols)};
          }};
}

Pass show_only(const Selector& selector) {
  const auto plan = [=](const PassInput& input) {
    FunctionSet others = selector.match(input);
    // The frames that a cut-off stack lost may have been wanted ones.
    for (const FunctionId id : others.ids()) others[id] = !others[id] && input.symbols.name(id) != kTruncationName;
    FileSet other_files = selector.has_only_files() ? selector.match_files(input.symbols) : FileSet();
    for (bool& is_other : other_files) is_other = !is_other;
    return Splice{std::move(others), std::move(other_files)};
  };
  return {selector.describe("show-only", Selector::Field::object), plan};
}

Pass hide_inlined() {
  return {"--hide-inlined", [](const PassInput&) { return SpliceInlined{}; }};
}

Pass threshold(std::string_view amount) { return threshold_in(amount, ""); }

Pass threshold_in(std::string_view amount, const std::string& metric_name) {
  const Amount limit = Amount::parse(amount);
  const auto plan = [=](const PassInput& input) {
    const Metric& metric = metric_name.empty() ? input.metric : input.profile.metrics.find(metric_name);
    const double least = limit.of(std::abs(static_cast<double>(input.profile.whole(metric))));
    FunctionSet cheap;
    for (const GroupCost& cost : group_costs(input.profile, metric, make_groups(input.symbols))) {
      cheap.push_back(std::abs(static_cast<double>(cost.inclusive)) < least);
    }
    return Splice{std::move(cheap)};
  };
  const std::string value = (metric_name.empty() ? "" : metric_name + '=') + std::string(amount);
  return {.description = "--threshold " + (metric_name.empty() ? value : shell_quoted(value)),
          .plan = plan,
          .depends_on_metric = metric_name.empty(),
          .threshold = {{limit, metric_name}}};
}

Pass prune(const Selector& selector) {
  return {selector.describe("prune", Selector::Field::function),
          [=](const PassInput& input) { return FoldBelow{selector.match(input)}; }};
}

Pass fold_recursion() {
  return {"--fold-recursion", [](const PassInput&) { return FoldRecursion{}; }};
}

Pass fold_cycles() {
  return {"--fold-cycles", [](const PassInput&) { return FoldRecursion{.through_others = true}; }};
}

}  // namespace profkit
