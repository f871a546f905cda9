#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libanalysis/measure/group_costs.h"
#include "libanalysis/model/range.h"
#include "libanalysis/passes/pass.h"
#include "libanalysis/reports/columns.h"

namespace profkit {

enum class SortBy { self, inclusive, calls, name };
inline constexpr std::string_view kSortNames[] = {"self", "inclusive", "calls", "name"};

struct TopOptions {
  std::string metric{};  ///< Empty for the profile's default. It may be a list, as for parse_metric_columns().
  GroupBy by = GroupBy::function;
  SortBy sort = SortBy::self;
  std::size_t limit = 0;  ///< 0 for all rows.
  bool error = false;     ///< Add the margins. Throws unless the profile is sampled.
  std::string label{};    ///< The key, for GroupBy::label.
};

/// Reads one of kGroupNames. The text is the label's key.
std::pair<GroupBy, std::string> parse_grouping(std::string_view text);

/// A function or one of its lines, or all of an object or file, whose path is then also the name. The texts belong to
/// the profile, except that the report has the names of threads, processes and labels.
struct TopRow {
  std::string_view name, object, file;
  Cost self = 0;
  Cost inclusive = 0;
  std::optional<std::int64_t> calls;  ///< For an object or file, the calls from outside it.
  bool is_self_estimated = false;
  bool is_inclusive_estimated = false;
  std::optional<Range> self_bounds{};
  Cost self_margin = 0;  ///< Half the 95% interval that sampling leaves, if asked for.
  Cost inclusive_margin = 0;
  std::uint32_t line = 0;
  std::optional<std::int64_t> id{};      ///< Of a thread or process.
  std::vector<ColumnFigures> columns{};  ///< Only if there are several figures.
  FunctionId function{};                 ///< Of a function or line.
  bool is_self_nearly_exact = false;     ///< As in ColumnValue.
  bool is_inclusive_nearly_exact = false;
};

struct TopReport {
  Metric metric;
  Cost total = 0;
  Cost whole = 0;  ///< What percentages are of.
  std::vector<std::string> other_metrics{};
  std::size_t row_count = 0;  ///< Before the limit.
  std::vector<TopRow> rows{};
  bool has_bounds = false;
  bool has_margins = false;
  bool is_total_estimated = false;
  bool are_calls_estimated = false;
  GroupBy by = GroupBy::function;
  SortBy sort = SortBy::self;
  std::vector<MetricColumn> columns{};
  std::vector<ColumnValue> column_totals{};
  std::shared_ptr<std::deque<std::string>> texts{};
};

TopReport top(const Profile& profile, const TopOptions& options = {});

/// Throws unless bounds hold after these passes on this profile.
void require_boundable(const Profile& profile, const std::vector<Pass>& passes);
/// With the bounds that follow from the graph that the passes had pending, if any. See require_boundable().
TopReport bounded_top(const Profile& profile, const PendingGraph* pending, const TopOptions& options);

/// Runs the passes, and gives each row the lowest and highest self cost that the recording allows after them.
/// Throws if the profile holds estimates already.
TopReport top_with_bounds(Profile& profile, const std::vector<Pass>& passes, const TopOptions& options = {},
                          Log& log = Log::silent());

}  // namespace profkit
