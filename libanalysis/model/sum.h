#pragma once

#include <memory>
#include <string>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Adds up profiles, in memory that grows with the result. Metrics are matched as in a comparison, and brought to the
/// finest unit. One that a profile lacks is zero there, so the default is one that all have; `add` throws if none is
/// left. The sum has stacks if all its parts do, and is a graph otherwise. The peaks of several parts become
/// `sum_of_peaks`.
class ProfileSum {
 public:
  ProfileSum();
  ~ProfileSum();

  void add(const Profile& part);
  /// The metrics that some part has added nothing to, or counts at another rate.
  std::vector<std::string> partial_metrics() const;
  Profile finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace profkit
