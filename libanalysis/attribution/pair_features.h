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
  /// A flow, with all that takes time to work out. Logarithms are in the steps of a curve.
  struct Side {
    const Calls* flow = nullptr;
    int log_cost = 0, log_calls = 0, log_price = 0;
    int count_class = 0;
    bool is_recorded = false;

    // Of an incoming flow.
    int log_variable_price = 0, log_arc_price = 0;
    double arc_calls = 0;
    bool is_uniform = false;

    // Of an outgoing flow.
    int frequency_class = 0;
    std::optional<ObjectId> next_object{};

    // Of its end.
    FunctionId function{};
    Function place{};
    std::uint32_t level = Node::kAnyLevel;
    CallEvidence::NameParts name{};
  };

  Side side_of(const Calls& flow) const;
  void study_self_cost();

  template <typename Visit>
  void visit(std::size_t in, std::size_t out, Visit visit) const;
  template <typename Visit>
  void visit_figures(const Side& in, const Side& out, Visit visit) const;
  template <typename Visit>
  void visit_counts(const Side& in, const Side& out, Visit visit) const;
  template <typename Visit>
  void visit_ends(const Side& in, const Side& out, Visit visit) const;

  const Junction& junction_;
  ObjectId object_;
  std::vector<Side> in_, out_;
  double calls_ = 0;
  double self_price_ = 0;
  int log_self_price_ = 0;
  int log_mean_price_ = 0;
  int loop_class_ = 0;
};

}  // namespace profkit
