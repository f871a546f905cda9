#include "libanalysis/passes/pass.h"

#include "libanalysis/engines/engine.h"

namespace profkit {

void run_passes(Profile& profile, const std::vector<Pass>& passes, const PassOptions& options) {
  if (passes.empty()) return;
  const Metric metric = profile.metrics.find(options.metric);
  const std::unique_ptr<Engine> engine =
      profile.stacks() != nullptr ? make_stack_engine(profile) : make_graph_engine(profile);
  for (const Pass& pass : passes) {
    PassInput input{profile.symbols, engine->functions(), *options.log};
    engine->apply(pass.plan(input));
    profile.metadata.passes.push_back(pass.description);
  }
  engine->finish();
  if (const std::string share = describe_estimated_share(profile, metric); !share.empty()) {
    options.log->note("estimated, as the graph does not tell: " + share);
  }
}

Detail needed_detail(const std::vector<Pass>& passes) {
  Detail detail = kFunctionsOnly;
  for (const Pass& pass : passes) detail = detail | pass.needs;
  return detail;
}

}  // namespace profkit
