#include "libanalysis/passes/pass.h"

#include <fmt/core.h>

#include "libanalysis/engines/stitch.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool drops_cost(const Plan& plan) {
  return std::holds_alternative<Select>(plan) || std::holds_alternative<SelectLabels>(plan) ||
         std::holds_alternative<SelectTime>(plan) || std::holds_alternative<SubtractOverhead>(plan);
}

void record_misses(const std::vector<std::string>& patterns, const Plan& plan, Metadata& metadata) {
  const Select* const select = std::get_if<Select>(&plan);
  const bool would_keep = select == nullptr || select->keep != Select::Keep::avoiding;
  for (const std::string& pattern : patterns) metadata.misses.push_back({pattern, would_keep});
}

}  // namespace

void run_passes(Profile& profile, const std::vector<Pass>& passes, const PassOptions& options) {
  if (passes.empty() && !options.observer) return;
  const Metric metric = profile.metrics.find(options.metric);
  const std::int64_t first_time = profile.first_time();
  const std::unique_ptr<Engine> engine =
      profile.stacks() != nullptr ? make_stack_engine(profile) : make_graph_engine(profile, options.observer);
  for (const Pass& pass : passes) {
    try {
      std::vector<std::string> misses;
      PassInput input{profile.symbols, engine->functions(), profile, metric, first_time, *options.log, misses};
      const Plan plan = pass.plan(input);
      if (drops_cost(plan)) record_misses(misses, plan, profile.metadata);
      const Cost before = drops_cost(plan) ? profile.total(metric) : 0;
      const bool stitches = std::holds_alternative<Stitch>(plan) && profile.stacks() != nullptr;
      const Cost cut_off = stitches ? cut_off_cost(profile, metric) : 0;
      engine->apply(plan);
      if (stitches) {
        options.log->note(fmt::format("--stitch attaches {} of {} cut-off {}",
                                      with_commas(cut_off - cut_off_cost(profile, metric)), with_commas(cut_off),
                                      metric.name));
      } else if (profile.metadata.has_comment(kEstimatedPathsComment) && !std::holds_alternative<Relabel>(plan))
        profile.metadata.add_comment(kEstimatedSelfComment);
      if (drops_cost(plan)) {
        const Cost dropped = before - profile.total(metric);
        options.log->note(fmt::format("{} drops {} of {} {} ({})", pass.description, with_commas(dropped),
                                      with_commas(before), metric.name, percent(dropped, before)));
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", pass.description, error.what()));
    }
    profile.metadata.passes.push_back(pass.description);
  }
  engine->finish();
  if (const std::string share = describe_estimated_share(profile, metric); !share.empty()) {
    options.log->note("estimated, as the recording does not tell: " + share);
  }
}

Detail needed_detail(const std::vector<Pass>& passes) {
  Detail detail = kFunctionsOnly;
  for (const Pass& pass : passes) detail = detail | pass.needs;
  return detail;
}

}  // namespace profkit
