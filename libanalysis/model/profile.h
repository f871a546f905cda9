#pragma once

#include <string>
#include <variant>
#include <vector>

#include "libanalysis/model/graph.h"
#include "libanalysis/model/metrics.h"
#include "libanalysis/model/provenance.h"
#include "libanalysis/model/stacks.h"
#include "libanalysis/model/symbols.h"

namespace profkit {

/// What lies between two samples. If a metric has this name, that is what a sample adds to it.
struct Period {
  std::int64_t amount = 0;
  std::string name{};
  std::string unit{};

  bool operator==(const Period&) const = default;
};

/// What a profile says about itself. Zero and empty mean unknown.
struct Metadata {
  std::string format;       ///< The format it was read from.
  std::string recorded_as;  ///< The same, unless that is the database, which remembers.
  std::string command;
  std::vector<std::string> comments;
  std::vector<std::string> passes;  ///< Those applied so far, as command-line options.
  std::int64_t start_time = 0;      ///< Nanoseconds since 1970.
  std::int64_t duration = 0;        ///< Nanoseconds.
  Period period;
  std::string drop_frames;  ///< pprof's patterns of frames to drop and to keep, for those that have no names yet.
  std::string keep_frames;
  std::string doc_url;
  Provenance provenance;
};

/// Which of a file's detail a job needs. Leaving some out changes no function's figures, and saves time and memory.
struct Detail {
  bool positions = true;  ///< The lines and addresses of frames and of self costs, and jumps.
  bool times = true;      ///< Each sample on its own, with its time.
  bool labels = true;     ///< The labels of samples. Without them, only the command is kept.

  bool only_lines = false;  ///< Of the positions, a reader may leave out addresses and jumps.

  bool has_instructions() const { return positions && !only_lines; }
  Detail operator|(Detail other) const {
    const bool has_positions = positions || other.positions;
    return {has_positions, times || other.times, labels || other.labels,
            has_positions && !has_instructions() && !other.has_instructions()};
  }
  bool operator==(const Detail&) const = default;
};
inline constexpr Detail kFunctionsOnly{.positions = false, .times = false, .labels = false};
inline constexpr Detail kLinesOnly{.times = false, .labels = false, .only_lines = true};

/// Part of a function's self cost, which a pass moved there from a hidden callee.
struct HiddenCost {
  FunctionId function{};
  FunctionId callee{};  ///< The one that it called itself.
  Position site{};      ///< In a graph, without the address.
  bool estimated = false;
  bool is_inlined = false;  ///< All of that cost arose at the site's own address. Only stacks tell.
};

struct Profile {
  Symbols symbols;
  Metrics metrics;
  Metadata metadata;
  std::variant<Stacks, Graph> body;
  /// From the last run of passes, if that was asked to keep them. A sum has none.
  CostTable<HiddenCost> hidden_costs{};
  /// What the estimated figures of functions could really be, if the last run of passes began without marks.
  /// estimated_share.h reads and makes it. A sum has none.
  CostTable<FunctionId> ranges{0};

  Stacks* stacks() { return std::get_if<Stacks>(&body); }
  const Stacks* stacks() const { return std::get_if<Stacks>(&body); }
  Graph* graph() { return std::get_if<Graph>(&body); }
  const Graph* graph() const { return std::get_if<Graph>(&body); }

  std::string_view body_name() const { return stacks() != nullptr ? "stacks" : "graph"; }
  bool has_call_counts() const { return graph() != nullptr && graph()->counts_known; }

  /// The sum of all self costs, for each stored metric.
  std::vector<Cost> totals() const;
  Cost total(const Metric& metric) const { return metric.of(totals()); }

  /// What percentages are of. That is the total, unless the profile is a difference: then it is the base's total if
  /// that is marked, and else the sum of all changes without their signs, as in pprof.
  Cost whole(const Metric& metric) const;

  /// Of the samples, or Sample::kNoTime.
  std::int64_t first_time() const;

  /// Whether each function still occurs in the body.
  FunctionSet used_functions() const;
  bool has_estimated_paths(const Metric& metric) const {
    return metadata.provenance.has_estimated_paths || metric.has_estimated_stacks();
  }
};

/// The function that stands in for a missing stack, so that the sample keeps its cost.
FunctionId no_stack_function(Symbols& symbols);

inline constexpr std::string_view kNoVisibleCallerName = "[no visible caller]";

/// The function that takes hidden cost when all its callers are hidden too.
FunctionId no_visible_caller_function(Symbols& symbols);

/// Throws unless all ids are in range and any sum of one metric's costs fits 64 bits. Runs after every reader.
void validate(const Profile& profile);

}  // namespace profkit
