#include "libanalysis/diff/rows.h"

#include <cmath>
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

/// The figures of one run, with those of parts moved to their hosts.
class JoinedRun {
 public:
  JoinedRun() = default;
  JoinedRun(const Run& run, const Groups& groups, std::span<const Part> parts)
      : scale_(run.scale),
        measured_(*run.profile, run.metric, &groups, run.scale),
        kept_(groups.count, 1),
        gained_(groups.count, Observation{}),
        has_inlined_code_(groups.count) {
    for (const Part& part : parts) {
      if (part.is_new != run.is_new) continue;
      const auto function = static_cast<Groups::Id>(part.function);
      const Observation self = measured_.of(function, &GroupCost::self);
      kept_[function] -= part.share;
      gained_[static_cast<Groups::Id>(part.host)].cost += part.share * self.cost;
      gained_[static_cast<Groups::Id>(part.host)].variance += part.share * self.variance;
    }
    constexpr double kRounding = 1e-6;
    for (double& share : kept_) share = share < kRounding ? 0 : share;
    if (const Graph* const graph = run.profile->graph()) {
      for (const Node& node : graph->nodes) has_inlined_code_[groups.of[node.function]] |= node.is_inlined();
    }
  }

  const GroupCost& recorded(Groups::Id id) const { return measured_.costs()[id]; }
  bool has(Groups::Id id) const { return recorded(id).is_present && (kept_[id] > 0 || gained_[id].cost != 0); }
  /// Inlined code runs without a call, so then the count says nothing about how often it ran.
  bool counts_all_calls(Groups::Id id) const { return !has_inlined_code_[id] && (kept_[id] == 1 || !has(id)); }
  bool is_only_inlined(Groups::Id id) const { return has_inlined_code_[id] && !recorded(id).has_calls; }

  Observation self(Groups::Id id) const {
    const Observation own = kept(id, &GroupCost::self);
    if (gained_[id].cost == 0) return own;
    return {without_dust(own.cost + gained_[id].cost), own.variance + gained_[id].variance};
  }
  Observation inclusive(Groups::Id id) const { return kept(id, &GroupCost::inclusive); }
  Observation calls(Groups::Id id) const { return {kept_[id] * scale_ * static_cast<double>(recorded(id).calls)}; }

 private:
  Observation kept(Groups::Id id, Cost GroupCost::*figure) const {
    const Observation all = measured_.of(id, figure);
    return kept_[id] == 1 ? all : Observation{without_dust(kept_[id] * all.cost), kept_[id] * all.variance};
  }
  /// Shares leave rounding errors, which must not count as a change.
  static double without_dust(double cost) {
    constexpr double kSteps = 256;
    return std::round(cost * kSteps) / kSteps;
  }

  double scale_ = 1;
  Measurement measured_;
  Column<double, Groups::Id> kept_;
  Column<Observation, Groups::Id> gained_;
  Column<bool, Groups::Id> has_inlined_code_;
};

std::optional<DiffRow> figures_of(Groups::Id id, std::span<const Run> runs, std::span<const JoinedRun> joined) {
  DiffRow row;
  std::array<bool, 2> is_there{};
  bool has_calls = true;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    is_there[runs[run].is_new ? 1 : 0] |= joined[run].has(id);
    row.is_self_estimated |= joined[run].recorded(id).is_self_estimated;
    row.is_inclusive_estimated |= joined[run].recorded(id).is_inclusive_estimated;
    has_calls &= runs[run].profile->has_call_counts() && joined[run].counts_all_calls(id);
  }
  if (!is_there[0] && !is_there[1]) return std::nullopt;
  const auto change_of = [&](Observation (JoinedRun::*figure)(Groups::Id) const) {
    const Sides sides(runs, [&](std::size_t run) { return (joined[run].*figure)(id); });
    return compare(sides.base, sides.next);
  };
  row.self = change_of(&JoinedRun::self);
  row.inclusive = change_of(&JoinedRun::inclusive);
  if (has_calls) row.calls = change_of(&JoinedRun::calls);
  if (is_there[0] != is_there[1]) {
    row.presence = is_there[1] ? DiffRow::Presence::added : DiffRow::Presence::vanished;
  } else if (joined.front().is_only_inlined(id) != joined.back().is_only_inlined(id)) {
    const bool is_inlined_now = joined.back().is_only_inlined(id);
    const bool was_counted = (is_inlined_now ? joined.front() : joined.back()).recorded(id).has_calls;
    if (was_counted) row.inlining = is_inlined_now ? DiffRow::Inlining::begun : DiffRow::Inlining::ended;
  }
  return row;
}

}  // namespace

std::vector<std::optional<DiffRow>> changed_rows(std::span<const Run> runs, const Matching& matching,
                                                 std::span<const Part> parts) {
  std::vector<JoinedRun> joined(runs.size());
  for_each_index(runs.size(),
                 [&](std::size_t run) { joined[run] = JoinedRun(runs[run], matching.groups[run], parts); });
  std::vector<std::optional<DiffRow>> rows(matching.rows.size());
  const auto fill = [&](std::size_t id) {
    std::optional<DiffRow>& row = rows[id] = figures_of(static_cast<Groups::Id>(id), runs, joined);
    if (!row) return;
    row->id = static_cast<SideGraph::Index>(id);
    const Matching::Row& names = matching.rows[id];
    std::tie(row->name, row->object, row->file) = std::tie(names.name, names.object, names.file);
    if (const auto history = matching.histories.find(id); history != matching.histories.end())
      row->history = history->second;
    // Each piece is called as often as the whole was.
    if (!row->history.old_pieces.empty() || !row->history.new_pieces.empty()) row->calls.reset();
    if (row->calls) row->reason = reason_for(row->self, *row->calls);
  };
  constexpr std::size_t kRowsAtOnce = 4096;
  for_each_index(rows.size() / kRowsAtOnce + 1, [&](std::size_t block) {
    for (std::size_t id = block * kRowsAtOnce; id < std::min((block + 1) * kRowsAtOnce, rows.size()); ++id) fill(id);
  });
  for (const Part& part : parts) {
    for (const SideGraph::Index id : {part.host, part.function}) {
      if (std::optional<DiffRow>& row = rows[id]) row->is_self_estimated |= part.is_estimated;
    }
    std::optional<DiffRow>& host = rows[part.host];
    if (!host) continue;
    const GroupCost& own =
        (part.is_new ? joined.back() : joined.front()).recorded(static_cast<Groups::Id>(part.function));
    host->is_self_estimated |= own.is_self_estimated;
    std::vector<std::string>& names = part.is_new ? host->outlined : host->inlined;
    const std::string& name = matching.rows[part.function].name;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  return rows;
}

}  // namespace profkit
