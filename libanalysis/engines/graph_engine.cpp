#include "libanalysis/engines/eliminate.h"
#include "libanalysis/engines/engine.h"

namespace profkit {
namespace {

/// Hidden nodes stay in the graph until the end: one elimination guesses less than several in a row.
class GraphEngine : public Engine {
 public:
  explicit GraphEngine(Profile& profile) : profile_(profile), graph_(*profile.graph()), hidden_(graph_.nodes.size()) {}

  FunctionSet functions() const override {
    FunctionSet present(profile_.symbols.functions().size());
    for (const NodeId node : graph_.nodes.ids()) present[graph_.nodes[node].function] |= !hidden_[node];
    return present;
  }

  void apply(const Plan& plan) override {
    std::visit([&](const auto& step) { run(step); }, plan);
  }

  void finish() override {
    if (std::find(hidden_.begin(), hidden_.end(), true) != hidden_.end()) eliminate(profile_, hidden_);
  }

 private:
  void run(const Splice& plan) {
    for (const NodeId node : graph_.nodes.ids()) hidden_[node] |= plan.hidden[graph_.nodes[node].function];
  }

  Profile& profile_;
  Graph& graph_;
  NodeSet hidden_;
};

}  // namespace

std::unique_ptr<Engine> make_graph_engine(Profile& profile) { return std::make_unique<GraphEngine>(profile); }

}  // namespace profkit
