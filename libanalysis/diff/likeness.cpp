#include "libanalysis/diff/likeness.h"

#include <cmath>

#include "libanalysis/measure/line_groups.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

// Points say roughly how much rarer something is between strangers than between the two forms of one function.
constexpr double kSameCallers = 2;
constexpr double kSameCallees = 1.5;  // and as much against, if none is shared
constexpr double kSameScopedName = 4;
constexpr double kSameLastName = 2.5;
constexpr double kNameWithinName = 1;
constexpr double kSameFile = 0.5;
constexpr double kOtherFile = -1;
constexpr double kOtherObject = -1;
constexpr double kSameCallCount = 1.5;
constexpr double kBothCalledOnce = 0.25;
constexpr double kOtherCallCount = -1;
constexpr double kSameCost = 2;
constexpr double kSimilarCost = 0.5;
constexpr double kFarCost = -0.5;
constexpr double kSameLines = 1.5;
constexpr double kOtherLines = -2.5;
constexpr double kSameFirstLine = 1;

constexpr std::size_t kFewestTellingLines = 2;

template <typename Items>
std::size_t count_shared(const Items& a, const Items& b) {
  Items both;
  std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(both));
  return both.size();
}

template <typename Items>
double share_of_larger(const Items& a, const Items& b) {
  return a.empty() ? 0 : static_cast<double>(count_shared(a, b)) / static_cast<double>(std::max(a.size(), b.size()));
}

/// From -1 for no share to 1 for all.
double for_or_against(double share) { return 2 * share - 1; }

std::vector<std::uint32_t> from_first(std::vector<std::uint32_t> lines) {
  const std::uint32_t first = lines.front();
  for (std::uint32_t& line : lines) line -= first;
  return lines;
}

}  // namespace

Likeness::Likeness(const Builds& builds) : builds_(builds) {
  bool may_have_pieces = false;
  for (const bool is_new : {false, true}) {
    for (Index unit = 0; unit < builds.units[is_new ? 1 : 0].size(); ++unit) {
      if (!is_free(is_new, unit)) continue;
      Traits& own = traits_[is_new ? 1 : 0][unit];
      own.bare_name = bare_name(builds.unit(is_new, unit).name);
      own.last_name = own.bare_name.substr(own.bare_name.find_last_of(":./") + 1);
      may_have_pieces |= builds.graph(is_new).is_telling(builds.around(is_new, unit).spent());
    }
  }
  if (may_have_pieces || (!traits_[0].empty() && !traits_[1].empty()))
    for_each_index(traits_.size(), [&](std::size_t side) { read_lines(side == 1, may_have_pieces); });
}

bool Likeness::has_own_name(const Builds::Unit& unit) {
  return !unit.is_address() && !unit.name.starts_with('[') && !is_nameless(unit.name) && !unit.name.ends_with("@plt");
}

const Likeness::Traits& Likeness::traits(bool is_new, Index unit) const {
  static const Traits kNone;
  const auto found = traits_[is_new ? 1 : 0].find(unit);
  return found == traits_[is_new ? 1 : 0].end() ? kNone : found->second;
}

void Likeness::read_lines(bool is_new, bool of_all_dear_ones) {
  const std::size_t run = is_new ? builds_.runs.size() - 1 : 0;
  const Profile& profile = *builds_.runs[run].profile;
  const auto unit_of = [&](FunctionId id) { return static_cast<Index>(builds_.groups[run].of[id]); };
  const SideGraph& graph = builds_.graph(is_new);
  FunctionSet wanted = profile.used_functions();
  for (const FunctionId id : wanted.ids())
    wanted[id] = wanted[id] && (is_free(is_new, unit_of(id)) ||
                                (of_all_dear_ones && graph.is_telling(graph.groups[unit_of(id)].self)));

  absl::flat_hash_map<Index, Traits>& all = traits_[is_new ? 1 : 0];
  const LineGroups lines(profile, wanted);
  const GroupCosts costs = lines.costs(builds_.runs[run].metric);
  for (const Groups::Id id : costs.ids()) {
    const auto [function, file, number] = lines[id];
    if (number == 0 || !costs[id].is_present) continue;
    Traits& own = all[unit_of(function)];
    if (file == profile.symbols.functions()[function].file) own.lines.push_back(number);
    if (!graph.is_sampled() && costs[id].self != 0) own.line_costs.push_back(costs[id].self);
  }
  for (auto& [unit, own] : all) {
    sort_unique(own.lines);
    std::sort(own.line_costs.begin(), own.line_costs.end());
  }
}

/// A neighbour without a partner may have been renamed as well. So it counts if its last name is shared, but never
/// against.
Likeness::Overlap Likeness::overlap(const std::vector<SideGraph::Call>& before,
                                    const std::vector<SideGraph::Call>& after) const {
  const auto free_names = [&](bool is_new, const std::vector<SideGraph::Call>& calls) {
    std::vector<std::string_view> names;
    for (const SideGraph::Call& call : calls) {
      if (is_free(is_new, call.other)) names.push_back(last_name(is_new, call.other));
    }
    sort_unique(names);
    return names;
  };
  const std::vector<Index> old_known = builds_.known(false, before);
  const std::vector<Index> new_known = builds_.known(true, after);
  const std::size_t shared = count_shared(old_known, new_known);
  return {shared + count_shared(free_names(false, before), free_names(true, after)),
          old_known.size() + new_known.size() - 2 * shared};
}

double Likeness::points(Index old_unit, Index new_unit) const {
  const SideGraph::Group& before = builds_.around(false, old_unit);
  const SideGraph::Group& after = builds_.around(true, new_unit);
  const bool are_roots = before.callers.empty() && after.callers.empty();
  const Overlap callers = overlap(before.callers, after.callers);
  const Overlap callees = overlap(before.callees, after.callees);
  // In a flat profile all are roots, so that says nothing.
  if (callers.shared == 0 && !are_roots) return 0;
  double sum = are_roots ? 0 : kSameCallers * callers.share();
  // Strangers too share a small helper, such as an inlined size().
  constexpr double kMostlyOwn = 0.9;
  const bool is_trifle = callees.shared + callees.different == 1 && before.self >= kMostlyOwn * before.spent() &&
                         after.self >= kMostlyOwn * after.spent();
  if (callees.shared + callees.different > 0 && !is_trifle) sum += kSameCallees * for_or_against(callees.share());
  sum += points_for_name_and_place(old_unit, new_unit);
  sum += points_for_figures(old_unit, new_unit);
  return sum + points_for_lines(old_unit, new_unit);
}

double Likeness::points_for_name_and_place(Index old_unit, Index new_unit) const {
  constexpr std::size_t kShortestTellingName = 4;
  const Traits& before = traits(false, old_unit);
  const Traits& after = traits(true, new_unit);
  const bool is_same_object = builds_.unit(false, old_unit).object == builds_.unit(true, new_unit).object;
  const bool is_same_file = is_same_object && builds_.unit(false, old_unit).file == builds_.unit(true, new_unit).file;
  double sum = is_same_file ? kSameFile : 0;
  if (before.bare_name == after.bare_name) return sum + kSameScopedName;
  if (before.last_name == after.last_name) return sum + kSameLastName;

  if (!is_same_file) sum += kOtherFile;
  if (!is_same_object) sum += kOtherObject;
  const bool is_within = contains(before.last_name, after.last_name) || contains(after.last_name, before.last_name);
  const bool is_telling = std::min(before.last_name.size(), after.last_name.size()) >= kShortestTellingName;
  return sum + (is_within && is_telling ? kNameWithinName : 0);
}

double Likeness::points_for_figures(Index old_unit, Index new_unit) const {
  constexpr double kSame = 0.99, kSimilar = 0.9, kFar = 1.0 / 3;
  const SideGraph::Group& before = builds_.around(false, old_unit);
  const SideGraph::Group& after = builds_.around(true, new_unit);
  double sum = 0;
  if (before.calls > 0 && after.calls > 0) {
    const bool is_same_count = agreement(before.calls, after.calls) >= kSame;
    sum += !is_same_count ? kOtherCallCount : (std::llround(before.calls) > 1 ? kSameCallCount : kBothCalledOnce);
  }

  double costs = agreement(before.spent(), after.spent());
  const double per_sample = std::max(builds_.graph(false).per_sample, builds_.graph(true).per_sample);
  if (per_sample > 0) {
    // With so few samples, either may be missing on the other side by chance.
    if (!builds_.graph(false).is_telling(before.spent()) || !builds_.graph(true).is_telling(after.spent()))
      return sum - kSameCallers;
    const double noise = 2 * std::sqrt(per_sample * (before.spent() + after.spent()));
    if (std::abs(after.spent() - before.spent()) <= noise) costs = 1;
  } else if (before.self != 0) {
    costs = std::max(costs, agreement(before.self, after.self));
  }
  if (costs >= kSame) return sum + kSameCost;
  if (costs >= kSimilar) return sum + kSimilarCost;
  return sum + (costs < kFar ? kFarCost : 0);
}

double Likeness::points_for_lines(Index old_unit, Index new_unit) const {
  const Traits& before = traits(false, old_unit);
  const Traits& after = traits(true, new_unit);
  if (before.lines.empty() || after.lines.empty()) return 0;
  const bool is_same_file = builds_.unit(false, old_unit).file == builds_.unit(true, new_unit).file;
  const double place = is_same_file && before.lines.front() == after.lines.front() ? kSameFirstLine : 0;
  // Samples miss lines at random.
  if (builds_.graph(false).is_sampled() || builds_.graph(true).is_sampled()) return place;
  if (std::min(before.lines.size(), after.lines.size()) < kFewestTellingLines) return place;

  // A replacement often starts on the same line too, so that counts only as far as the layout is the same.
  // Any two short functions have lines that follow each other, so the layout alone gives only half.
  const double layout = share_of_larger(from_first(before.lines), from_first(after.lines));
  const double costs = share_of_larger(before.line_costs, after.line_costs);
  const double verdict = for_or_against(std::max(costs, (layout + costs) / 2));
  return place * layout * layout + std::abs(verdict) * (verdict > 0 ? kSameLines : kOtherLines);
}

std::optional<double> Likeness::share_of_lines_in(bool is_new, Index piece, Index whole) const {
  const std::vector<Cost>& own = traits(is_new, piece).line_costs;
  const std::vector<Cost>& others = traits(!is_new, whole).line_costs;
  if (std::min(own.size(), others.size()) < kFewestTellingLines) return std::nullopt;
  return static_cast<double>(count_shared(own, others)) / static_cast<double>(own.size());
}

}  // namespace profkit
