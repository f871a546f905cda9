#pragma once

#include <variant>

#include "formats/common/format.h"
#include "formats/requests/cache.h"
#include "libanalysis/reports/function_graph.h"
#include "libanalysis/reports/pass_effect.h"
#include "libanalysis/reports/tables.h"
#include "libanalysis/reports/timeline.h"

namespace profkit {

struct Written {
  const Format* format = nullptr;
  std::string bytes{};  ///< Unless they went to a file.
};

/// The runs of a comparison after their passes.
struct ComparedRuns {
  ComparedRuns(std::vector<Profile> all, std::size_t base_count, const DiffOptions& options, bool remembers)
      : runs(std::move(all)),
        comparison(std::span(runs).first(base_count), std::span(runs).subspan(base_count), options),
        report_(remembers ? 1 : 0) {}

  // If it remembers, these two are made only once.
  DiffReport report() const;
  std::shared_ptr<const SideBySide> sides(bool needs_stacks) const;

  std::vector<Profile> runs;
  Comparison comparison;
  std::vector<std::string> warnings{};  ///< Of reading and passes.

 private:
  mutable Cache<std::monostate, DiffReport> report_;
  mutable Cache<bool, std::shared_ptr<const SideBySide>> sides_{2};
};

struct DiffResult {
  std::shared_ptr<const ComparedRuns> compared;
  DiffView view{};  ///< Without its report if the difference was written.
  std::optional<Written> written{};
};

/// The answer to a Request. It keeps alive all that its report points into.
struct Result {
  std::shared_ptr<const Profile> profile{};  ///< After the passes. Null for a diff, and for a query on a database.
  Metric metric{};
  Provenance provenance{};
  std::shared_ptr<const PendingGraph> pending{};  ///< If it was asked for, and the profile is a graph.
  std::variant<std::monostate, Overview, TopReport, CallTree, std::vector<Neighbourhood>, Annotation, DataTable,
               Written, Explanation, DiffResult, Disassembly, FunctionGraph, Timeline, PassEffect, LineChanges, Trend>
      report{};
  std::vector<std::string> warnings{};  ///< Those of the passes, even if their result was remembered.
};

/// A report as JSON and Python have it: an object, or an array of objects. Its texts belong to the result.
using ResultData = std::variant<DataFields, DataTable>;
ResultData data_of(const Result& result);

}  // namespace profkit
