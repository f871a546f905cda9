#include "libanalysis/diff/changed_lines.h"

#include "libanalysis/diff/line_alignment.h"
#include "libanalysis/measure/line_groups.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

using Index = SideGraph::Index;
/// By the file's base name first, so that both sides have the same order whatever their folders.
using LineKey = std::tuple<std::string_view, std::string_view, std::uint32_t>;
using FunctionLines = std::map<LineKey, SideLine>;

template <typename Visit>
void for_each_call_site(const Profile& profile, const FunctionSet& callers, Visit visit) {
  if (const Graph* const graph = profile.graph()) {
    for (const Arc& arc : graph->arcs) {
      const FunctionId caller = graph->nodes[arc.caller].function;
      if (callers[caller]) visit(line_at(profile.symbols, caller, arc.site), graph->nodes[arc.callee].function);
    }
    return;
  }
  const StackTable& table = profile.stacks()->table;
  for (const auto& [parent, frame] : std::span(table.begin() + 1, table.end())) {
    if (parent == StackId::none) continue;
    const Frame& caller = profile.symbols.frames[table[parent].frame];
    if (callers[caller.function])
      visit(line_at(profile.symbols, caller.function, caller.position), profile.symbols.frames[frame].function);
  }
}

/// Adds to each of the rows that `lines` has.
void add_run(const Run& run, const Groups& groups, double weight, std::map<Index, FunctionLines>& lines) {
  const Profile& profile = *run.profile;
  const auto row_for = [&](FunctionId id) { return static_cast<Index>(groups.of[id]); };
  FunctionSet wanted = profile.used_functions();
  for (const FunctionId id : wanted.ids()) wanted[id] = wanted[id] && lines.contains(row_for(id));
  const auto key_of = [&](const FunctionLine& line) {
    const std::string_view file = profile.symbols.files[line.file];
    return LineKey(base_name(file), file, line.number);
  };
  const LineGroups own(profile, wanted);
  const GroupCosts costs = own.costs(run.metric);
  for (const Groups::Id id : costs.ids()) {
    if (costs[id].self == 0 && costs[id].inclusive == 0) continue;
    SideLine& line = lines[row_for(own[id].function)][key_of(own[id])];
    line.place = {profile.symbols.files[own[id].file], own[id].number};
    line.self += weight * static_cast<double>(costs[id].self);
    line.inclusive += weight * static_cast<double>(costs[id].inclusive);
    line.is_estimated |= costs[id].is_inclusive_estimated;
  }
  for_each_call_site(profile, wanted, [&](const FunctionLine& site, FunctionId callee) {
    FunctionLines& known = lines[row_for(site.function)];
    const auto line = known.find(key_of(site));
    if (line != known.end()) line->second.callees.insert(row_for(callee));
  });
}

/// A part's lines take the place of the call to it.
std::vector<SideLine> with_parts(Index host, const std::map<Index, FunctionLines>& lines,
                                 const std::vector<Part>& parts) {
  FunctionLines all = lines.at(host);
  for (const Part& part : parts) {
    for (const auto& [key, own] : lines.at(part.function)) {
      SideLine& line = all[key];
      line.place = own.place;
      line.self += part.share * own.self;
      line.inclusive += part.share * own.inclusive;
      line.is_estimated |= own.is_estimated || part.share < 1;
      line.callees.insert(own.callees.begin(), own.callees.end());
    }
  }
  std::vector<SideLine> result;
  for (auto& [key, line] : all) {
    const bool has_called = !line.callees.empty();
    for (const Part& part : parts) line.callees.erase(part.function);
    if (has_called && line.callees.empty()) line.inclusive = line.self;
    result.push_back(std::move(line));
  }
  return result;
}

std::map<Index, std::vector<SideLine>> lines_on_side(std::span<const Run> runs, const Matching& matching,
                                                     std::span<const Part> parts, std::span<const Index> rows,
                                                     bool is_new) {
  std::map<Index, FunctionLines> lines;
  std::map<Index, std::vector<Part>> parts_of;
  for (const Index row : rows) {
    lines[row];
    parts_of[row];
  }
  for (const Part& part : parts) {
    if (part.is_new != is_new || !parts_of.contains(part.host)) continue;
    parts_of[part.host].push_back(part);
    lines[part.function];
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (runs[run].is_new == is_new) add_run(runs[run], matching.groups[run], weight_of(runs[run], runs), lines);
  }
  std::map<Index, std::vector<SideLine>> result;
  for (const auto& [row, own_parts] : parts_of) result[row] = with_parts(row, lines, own_parts);
  return result;
}

ChangedLine line_between(const SideLine* before, const SideLine* after) {
  ChangedLine line;
  for (const SideLine* own : {before, after}) {
    if (own == nullptr) continue;
    const auto side = own == after ? &Change::next : &Change::base;
    (own == after ? line.next : line.base) = own->place;
    line.self.*side = own->self;
    line.inclusive.*side = own->inclusive;
    line.is_estimated |= own->is_estimated;
    line.callees.insert(line.callees.end(), own->callees.begin(), own->callees.end());
  }
  sort_unique(line.callees);
  return line;
}

/// A line that vanished comes before the line that followed it.
std::vector<ChangedLine> interleave(const std::vector<SideLine>& before, const std::vector<SideLine>& after) {
  const Pairing pairing = align_lines(before, after);
  std::vector<bool> is_listed(before.size());
  std::vector<ChangedLine> lines;
  const auto add_vanished = [&](std::size_t first) {
    for (std::size_t old = first; old < before.size() && pairing.new_of(old) == Pairing::kNone && !is_listed[old];
         ++old) {
      is_listed[old] = true;
      lines.push_back(line_between(&before[old], nullptr));
    }
  };
  add_vanished(0);
  for (std::size_t index = 0; index < after.size(); ++index) {
    const Pairing::Index old = pairing.old_of(index);
    lines.push_back(line_between(old == Pairing::kNone ? nullptr : &before[old], &after[index]));
    if (old != Pairing::kNone) add_vanished(old + 1UL);
  }
  return lines;
}

}  // namespace

std::vector<std::vector<ChangedLine>> changed_lines(std::span<const Run> runs, const Matching& matching,
                                                    std::span<const Part> parts, std::span<const Index> rows) {
  if (rows.empty()) return {};
  std::array<std::map<Index, std::vector<SideLine>>, 2> sides;
  for_each_index(sides.size(),
                 [&](std::size_t side) { sides[side] = lines_on_side(runs, matching, parts, rows, side == 1); });
  std::map<Index, std::vector<ChangedLine>> aligned;
  for (const auto& [row, before] : sides[0]) aligned[row] = interleave(before, sides[1][row]);
  std::vector<std::vector<ChangedLine>> result;
  for (const Index row : rows) result.push_back(aligned[row]);
  return result;
}

}  // namespace profkit
