#pragma once

#include "libanalysis/attribution/junction.h"
#include "libanalysis/flow/partial_flow.h"

namespace profkit {

/// Leads a part of a flow through the network as the estimator would. Where the part meets the rest, the two are
/// different flows of a junction, each with its own price.
class PartEstimate {
 public:
  enum class Way { down, up };

  /// `whole` is the flow that it is part of, by edge, and `calls` are that flow's, by arc.
  PartEstimate(const CallEvidence& evidence, const Estimator& estimator, const Network& network, Way way,
               const Column<Cost>& whole, Column<double> calls);

  /// A MeetingWeigher.
  std::vector<double> weigh(const Meeting& meeting);

  /// The calls of so much of the part on an arc.
  double calls_of(std::size_t arc, Cost part) const;

 private:
  Calls flow(std::uint32_t edge, Network::Vertex vertex, Cost cost, double calls) const;
  Calls rest_of(std::uint32_t edge, const Meeting& meeting) const;

  const CallEvidence& evidence_;
  const Estimator& estimator_;
  const Network& network_;
  Way way_;
  const Column<Cost>& whole_;
  Column<double> calls_;
  Column<double> part_prices_;  // by arc; 0 until there is an estimate
  Column<Cost> weighed_;        // by edge: the part that has been at a meeting
};

}  // namespace profkit
