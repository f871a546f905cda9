#pragma once

#include <map>
#include <memory>
#include <optional>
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

/// Drops the labels that name a process, thread or CPU by number.
void forget_threads(Profile& profile);

/// As a merge adds it up, without times and threads. With a label there is a part for each value, and "" for none.
std::map<std::string, Profile> parts_to_merge(const Profile& profile, const std::optional<std::string>& label);

}  // namespace profkit
