#pragma once

#include "libanalysis/attribution/junction.h"
#include "libanalysis/attribution/weights.h"

namespace profkit {

/// The features of each pair of an incoming and an outgoing flow. One past the last outgoing flow is the self cost.
class PairFeatures {
 public:
  explicit PairFeatures(const Junction& junction);

  /// For every pair, those of one outgoing flow side by side: the product of its features' factors.
  std::vector<double> weigh(const Factors& factors) const;
  std::vector<Slot> list(std::size_t in, std::size_t out) const;

 private:
  /// How many calls go out for each that comes in. The curves are in this order.
  enum class Frequency { seldom, now_and_then, about_every_time, in_a_loop, every_time, every_time_at_one_price };
  /// How the self cost differs from call to call. The curves are in this order too.
  enum class SelfCosts { same, no_sign_of_loop, some_sign_of_loop, loop };

  /// A flow, with all that takes time to work out. Logarithms are in the steps of a curve.
  struct Side {
    const Calls* flow = nullptr;
    double calls = 0;
    int log_cost = 0, log_calls = 0, log_price = 0;
    int count_class = 0;
    bool is_recorded = false;  ///< It is all of an arc, and no estimate.

    // Of its far end.
    FunctionId function{};
    Function place{};
    std::uint32_t level = Node::kAnyLevel;
  };
  struct In : Side {
    int log_variable_price = 0, log_arc_price = 0;
    double arc_calls = 0;
    bool has_one_price = false;
  };
  struct Out : Side {
    Frequency frequency{};
    bool is_choice = false;  ///< Only some calls lead to it, as to a callback. Then it matters who made them.
  };

  Side side_of(const Calls& flow) const;
  Out out_of(const Calls& flow) const;
  void study_self_cost();

  template <typename Visit>
  void visit_pair(const In& in, const Out& out, Visit visit) const;
  template <typename Visit>
  void visit_figures(const In& in, const Out& out, Visit visit) const;
  template <typename Visit>
  void visit_counts(const In& in, const Out& out, Visit visit) const;
  template <typename Visit>
  void visit_ends(const In& in, const Out& out, Visit visit) const;
  template <typename Visit>
  void visit_self(const In& in, Visit visit) const;

  const Junction& junction_;
  ObjectId object_;
  std::vector<In> in_;
  std::vector<Out> out_;
  double calls_ = 0;
  double self_price_ = 0;
  int log_self_price_ = 0;
  int log_mean_price_ = 0;
  int log_mean_variable_price_ = 0;
  SelfCosts self_costs_{};
};

}  // namespace profkit
