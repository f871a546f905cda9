#pragma once

#include <string>
#include <vector>

#include "libanalysis/model/profile.h"
#include "libanalysis/reports/label_groups.h"

namespace profkit {

/// What a profile holds.
struct Overview {
  struct Total {
    Metric metric;
    Cost total = 0;
    bool is_default = false;
    std::optional<double>
        samples{};  ///< How many lie behind it. Nothing if it was counted, or the profile does not say.
  };
  struct Count {
    std::string_view what;  ///< "functions", "stacks", "arcs" and so on.
    std::size_t count = 0;
  };

  struct Thread {
    LabelGroups::Group group;
    Cost cost = 0;  ///< In the default metric.
  };

  std::vector<Total> totals;
  std::vector<Count> counts;
  std::vector<std::string> label_keys;
  std::vector<std::pair<std::string_view, std::string_view>> build_ids;  ///< After their objects.
  std::string estimated;                                                 ///< In words, or empty.
  std::vector<Thread> threads;                                           ///< The dearest first.
};

Overview overview(const Profile& profile);

}  // namespace profkit
