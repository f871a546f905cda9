#pragma once

#include "formats/requests/cache.h"
#include "formats/requests/request.h"
#include "formats/requests/result.h"

namespace profkit {

/// What a view needs beside the profile's costs.
struct Needs {
  Detail detail = kFunctionsOnly;
  bool pending_graph = false;
  bool bounds = false;
  bool hidden_costs = false;
  bool operator==(const Needs&) const = default;
};

/// A profile after its passes.
struct Prepared {
  std::shared_ptr<const Profile> profile;
  std::shared_ptr<const PendingGraph> pending{};
  std::vector<std::string> warnings{};
};

/// Reads inputs and runs passes, and remembers both. A file that has changed is read again.
class Preparer {
 public:
  explicit Preparer(std::size_t capacity)
      : loaded_(capacity), prepared_(capacity), compared_(capacity), expanded_(capacity) {}

  /// The passes go by `metric`.
  Prepared prepare(const Source& source, const std::string& metric, Needs needs, Log& log);
  std::shared_ptr<const ComparedRuns> compare(const std::vector<Source>& runs, std::size_t base_count,
                                              const DiffOptions& options, Log& log);

  /// The profile itself if it has stacks, and else its expansion.
  std::shared_ptr<const Profile> with_stacks(const std::shared_ptr<const Profile>& profile, const std::string& metric);

 private:
  /// A source, and the state that its files are in.
  struct Snapshot {
    explicit Snapshot(Source wanted);

    Source source;
    std::vector<std::int64_t> stamps;
    bool operator==(const Snapshot&) const = default;
  };

  Profile own_copy(const Source& source, const std::string& metric, Detail detail, Log& log);
  std::shared_ptr<const Profile> shared_input(const Source& source, const std::string& metric, Detail detail, Log& log);

  Cache<std::tuple<Snapshot, std::string, Detail>, std::shared_ptr<const Profile>> loaded_;
  Cache<std::tuple<Snapshot, std::string, Needs>, Prepared> prepared_;
  Cache<std::tuple<std::vector<Snapshot>, std::size_t, DiffOptions>, std::shared_ptr<const ComparedRuns>> compared_;
  Cache<std::pair<std::shared_ptr<const Profile>, std::string>, std::shared_ptr<const Profile>> expanded_;
};

}  // namespace profkit
