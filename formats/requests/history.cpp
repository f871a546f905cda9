#include "formats/requests/history.h"

#include <fmt/format.h>

#include "formats/requests/preparer.h"
#include "formats/requests/source_files.h"
#include "formats/store/database.h"
#include "libanalysis/passes/patterns.h"
#include "libanalysis/reports/callers.h"

namespace profkit {
namespace {

class HistoryJob {
 public:
  HistoryJob(const Request& request, const view::History& wanted, Log& log)
      : wanted_(wanted), metric_(request.metric), log_(log) {
    const Files* const files = std::get_if<Files>(&request.source.input);
    if (files == nullptr || files->paths.size() != 1)
      throw Error("a trend takes one database; profkit import makes one");
    for (const std::string& name : profile_names(files->paths.front())) {
      Source& source = sources_.emplace_back(request.source);
      std::get<Files>(source.input).paths = {files->paths.front() + ':' + name};
      source.name = name;
    }
    if (sources_.size() < 2) throw Error(files->paths.front() + ": a trend needs two profiles or more");
  }

  Trend run() && {
    if (!wanted_.function.empty()) focus_on_function();
    TrendBuilder builder(wanted_.least);
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      // What the passes say is much the same each time.
      const std::shared_ptr<const Profile> profile = load(index, index + 1 == sources_.size() ? log_ : Log::silent());
      builder.add(sources_[index].name, *profile, profile->metrics.find(metric_));
    }
    Trend trend = std::move(builder).finish();
    trend.function = wanted_.function;
    for (Trend::Event& event : trend.events) explain(trend, event);
    std::erase_if(trend.events,
                  [&](const Trend::Event& event) { return !event.function.empty() && !is_confirmed(event); });
    return trend;
  }

 private:
  using Names = std::set<std::string, std::less<>>;

  std::shared_ptr<const Profile> load(std::size_t index, Log& log = Log::silent()) {
    stop_if_cancelled();
    return preparer_.prepare(sources_[index], metric_, {}, log).profile;
  }

  /// For each profile. What is a function's name in one is no pattern in the others.
  std::vector<Names> matching_names() {
    std::vector<Names> names(sources_.size());
    std::exception_ptr miss;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      const std::shared_ptr<const Profile> profile = load(index);
      try {
        for (const FunctionId id : find_functions(*profile, wanted_.function))
          names[index].emplace(profile->symbols.name(id));
      } catch (const Error&) {
        miss = std::current_exception();
      }
    }
    if (std::ranges::all_of(names, &Names::empty)) std::rethrow_exception(miss);
    const auto has_it = [&](const Names& own) {
      return !own.empty() && (*own.begin() == wanted_.function || own.begin()->starts_with(wanted_.function + '('));
    };
    if (std::ranges::any_of(names, has_it)) std::replace_if(names.begin(), names.end(), std::not_fn(has_it), Names());
    return names;
  }

  /// Under all the names that it has had.
  void focus_on_function() {
    std::vector<Names> names = matching_names();
    for (std::size_t index = 1; index < names.size(); ++index) {
      if (names[index].empty()) names[index] = follow(names[index - 1], index - 1, index);
    }
    Names all;
    for (std::size_t index = names.size(); index-- > 0;) {
      if (names[index].empty() && index + 1 < names.size()) names[index] = follow(names[index + 1], index + 1, index);
      all.insert(names[index].begin(), names[index].end());
    }
    for (Source& source : sources_) source.passes.push_back({"focus", names_pattern({all.begin(), all.end()})});
  }

  /// What these functions of one profile are called in another.
  Names follow(const Names& names, std::size_t from, std::size_t to) {
    if (names.empty()) return {};
    const auto compared = preparer_.compare({sources_[from], sources_[to]}, 1, {metric_}, Log::silent());
    const Matching& matching = compared->comparison.matching();
    Column<bool, Groups::Id> is_wanted(matching.rows.size());
    Names found;
    for (const std::size_t run : {0UL, 1UL}) {
      const Profile& profile = compared->runs[run];
      const FunctionSet used = profile.used_functions();
      for (const FunctionId id : used.ids()) {
        if (!used[id]) continue;
        bool& is_own = is_wanted[matching.groups[run].of[id]];
        if (run == 0) is_own |= names.contains(profile.symbols.name(id));
        if (run == 1 && is_own) found.emplace(profile.symbols.name(id));
      }
    }
    return found;
  }

  void explain(Trend& trend, Trend::Event& event) {
    constexpr std::size_t kMostRuns = 5;  // a side; more add little
    const Shift& shift = event.shift;
    const std::size_t base_count = std::min(shift.steady_before, kMostRuns);
    const std::span<const Source> base = std::span(sources_).subspan(shift.from + 1 - base_count, base_count);
    const std::span<const Source> next = std::span(sources_).subspan(shift.to, std::min(shift.steady_after, kMostRuns));
    std::vector<Source> runs(base.begin(), base.end());
    runs.insert(runs.end(), next.begin(), next.end());
    const auto compared = preparer_.compare(runs, base_count, {metric_}, Log::silent());
    DiffReport report = compared->report();
    // The source at hand is that of the last profile at best.
    if (shift.to + shift.steady_after == sources_.size())
      add_source_text(report.causes, compared->runs.back(), wanted_.sources);
    trend.explain(event, report);
    if (event.function.empty() || report.causes.empty()) return;
    // By its name alone, a renamed function seemed to come from nothing.
    const Cause& cause = report.causes.front();
    const DiffRow& row = report.rows[cause.path.back()];
    event.function = row.name;
    event.shift.before = (cause.change == row.self.delta() ? row.self : row.inclusive).base;
    event.shift.after = event.shift.before + cause.change;
  }

  /// The comparison sees through refactoring, and knows the noise of many functions.
  bool is_confirmed(const Trend::Event& event) const {
    const std::vector<Cause>& causes = event.report.causes;
    return !causes.empty() &&
           std::abs(causes.front().change) >= wanted_.least.of(std::abs(event.report.totals.front().change.base));
  }

  const view::History& wanted_;
  std::string metric_;
  Log& log_;
  Preparer preparer_{0};
  std::vector<Source> sources_;
};

}  // namespace

Trend trend_of(const Request& request, const view::History& wanted, Log& log) {
  return HistoryJob(request, wanted, log).run();
}

}  // namespace profkit
