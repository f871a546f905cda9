#pragma once

#include "libanalysis/diff/changed_lines.h"
#include "libanalysis/diff/metric_pairs.h"
#include "libanalysis/diff/runs.h"
#include "libanalysis/measure/noise.h"

namespace profkit {

struct DiffOptions {
  std::string metric{};      ///< Empty for the base's default.
  std::string new_metric{};  ///< Empty for the one that corresponds.
  GroupBy by = GroupBy::function;
  bool exact_names = false;
  bool normalize = false;  ///< Scale every run to the base's total.
  bool operator==(const DiffOptions&) const = default;
};

/// What the report knows of the noise in its figures.
enum class NoiseSource { none, sampling, runs };

struct DiffRow {
  enum class Presence { both, added, vanished };
  /// Why the self cost changed, where call counts tell.
  enum class Reason { unknown, calls, cost_per_call, both };

  /// Whether inlined frames show that the compiler began or ceased to inline it everywhere.
  enum class Inlining { unchanged, begun, ended };

  std::string name{};
  std::string_view object{}, file{};
  Change self{}, inclusive{};
  std::optional<Change> calls{};
  Presence presence = Presence::both;
  Reason reason = Reason::unknown;
  bool is_self_estimated = false;
  bool is_inclusive_estimated = false;
  SideGraph::Index id = 0;  ///< Among the matched rows.
  Matching::History history{};
  Inlining inlining = Inlining::unchanged;
  /// The functions that only the base calls from here, and only the new side. Their cost counts as its own.
  std::vector<std::string> inlined{}, outlined{};
};

/// A call path that explains part of the change, down to the deepest function that accounts for that part.
struct Cause {
  std::vector<std::size_t> path;  ///< Rows, from `main` or another root on.
  double change = 0;
  bool has_other_paths = false;    ///< The change is the last function's own, and reaches it along other paths too.
  bool is_new_call = false;        ///< Only one side has the path's last call.
  bool is_with_libraries = false;  ///< The change is the last function's own, with that of the system's code below it.
  std::vector<ChangedLine> lines{};  ///< Those that most account for it.
};

struct DiffReport {
  struct Total {
    std::string metric, new_metric, unit;
    Change change;
  };

  std::vector<Total> totals;  ///< For each metric on both sides, the chosen one first.
  std::vector<DiffRow> rows;  ///< The largest change in self cost first.
  std::vector<Cause> causes;  ///< The largest first.
  NoiseSource noise = NoiseSource::none;
  std::size_t base_runs = 0, new_runs = 0;
  std::size_t outliers = 0;  ///< Further runs, which the figures leave out.
  Provenance provenance{};   ///< Of all runs.
  double new_scale = 1;      ///< The mean factor that normalising applied to the new runs.
};

/// Two sides, each one or more runs of a build. The profiles must outlive it and its reports.
class Comparison {
 public:
  /// Throws if no metric corresponds.
  Comparison(std::span<const Profile> base, std::span<const Profile> next, const DiffOptions& options = {});

  DiffReport report() const;

  const DiffOptions& options() const { return options_; }
  /// Without the outliers.
  const std::vector<Run>& runs() const { return runs_; }
  const std::vector<Run>& all_runs() const { return all_runs_; }
  const Matching& matching() const { return matching_; }
  const std::vector<Part>& parts() const { return parts_; }

  /// The lines of some of the matched rows, each with those of its parts.
  std::vector<std::vector<ChangedLine>> lines_of(std::span<const SideGraph::Index> rows) const {
    return changed_lines(runs_, matching_, parts_, rows);
  }

  /// The runs in each metric that all have, the chosen one first.
  std::vector<std::vector<Run>> all_metrics() const;

 private:
  DiffOptions options_;
  std::vector<Run> all_runs_, runs_;
  Matching matching_;
  std::vector<Part> parts_;
};

DiffRow::Reason reason_for(const Change& cost, const Change& calls);

}  // namespace profkit
