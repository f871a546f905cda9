#include "libanalysis/engines/engine.h"

namespace profkit {
namespace {

class StackEngine : public Engine {
 public:
  explicit StackEngine(Profile& profile) : profile_(profile), symbols_(profile.symbols), stacks_(*profile.stacks()) {}

  FunctionSet functions() const override { return profile_.used_functions(); }

  void apply(const Plan& plan) override {
    std::visit([&](const auto& step) { run(step); }, plan);
  }

  void finish() override {
    SampleTableBuilder merged(stacks_.samples.width());
    for (const std::size_t row : stacks_.samples.ids()) {
      add_costs(merged.costs_of(stacks_.samples[row]), stacks_.samples.costs(row));
    }
    stacks_.samples = std::move(merged).finish();
  }

 private:
  //   main            main
  //     qsort    =>     compare
  //       compare
  void run(const Splice& plan) {
    Column<bool, FrameId> is_hidden;
    for (const Frame& frame : symbols_.frames) is_hidden.push_back(plan.hidden[frame.function]);
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return is_hidden[frame] ? parent : table.push(parent, frame);
    });
    mend_empty_stacks();
  }

  void mend_empty_stacks() {
    StackId placeholder = StackId::none;
    for (Sample& sample : stacks_.samples) {
      if (sample.stack != StackId::none) continue;
      if (placeholder == StackId::none) {
        const FrameId frame = symbols_.frames.intern({no_visible_caller_function(symbols_)});
        placeholder = stacks_.table.push_back({StackId::none, frame});
      }
      sample.stack = placeholder;
    }
  }

  Profile& profile_;
  Symbols& symbols_;
  Stacks& stacks_;
};

}  // namespace

std::unique_ptr<Engine> make_stack_engine(Profile& profile) { return std::make_unique<StackEngine>(profile); }

}  // namespace profkit
