#pragma once

#include <string>
#include <variant>
#include <vector>

#include "libanalysis/model/graph.h"
#include "libanalysis/model/metrics.h"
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

/// A pattern of a pass that drops cost, which matched nothing.
struct Miss {
  std::string pattern;
  bool would_keep = false;  ///< Or else it would have dropped what it matched.

  bool operator==(const Miss&) const = default;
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
  std::vector<Miss> misses;  ///< No file keeps them.

  bool has_comment(std::string_view text) const {
    return std::find(comments.begin(), comments.end(), text) != comments.end();
  }
  void add_comment(std::string_view text) {
    if (!has_comment(text)) comments.emplace_back(text);
  }
};

// Comments that say how far a profile's stacks can be trusted. As comments they last in every format that has those.
inline constexpr std::string_view kEstimatedPathsComment = "Call paths: estimated";
inline constexpr std::string_view kEstimatedSelfComment = "Self costs: moved along estimated call paths";

/// Says that some of the run's cost is missing.
inline constexpr std::string_view kIncompleteComment = "Incomplete: part of the recording is missing";

/// Which of a file's detail a job needs. Leaving some out changes no function's figures, and saves time and memory.
struct Detail {
  bool positions = true;  ///< The lines and addresses of frames and of self costs, and jumps.
  bool times = true;      ///< Each sample on its own, with its time.
  bool labels = true;     ///< The labels of samples. Without them, only the command is kept.

  Detail operator|(Detail other) const {
    return {positions || other.positions, times || other.times, labels || other.labels};
  }
  bool operator==(const Detail&) const = default;
};
inline constexpr Detail kFunctionsOnly{.positions = false, .times = false, .labels = false};

struct Profile {
  Symbols symbols;
  Metrics metrics;
  Metadata metadata;
  std::variant<Stacks, Graph> body;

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
};

/// How much of a profile passes could only estimate, in words. Empty if all is exact.
std::string describe_estimated_share(const Profile& profile, const Metric& metric);

/// The function that stands in for a missing stack, so that the sample keeps its cost.
FunctionId no_stack_function(Symbols& symbols);

/// The function that takes hidden cost when all its callers are hidden too.
FunctionId no_visible_caller_function(Symbols& symbols);

/// Throws unless all ids are in range and any sum of one metric's costs fits 64 bits. Runs after every reader.
void validate(const Profile& profile);

}  // namespace profkit
