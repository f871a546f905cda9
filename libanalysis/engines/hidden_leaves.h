#pragma once

#include "libanalysis/model/profile.h"

namespace profkit {

/// Remembers for each sample which hidden callee its innermost frame had called. Until costs(), the samples must keep
/// their order.
class HiddenLeaves {
 public:
  explicit HiddenLeaves(const Profile& profile)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), leaves_(stacks_.samples.size()) {}

  /// Before these frames go.
  void note(const Column<bool, FrameId>& hidden);
  /// Before the samples that are not `kept` go.
  void keep(const Column<bool>& kept);
  /// Before stacks end at their outermost marked frame.
  void forget_below(const Column<bool, FrameId>& marked);

  CostTable<HiddenCost> costs() const;

 private:
  struct Leaf {
    bool is_hidden = false;
    bool is_inlined = true;  ///< All hidden frames were.
    FunctionId callee{};
  };

  const Symbols& symbols_;
  const Stacks& stacks_;
  Column<Leaf> leaves_;
};

}  // namespace profkit
