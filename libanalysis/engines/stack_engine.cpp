#include "libanalysis/engines/engine.h"
#include "libanalysis/engines/hidden_leaves.h"
#include "libanalysis/engines/stitch.h"

namespace profkit {
namespace {

using FrameSet = Column<bool, FrameId>;

class StackEngine : public Engine {
 public:
  StackEngine(Profile& profile, EngineOptions options)
      : profile_(profile), symbols_(profile.symbols), stacks_(*profile.stacks()) {
    if (options.keeps_hidden_costs) hidden_leaves_.emplace(profile);
  }

  FunctionSet functions() const override { return profile_.used_functions(); }

  bool apply(const Plan& plan) override {
    has_stitched_ = false;
    std::visit([&](const auto& step) { run(step); }, plan);
    return has_stitched_;
  }

  std::optional<PendingGraph> pending() override { return std::nullopt; }

  bool finish() override {
    if (hidden_leaves_) profile_.hidden_costs = hidden_leaves_->costs();
    merge_equal_samples(stacks_);
    return false;
  }

 private:
  //   main            main
  //     qsort    =>     compare
  //       compare
  void run(const Splice& plan) {
    splice(frames_in(plan.hidden));
    if (has_any(plan.hidden_files)) forget_lines_in(plan.hidden_files);
  }

  /// A stack does not tell from which of its own lines a function came to those.
  void forget_lines_in(const FileSet& files) {
    Column<FrameId, FrameId> replacement;
    bool has_changed = false;
    for (const FrameId id : symbols_.frames.ids()) {
      Frame frame = symbols_.frames[id];
      const FileId own_file = symbols_.functions()[frame.function].file;
      const bool is_hidden = is_in_other_file(frame.position, own_file, files);
      frame.position = {own_file, 0, frame.position.address};
      replacement.push_back(is_hidden ? symbols_.frames.intern(frame) : id);
      has_changed |= is_hidden;
    }
    if (!has_changed) return;
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return table.push(parent, replacement[frame]);
    });
  }

  void run(const SpliceInlined& plan) {
    FrameSet inlined;
    for (const Frame& frame : symbols_.frames) inlined.push_back(frame.inlined && plan.hides(frame.function));
    splice(inlined);
  }

  void run(const Relabel& plan) {
    Column<FrameId, FrameId> replacement;
    for (const FrameId id : symbols_.frames.ids()) {
      Frame frame = symbols_.frames[id];
      frame.function = plan.replacement[frame.function];
      replacement.push_back(symbols_.frames.intern(frame));
    }
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      const bool joins = plan.joins_calls && replacement[frame] != frame;
      return joins ? push_unless_repeated(table, parent, replacement[frame]) : table.push(parent, replacement[frame]);
    });
  }

  //   main            main
  //     parse    =>     parse
  //       malloc
  void run(const FoldBelow& plan) {
    const FrameSet marked = frames_in(plan.marked);
    if (hidden_leaves_) hidden_leaves_->forget_below(marked);
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return parent != StackId::none && marked[table.table()[parent].frame] ? parent : table.push(parent, frame);
    });
  }

  void run(const Select& plan) {
    const FrameSet marked = frames_in(plan.marked);
    const Column<bool, StackId> has_mark = stacks_with(stacks_.table, marked);
    keep_samples([&](const Sample& sample) { return has_mark[sample.stack] != (plan.keep == Select::Keep::avoiding); });
    if (plan.keep != Select::Keep::from) return;
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return parent == StackId::none && !marked[frame] ? parent : table.push(parent, frame);
    });
  }

  void run(const SelectLabels& plan) {
    keep_samples([&](const Sample& sample) { return plan.kept[sample.labels]; });
  }

  void run(const SelectTime& plan) {
    keep_samples([&](const Sample& sample) {
      if (sample.time == Sample::kNoTime) throw Error("the profile has samples without a time");
      return plan.start <= sample.time && sample.time < plan.end;
    });
  }

  void run(const FoldRecursion& plan) {
    if (plan.through_others) return fold_cycles();
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return push_unless_repeated(table, parent, frame);
    });
  }

  //   f               f
  //     g        =>     h
  //       f
  //         h
  void fold_cycles() {
    // A frame changes one place of the folded path and one function's place in it, so going back is as quick.
    struct Undo {
      std::size_t depth, place;
      StackId covered;
    };
    StackTableBuilder table;
    Column<StackId, StackId> folded(stacks_.table.size());
    Column<StackId> path(1);
    Column<std::size_t, FunctionId> places(symbols_.functions().size());
    Column<Undo> undos;
    std::size_t depth = 0;
    const auto enter = [&](StackId stack) {
      const FrameId frame = stacks_.table[stack].frame;
      std::size_t& place = places[symbols_.frames[frame].function];
      const bool is_on_path = place > 0 && place <= depth && is_same_function(table.table()[path[place]].frame, frame);
      const std::size_t new_depth = is_on_path ? place : depth + 1;
      if (new_depth == path.size()) path.push_back(StackId::none);
      undos.push_back({depth, place, path[new_depth]});
      depth = place = new_depth;
      const FrameId kept = is_on_path ? joined(table.table()[path[depth]].frame, frame) : frame;
      path[depth] = folded[stack] = table.push(path[depth - 1], kept);
    };
    const auto leave = [&](StackId stack) {
      path[depth] = undos.back().covered;
      places[symbols_.frames[stacks_.table[stack].frame].function] = undos.back().place;
      depth = undos.back().depth;
      undos.truncate(undos.end() - 1);
    };
    walk_stacks(stacks_.table, enter, leave);
    for (Sample& sample : stacks_.samples) sample.stack = folded[sample.stack];
    stacks_.table = std::move(table).finish();
  }

  void run(const Stitch& /*plan*/) {
    has_stitched_ = stitch_stacks(profile_);
    profile_.metadata.provenance.has_estimated_paths |= has_stitched_;
  }
  static void run(const SubtractOverhead& /*plan*/) { throw Error("stacks have no call counts"); }

  bool is_same_function(FrameId a, FrameId b) const {
    return symbols_.frames[a].function == symbols_.frames[b].function;
  }

  /// Of two frames of one function the inner stays, since its line is where the cost arises. It is inlined only if both
  /// were.
  FrameId joined(FrameId outer, FrameId inner) {
    Frame frame = symbols_.frames[inner];
    if (!frame.inlined || symbols_.frames[outer].inlined) return inner;
    frame.inlined = false;
    return symbols_.frames.intern(frame);
  }

  StackId push_unless_repeated(StackTableBuilder& table, StackId parent, FrameId frame) {
    const StackRow outer = table.table()[parent];
    if (parent == StackId::none || !is_same_function(outer.frame, frame)) return table.push(parent, frame);
    return table.push(outer.parent, joined(outer.frame, frame));
  }

  FrameSet frames_in(const FunctionSet& functions) const {
    FrameSet frames;
    for (const Frame& frame : symbols_.frames) frames.push_back(functions[frame.function]);
    return frames;
  }

  template <typename Predicate>
  void keep_samples(Predicate is_kept) {
    Column<bool> kept;
    for (const Sample& sample : stacks_.samples) kept.push_back(is_kept(sample));
    if (hidden_leaves_) hidden_leaves_->keep(kept);
    stacks_.samples.erase_if([&](std::size_t row) { return !kept[row]; });
  }

  void splice(const FrameSet& hidden) {
    if (hidden_leaves_) hidden_leaves_->note(hidden);
    rewrite_stacks(stacks_, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
      return hidden[frame] ? parent : table.push(parent, frame);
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
  std::optional<HiddenLeaves> hidden_leaves_;
  bool has_stitched_ = false;
};

}  // namespace

std::unique_ptr<Engine> make_stack_engine(Profile& profile, EngineOptions options) {
  return std::make_unique<StackEngine>(profile, options);
}

}  // namespace profkit
