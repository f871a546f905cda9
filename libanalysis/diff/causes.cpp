#include "libanalysis/diff/causes.h"
#include "libanalysis/diff/cause_lines.h"

#include <cmath>

namespace profkit {
namespace {

constexpr std::size_t kMostCauses = 5;
constexpr double kWorthNaming = 0.1;  // of the whole change
constexpr double kNegligible = 1e-4;  // of the base's total: two runs of one program differ by that much
constexpr double kMost = 0.7;         // of the change at a function

constexpr double kClearlyMore = 1.1;

struct Step {
  std::size_t to;
  double change;
  bool is_on_one_side = false;
};

/// How the cost of calls changed, by caller. One past the rows is the caller of the roots.
std::vector<std::vector<Step>> changed_calls(const Comparison& comparison, const DiffReport& report,
                                             const Column<std::size_t, Groups::Id>& place) {
  std::vector<double> entering;
  for (const DiffRow& row : report.rows) entering.push_back(row.self.delta());
  std::vector<std::vector<Step>> steps(report.rows.size() + 1);
  const auto& [base, next] = comparison.matching().graphs;
  for (const Groups::Id id : place.ids()) {
    const auto add = [&](SideGraph::Index callee, double change, bool is_on_one_side) {
      const std::size_t to = place[static_cast<Groups::Id>(callee)];
      if (place[id] == kNoRow || to == kNoRow) return;
      steps[place[id]].push_back({to, change, is_on_one_side});
      entering[place[id]] += change;
      entering[to] -= change;
    };
    const SideGraph::Group& before = base.groups[row_of(id)];
    const SideGraph::Group& after = next.groups[row_of(id)];
    for (const SideGraph::Call& call : after.callees) {
      const SideGraph::Call* const old_call = before.call_to(call.other);
      add(call.other, call.cost - (old_call != nullptr ? old_call->cost : 0),
          old_call == nullptr && next.is_telling(call.cost));
    }
    for (const SideGraph::Call& call : before.callees) {
      if (after.call_to(call.other) == nullptr) add(call.other, -call.cost, base.is_telling(call.cost));
    }
  }
  for (std::size_t row = 0; row < entering.size(); ++row) steps.back().push_back({row, entering[row]});
  return steps;
}

/// Looks at increases, or with a sign of -1 at decreases.
class Search {
 public:
  Search(const std::vector<DiffRow>& rows, const std::vector<std::vector<Step>>& steps, double sign, double least)
      : rows_(rows), steps_(steps), sign_(sign), least_(least), is_visited_(rows.size()) {}

  std::vector<Cause> run() && {
    std::vector<Cause> pending;
    for (const Step& step : next_steps(rows_.size(), HUGE_VAL)) pending.push_back({{step.to}, step.change});
    std::reverse(pending.begin(), pending.end());
    while (!pending.empty()) {
      Cause cause = std::move(pending.back());
      pending.pop_back();
      if (!is_visited_[cause.path.back()]) follow(std::move(cause), pending);
    }
    add_scattered_changes();
    for (Cause& cause : causes_) cause.change *= sign_;
    return std::move(causes_);
  }

 private:
  /// Nested calls count a cost repeatedly, so an arc is believed only up to its callee's inclusive change.
  std::vector<Step> next_steps(std::size_t from, double limit) const {
    std::vector<Step> result;
    for (const auto& [to, change, is_on_one_side] : steps_[from]) {
      const double amount = std::min({sign_ * change, sign_ * rows_[to].inclusive.delta(), limit});
      const bool is_real = rows_[to].inclusive.is_real || rows_[to].self.is_real || !rows_[to].inclusive.margin ||
                           amount > *rows_[to].inclusive.margin / 2;
      if (amount >= least_ && to != from && is_real) result.push_back({to, amount, is_on_one_side});
    }
    std::sort(result.begin(), result.end(),
              [](const Step& a, const Step& b) { return std::tie(b.change, a.to) < std::tie(a.change, b.to); });
    return result;
  }

  /// A function that is new, gone, or only called more or less often is the cause of all that happens below it.
  bool explains_its_callees(const DiffRow& row) const {
    if (row.presence != DiffRow::Presence::both) return true;
    if (!row.calls || row.calls->base <= 0) return false;
    return sign_ * row.calls->delta() * row.inclusive.base / row.calls->base >= kMost * sign_ * row.inclusive.delta();
  }

  /// One added line can call a library in many places, as a copy of a string does. That is one cause. Returns it, with
  /// the function's own change, and removes its steps.
  std::optional<double> take_library_calls(std::size_t from, double limit, std::vector<Step>& steps) const {
    const auto is_library = [&](const Step& step) { return is_system_code(rows_[step.to]); };
    const auto largest = std::find_if(steps.begin(), steps.end(), is_library);
    if (is_system_code(rows_[from]) || largest == steps.end() || !rows_[from].inclusive.is_real) return std::nullopt;
    double sum = sign_ * rows_[from].self.delta();
    for (const Step& step : steps_[from]) sum += is_library(step) ? sign_ * step.change : 0;
    sum = std::min(sum, std::max(limit, sign_ * rows_[from].inclusive.delta()));
    const double own = sign_ * rows_[from].self.delta();
    const bool is_one_call = largest->change >= kMost * sum && own < least_;
    if (is_one_call || own >= kMost * sum) return std::nullopt;
    std::erase_if(steps, is_library);
    return sum;
  }

  void follow(Cause cause, std::vector<Cause>& pending) {
    const std::size_t at = cause.path.back();
    const DiffRow& row = rows_[at];
    is_visited_[at] = true;
    std::vector<Step> steps = next_steps(at, cause.change);
    std::erase_if(steps, [&](const Step& step) {
      return std::find(cause.path.begin(), cause.path.end(), step.to) != cause.path.end();
    });
    const double own = row.self.is_real && sign_ * row.self.delta() >= least_ ? sign_ * row.self.delta() : 0;
    const std::optional<double> with_libraries = take_library_calls(at, cause.change, steps);
    double named = with_libraries.value_or(own);
    for (const Step& step : steps) named += step.change;
    const double whole = std::max(cause.change, sign_ * row.inclusive.delta());
    const bool has_one_heir = !steps.empty() && steps.front().change >= 0.95 * cause.change &&
                              rows_[steps.front().to].presence == row.presence &&
                              row.presence != DiffRow::Presence::both;
    if (!has_one_heir && (cause.is_new_call || explains_its_callees(row) || named < kMost * cause.change)) {
      const bool has_other_paths = whole > kClearlyMore * cause.change;
      if (row.inclusive.is_real)
        causes_.push_back({std::move(cause.path), whole, has_other_paths, cause.is_new_call && !has_other_paths});
      return;
    }
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      pending.push_back({.path = cause.path, .change = step->change, .is_new_call = step->is_on_one_side});
      pending.back().path.push_back(step->to);
    }
    if (with_libraries) {
      causes_.push_back({.path = std::move(cause.path), .change = *with_libraries, .is_with_libraries = true});
    } else if (own > 0 && !has_one_heir)
      causes_.push_back({std::move(cause.path), own, own > kClearlyMore * cause.change});
  }

  /// The path along which most of a function's change arrives, from a root on.
  std::vector<std::size_t> path_to(std::size_t row) const {
    std::vector<std::vector<Step>> callers(rows_.size());
    for (std::size_t from = 0; from < steps_.size(); ++from) {
      for (const Step& step : steps_[from]) callers[step.to].push_back({from, sign_ * step.change});
    }
    std::vector<std::size_t> path;
    std::vector<bool> is_on_path(rows_.size() + 1);
    for (std::size_t at = row; at < rows_.size();) {
      path.push_back(at);
      is_on_path[at] = true;
      // A change of its callees can outweigh its own, and then the largest change of any sign shows the way.
      const auto rank = [&](const Step& step) { return std::pair(step.change >= least_, std::abs(step.change)); };
      Step best{rows_.size(), 0};
      for (const Step& step : callers[at]) {
        if (!is_on_path[step.to] && (best.to == rows_.size() || rank(step) > rank(best))) best = step;
      }
      at = best.to;
    }
    return {path.rbegin(), path.rend()};
  }

  /// A function with many callers may have changed by much, though by little on each path. Then it is the cause, and
  /// not the caller at which the change scatters.
  void add_scattered_changes() {
    for (std::size_t row = 0; row < rows_.size() && std::abs(rows_[row].self.delta()) >= least_; ++row) {
      const double own = sign_ * rows_[row].self.delta();
      if (own < 0 || !rows_[row].self.is_real || is_visited_[row]) continue;
      std::vector<std::size_t> path = path_to(row);
      const auto is_above = [&](const Cause& cause) {
        return std::find(path.begin(), path.end(), cause.path.back()) != path.end();
      };
      const auto above = std::find_if(causes_.begin(), causes_.end(), is_above);
      if (above == causes_.end()) {
        causes_.push_back({std::move(path), own, true});
      } else if (own >= kMost * above->change && !above->is_with_libraries &&
                 !explains_its_callees(rows_[above->path.back()])) {
        *above = {std::move(path), own, true};
      }
    }
  }

  const std::vector<DiffRow>& rows_;
  const std::vector<std::vector<Step>>& steps_;
  double sign_;
  double least_;
  std::vector<bool> is_visited_;
  std::vector<Cause> causes_;
};

/// What comes before `main` is the same in every program.
void drop_start_up(std::vector<std::size_t>& path, const std::vector<DiffRow>& rows) {
  const auto is_start_up = [&](std::size_t row) {
    const std::string_view name = rows[row].name;
    return name == kNoVisibleCallerName || name == "(below main)" || name.starts_with("__libc_start_") ||
           name == "start_thread";
  };
  const auto last = std::find_if(path.rbegin() + 1, path.rend(), is_start_up);
  path.erase(path.begin(), last.base());
}

bool has_another_path(const std::vector<std::size_t>& path, const std::vector<DiffRow>& rows,
                      const std::vector<std::vector<Step>>& steps) {
  if (const std::optional<Change>& calls = rows[path.back()].calls; calls && std::max(calls->base, calls->next) == 1)
    return false;
  for (std::size_t from = 0; from < rows.size(); ++from) {
    for (const Step& step : steps[from]) {
      const auto place = std::find(path.begin() + 1, path.end(), step.to);
      if (place != path.end() && from != step.to && from != place[-1]) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Cause> find_causes(const Comparison& comparison, const DiffReport& report,
                               const Column<std::size_t, Groups::Id>& place) {
  double largest = 0;
  for (const DiffRow& row : report.rows) {
    if (row.self.is_real) largest = std::max(largest, std::abs(row.self.delta()));
    if (row.inclusive.is_real && !row.is_inclusive_estimated && row.presence == DiffRow::Presence::both) {
      largest =
          std::max(largest, std::min(std::abs(row.inclusive.delta()), std::abs(report.totals.front().change.delta())));
    }
  }
  const double least = std::max(kWorthNaming * largest, kNegligible * std::abs(report.totals.front().change.base));
  if (largest == 0 || largest < least) return {};
  const std::vector<std::vector<Step>> steps = changed_calls(comparison, report, place);
  std::vector<Cause> causes;
  for (const double sign : {1.0, -1.0}) {
    for (Cause& cause : Search(report.rows, steps, sign, least).run()) causes.push_back(std::move(cause));
  }
  std::stable_sort(causes.begin(), causes.end(),
                   [](const Cause& a, const Cause& b) { return std::abs(a.change) > std::abs(b.change); });
  causes.resize(std::min(causes.size(), kMostCauses));
  for (Cause& cause : causes) {
    drop_start_up(cause.path, report.rows);
    cause.has_other_paths = cause.has_other_paths && has_another_path(cause.path, report.rows, steps);
  }
  add_lines(causes, comparison, report);
  return causes;
}

}  // namespace profkit
