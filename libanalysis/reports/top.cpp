#include "libanalysis/reports/top.h"

#include <array>
#include <cmath>
#include <tuple>

#include "libanalysis/attribution/bounds.h"
#include "libanalysis/measure/line_groups.h"
#include "libanalysis/measure/noise.h"
#include "libanalysis/model/thread_labels.h"
#include "libanalysis/reports/label_groups.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void require_plain_rows(const TopOptions& options, std::span<const MetricColumn> columns, std::string_view option) {
  if (!groups_functions(options.by)) throw Error(std::string(option) + " is for functions, objects and files");
  if (columns.size() > 1 || columns.front().divisor || columns.front().metric.has_estimated_stacks())
    throw Error(std::string(option) + " is for one measured metric");
}

/// What the rows of a report stand for.
class TopGroups {
 public:
  TopGroups(const Profile& profile, const TopOptions& options) : profile_(profile), by_(options.by) {
    if (groups_functions(by_)) {
      functions_ = make_groups(profile.symbols, by_);
    } else if (by_ == GroupBy::line) {
      lines_.emplace(profile, FunctionSet(profile.symbols.functions().size(), true));
    } else if (!labels_.emplace(profile, by_, options.label).is_known()) {
      const std::string_view own_key = by_ == GroupBy::thread ? kThreadLabel : kProcessLabel;
      throw Error(missing_label_message(profile.symbols, by_ == GroupBy::label ? options.label : own_key));
    }
  }

  const Groups& functions() const { return functions_; }

  GroupCosts costs(const Metric& metric) const {
    if (lines_) return lines_->costs(metric);
    return labels_ ? labels_->costs(metric) : group_costs(profile_, metric, functions_);
  }

  /// Without its costs.
  TopRow row(Groups::Id group) const {
    const Symbols& symbols = profile_.symbols;
    if (labels_) return {.name = (*labels_)[group].title, .id = (*labels_)[group].id};
    if (lines_) {
      const auto [function, file, number] = (*lines_)[group];
      return {.name = symbols.name(function),
              .object = symbols.object(function),
              .file = symbols.files[file],
              .line = number,
              .function = function};
    }
    if (by_ == GroupBy::object) {
      const std::string_view path = symbols.objects[static_cast<ObjectId>(group)];
      return {.name = or_unknown(path), .object = path};
    }
    if (by_ == GroupBy::file) {
      const std::string_view path = symbols.files[static_cast<FileId>(group)];
      return {.name = or_unknown(path), .file = path};
    }
    const auto function = static_cast<FunctionId>(group);
    return {.name = symbols.name(function),
            .object = symbols.object(function),
            .file = symbols.file(function),
            .function = function};
  }

  bool owns_names() const { return labels_.has_value(); }

 private:
  const Profile& profile_;
  GroupBy by_;
  Groups functions_;
  std::optional<LineGroups> lines_;
  std::optional<LabelGroups> labels_;
};

using Bounds = Column<Range, Groups::Id>;

class TopBuilder {
 public:
  TopBuilder(const Profile& profile, const TopOptions& options) : profile_(profile), options_(options) {
    if (options.sort == SortBy::calls && (!profile.has_call_counts() || !groups_functions(options.by)))
      throw Error("there are no call counts to sort by");
    if (!options.error) return;
    require_plain_rows(options, columns_, "--error");
    measured_ = Measurement(profile, columns_.front().metric, &groups_.functions());
    if (!measured_.is_sampled())
      throw Error("--error needs a profile that counts its samples; this one is exact, or does not say");
  }

  /// A group without an entry in `bounds` is exact.
  TopReport build(const Bounds* bounds) && {
    TopReport report = heading();
    report.has_bounds = bounds != nullptr;
    std::vector<Groups::Id> order;
    for (const Groups::Id id : costs_.leading().ids()) {
      if (costs_.leading()[id].is_present && (options_.by != GroupBy::line || costs_.has_cost(id))) order.push_back(id);
    }
    report.row_count = order.size();
    sort_and_limit(order);
    for (const Groups::Id id : order) {
      TopRow& row = report.rows.emplace_back(row_for(id));
      if (report.texts) row.name = report.texts->emplace_back(row.name);
      if (bounds != nullptr) add_bounds(row_of(id) < bounds->size() ? (*bounds)[id] : Range{row.self, row.self}, row);
    }
    return report;
  }

 private:
  TopReport heading() const {
    TopReport report{.metric = columns_.front().metric,
                     .has_margins = options_.error,
                     .by = options_.by,
                     .sort = options_.sort,
                     .columns = columns_};
    report.total = profile_.total(report.metric);
    report.whole = profile_.whole(report.metric);
    report.is_total_estimated = profile_.metadata.provenance.has_estimated_total;
    report.are_calls_estimated = profile_.metadata.provenance.has_estimated_calls;
    for (const Metric& metric : profile_.metrics.all()) {
      const auto is_shown = [&](const MetricColumn& column) {
        return !column.divisor && column.metric.name == metric.name;
      };
      if (std::none_of(columns_.begin(), columns_.end(), is_shown)) report.other_metrics.push_back(metric.name);
    }
    for (const MetricColumn& column : std::span(columns_).first(has_several_figures(columns_) ? columns_.size() : 0))
      report.column_totals.push_back(total_of(column, profile_));
    if (groups_.owns_names()) report.texts = std::make_shared<std::deque<std::string>>();
    return report;
  }

  std::int64_t calls_of(Groups::Id id) const {
    const GroupCost& cost = costs_.leading()[id];
    return cost.calls - (options_.by == GroupBy::function ? 0 : cost.inner_calls);
  }

  std::tuple<double, Cost, Cost> rank_of(Groups::Id id) const {
    if (options_.sort == SortBy::name) return {};
    const Cost self = std::abs(costs_.leading()[id].self);
    const Cost inclusive = std::abs(costs_.leading()[id].inclusive);
    if (options_.sort == SortBy::calls) return {0, calls_of(id), self};
    const bool is_by_self = options_.sort == SortBy::self;
    double ratio = 0;
    if (columns_.front().divisor) {
      const ColumnFigures figures = costs_.figures(id, 0);
      ratio = (is_by_self ? figures.self : figures.inclusive).number().value_or(-HUGE_VAL);
    }
    return {ratio, is_by_self ? self : inclusive, is_by_self ? inclusive : self};
  }

  void sort_and_limit(std::vector<Groups::Id>& order) const {
    const auto before = [&](Groups::Id a, Groups::Id b) {
      if (const auto first = rank_of(a), second = rank_of(b); first != second) return first > second;
      const TopRow x = groups_.row(a);
      const TopRow y = groups_.row(b);
      return std::tie(x.name, x.object, x.file, x.line) < std::tie(y.name, y.object, y.file, y.line);
    };
    if (options_.limit > 0 && options_.limit < order.size()) {
      std::nth_element(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(options_.limit), order.end(), before);
      order.resize(options_.limit);
    }
    std::sort(order.begin(), order.end(), before);
  }

  TopRow row_for(Groups::Id id) const {
    const GroupCost& cost = costs_.leading()[id];
    TopRow row = groups_.row(id);
    row.self = cost.self;
    row.inclusive = cost.inclusive;
    if (cost.has_calls) row.calls = calls_of(id);
    row.is_self_estimated = cost.is_self_estimated;
    row.is_inclusive_estimated = cost.is_inclusive_estimated;
    row.is_self_nearly_exact = cost.is_self_nearly_exact;
    row.is_inclusive_nearly_exact = cost.is_inclusive_nearly_exact;
    if (has_several_figures(columns_)) row.columns = costs_.figures(id);
    if (options_.error) {
      row.self_margin = std::llround(measured_.of(id, &GroupCost::self).margin());
      row.inclusive_margin = std::llround(measured_.of(id, &GroupCost::inclusive).margin());
    }
    return row;
  }

  static void add_bounds(Range range, TopRow& row) {
    if (!row.is_inclusive_estimated && !range.is_exact())
      range.high = std::max(std::min(range.high, row.inclusive), range.low);
    range.widen_to(row.self);
    row.self_bounds = range;
    row.is_self_estimated = !range.is_exact();
    row.is_self_nearly_exact = range.is_close_to(row.self);
  }

  const Profile& profile_;
  const TopOptions& options_;
  std::vector<MetricColumn> columns_ = parse_metric_columns(profile_.metrics, options_.metric);
  TopGroups groups_{profile_, options_};
  ColumnCosts costs_{columns_, [&](const Metric& metric) { return groups_.costs(metric); }};
  Measurement measured_;
};

}  // namespace

std::pair<GroupBy, std::string> parse_grouping(std::string_view text) {
  if (std::string_view key = text; take_prefix(key, "label:") && !key.empty())
    return {GroupBy::label, std::string(key)};
  return {static_cast<GroupBy>(index_of_name(text, kGroupNames, "--by")), ""};
}

TopReport top(const Profile& profile, const TopOptions& options) { return TopBuilder(profile, options).build(nullptr); }

void require_boundable(const Profile& profile, const std::vector<Pass>& passes) {
  const Graph* graph = profile.graph();
  const bool has_marks = graph != nullptr && (has_estimates(*graph) || (!passes.empty() && has_divided_rows(*graph)));
  if (has_marks || profile.metadata.provenance.has_estimated_paths)
    throw Error("this profile holds estimates already; bounds need the original recording, with the passes given here");
  for (const Pass& pass : passes) {
    if (pass.is_guess) throw Error(pass.description + " is a guess, after which no bounds hold");
  }
}

TopReport bounded_top(const Profile& profile, const PendingGraph* pending, const TopOptions& options) {
  const std::vector<MetricColumn> columns = parse_metric_columns(profile.metrics, options.metric);
  require_plain_rows(options, columns, "--bounds");
  Bounds bounds;
  if (pending != nullptr) bounds = self_bounds(*pending, profile.symbols, columns.front().metric, options.by);
  return TopBuilder(profile, options).build(&bounds);
}

TopReport top_with_bounds(Profile& profile, const std::vector<Pass>& passes, const TopOptions& options, Log& log) {
  require_boundable(profile, passes);
  const PassResult result = run_passes(profile, passes, {options.metric, &log, !passes.empty()});
  return bounded_top(profile, result.pending ? &*result.pending : nullptr, options);
}

}  // namespace profkit
