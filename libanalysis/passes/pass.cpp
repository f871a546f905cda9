#include "libanalysis/passes/pass.h"

#include <fmt/format.h>

#include "libanalysis/engines/stitch.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/model/metric_columns.h"
#include "libanalysis/support/job_control.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

template <typename... Kinds>
bool is_any_of(const Plan& plan) {
  return (std::holds_alternative<Kinds>(plan) || ...);
}

class PassRunner {
 public:
  PassRunner(Profile& profile, const PassOptions& options)
      : profile_(profile),
        provenance_(profile.metadata.provenance),
        log_(*options.log),
        metric_(leading_metric(profile.metrics, options.metric)),
        first_time_(profile.first_time()),
        engine_((profile.stacks() != nullptr ? make_stack_engine : make_graph_engine)(profile,
                                                                                      {options.keeps_hidden_costs})) {}

  void run(const Pass& pass) {
    std::vector<std::string> misses;
    PassInput input{profile_.symbols, engine_->functions(), profile_, metric_, first_time_, log_, misses};
    const Plan plan = pass.plan(input);
    if (is_any_of<Select, SelectLabels, SelectTime, SubtractOverhead>(plan)) {
      record_misses(misses, plan);
      drop_cost(pass, plan);
    } else if (is_any_of<Stitch>(plan) && profile_.stacks() != nullptr) {
      stitch(pass, plan);
    } else {
      apply(pass, plan);
    }
    if (is_any_of<Splice>(plan)) hiding_passes_.push_back(pass.description);
    profile_.metadata.passes.push_back(pass.description);
  }

  std::optional<PendingGraph> pending() { return engine_->pending(); }

  void finish() {
    if (engine_->finish()) {
      for (const std::string& pass : hiding_passes_) provenance_.blame(pass);
    }
    const EstimatedShare share = estimated_share(profile_, metric_);
    if (share.is_notable) log_.note("estimated, as the recording does not tell: " + share.description);
  }

 private:
  std::string amount(Cost cost) const { return readable_amount(cost, metric_.unit); }

  void apply(const Pass& pass, const Plan& plan) {
    // An engine judges by a graph's own marks, and one of estimated paths has none.
    const bool stays_estimated = provenance_.has_estimated_total && provenance_.has_estimated_paths;
    if (engine_->apply(plan)) provenance_.blame(pass.description);
    provenance_.has_estimated_total |= stays_estimated;
    if (!provenance_.has_estimated_paths || !is_any_of<Splice, SpliceInlined, FoldBelow, Select>(plan)) return;
    provenance_.has_estimated_self = true;
    provenance_.has_estimated_total |= is_any_of<Select>(plan);
    provenance_.blame(pass.description);
  }

  void drop_cost(const Pass& pass, const Plan& plan) {
    const Cost before = profile_.total(metric_);
    const bool was_estimated = provenance_.has_estimated_total;
    apply(pass, plan);

    const Cost dropped = before - profile_.total(metric_);
    log_.note(fmt::format("{} drops {}{} of {}{} {} ({})", pass.description,
                          was_estimated || provenance_.has_estimated_total ? "~" : "", amount(dropped),
                          was_estimated ? "~" : "", amount(before), metric_.name, percent(dropped, before)));
  }

  void stitch(const Pass& pass, const Plan& plan) {
    const Cost before = truncated_cost(profile_, metric_);
    apply(pass, plan);
    const Cost attached = before - truncated_cost(profile_, metric_);
    log_.note(fmt::format("--stitch attaches {} of {} cut-off {}", amount(attached), amount(before), metric_.name));
  }

  void record_misses(const std::vector<std::string>& patterns, const Plan& plan) {
    const Select* const select = std::get_if<Select>(&plan);
    const bool would_keep = select == nullptr || select->keep != Select::Keep::avoiding;
    for (const std::string& pattern : patterns) provenance_.misses.push_back({pattern, would_keep});
  }

  Profile& profile_;
  Provenance& provenance_;
  Log& log_;
  Metric metric_;
  std::int64_t first_time_;
  std::unique_ptr<Engine> engine_;
  std::vector<std::string> hiding_passes_;
};

}  // namespace

PassResult run_passes(Profile& profile, const std::vector<Pass>& passes, const PassOptions& options) {
  PassResult result;
  if (passes.empty() && !options.keeps_pending_graph) return result;
  if (!passes.empty()) {
    profile.hidden_costs = CostTable<HiddenCost>();
    profile.ranges = CostTable<FunctionId>();
  }
  PassRunner runner(profile, options);
  for (const Pass& pass : passes) {
    stop_if_cancelled();
    try {
      runner.run(pass);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", pass.description, error.what()));
    }
  }
  if (options.keeps_pending_graph) result.pending = runner.pending();
  runner.finish();
  return result;
}

Detail needed_detail(const std::vector<Pass>& passes) {
  Detail detail = kFunctionsOnly;
  for (const Pass& pass : passes) detail = detail | pass.needs;
  return detail;
}

}  // namespace profkit
