#pragma once

// The estimator's answers to where a part of a flow goes.

#include <map>

#include "libanalysis/attribution/junction.h"
#include "libanalysis/flow/partial_flow.h"

namespace profkit {

/// A flow of the metric that guides the estimate.
struct CountedFlow {
  const CallEvidence& evidence;
  const Network& network;
  const Column<Cost>& costs;    ///< By edge.
  const Column<double>& calls;  ///< By arc.

  /// So much of an edge, as `vertex` sees it.
  Calls part_of(std::uint32_t edge, Network::Vertex vertex, Cost cost, double part_calls) const;
  /// Whether it is a flow of that vertex's junction, where self cost is what is left over.
  bool is_flow_of(std::uint32_t edge, Network::Vertex vertex) const;
};

/// Follows some calls down. Where they meet the others, the two are different flows, each with its own price.
class DownwardEstimate {
 public:
  DownwardEstimate(const CountedFlow& whole, const Estimator& estimator);

  /// A MeetingWeigher.
  std::vector<double> weigh(const Meeting& meeting);
  /// The calls of so much of the part on an edge.
  double calls_of(std::size_t edge, Cost part) const;

 private:
  CountedFlow whole_;
  const Estimator& estimator_;
  Column<double> part_prices_;  // by arc; 0 until there is an estimate
  Column<Cost> weighed_;        // by edge: the part that has been at a meeting
};

/// Follows cost up to its callers, in the reversed network. It is part of the cost of many calls, and so has no price.
class UpwardEstimate {
 public:
  UpwardEstimate(const CountedFlow& whole, const Estimator& estimator);

  /// A MeetingWeigher.
  std::vector<double> weigh(const Meeting& meeting);

 private:
  /// Those of its whole flows, by their places in the meeting.
  const std::vector<Share>& shares_at(const Meeting& meeting);

  CountedFlow whole_;
  const Estimator& estimator_;
  std::map<Network::Vertex, std::vector<Share>> shares_;
  Column<Cost> weighed_;
};

}  // namespace profkit
