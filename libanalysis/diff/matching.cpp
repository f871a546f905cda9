#include "libanalysis/diff/matching.h"

#include <array>

#include "libanalysis/diff/closures.h"
#include "libanalysis/diff/path_classes.h"
#include "libanalysis/diff/refactorings.h"
#include "libanalysis/names/names.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

using Index = Pairing::Index;

/// Every run's objects or files, in classes.
class Paths {
 public:
  Paths(std::span<const Run> runs, const std::vector<FunctionSet>& used, GroupBy field, bool is_exact)
      : classes_(is_exact) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Symbols& symbols = runs[run].profile->symbols;
      const Groups own = make_groups(symbols, field);
      Column<Index, Groups::Id> item_of(own.count, Pairing::kNone);
      std::vector<PathClasses::Item> items;
      bool has_paths = false;
      for (const FunctionId id : used[run].ids()) {
        if (!used[run][id]) continue;
        // Folded stacks that name no other object still mark the kernel.
        has_paths |= row_of(own.of[id]) != 0 && symbols.details(id).kind != FunctionKind::kernel;
        Index& item = item_of[own.of[id]];
        if (item == Pairing::kNone) {
          item = static_cast<Index>(items.size());
          items.push_back({field == GroupBy::object ? symbols.object(id) : symbols.file(id)});
        }
        if (field == GroupBy::object && !symbols.details(id).nameless)
          items[item].functions.push_back(symbols.name(id));
      }
      is_everywhere_ &= has_paths;
      const Column<std::uint32_t> class_of = classes_.add_run(std::move(items));
      Groups& result = groups_.emplace_back();
      for (const FunctionId id : used[run].ids())
        result.of.push_back(static_cast<Groups::Id>(used[run][id] ? class_of[item_of[own.of[id]]] : 0));
    }
    for (Groups& result : groups_) result.count = std::max<std::size_t>(classes_.size(), 1);
  }

  /// A format without such paths cannot tell them apart, so then no run may.
  std::uint32_t key_of(std::size_t run, FunctionId function) const {
    return is_everywhere_ ? static_cast<std::uint32_t>(groups_[run].of[function]) : 0;
  }

  bool is_everywhere() const { return is_everywhere_; }

  Matching as_rows(GroupBy field) && {
    Matching matching{.groups = std::move(groups_)};
    matching.rows.resize(matching.groups.front().count);
    for (std::uint32_t id = 0; id < classes_.size(); ++id) {
      Matching::Row& row = matching.rows[id];
      row.name = or_unknown(classes_.path(id));
      (field == GroupBy::object ? row.object : row.file) = classes_.path(id);
    }
    return matching;
  }

 private:
  PathClasses classes_;
  std::vector<Groups> groups_;
  bool is_everywhere_ = true;
};

/// The name by which a function is matched. A side without objects may have lost them in a format that also changes
/// names, so then all are spelled as that would.
std::string plain_name(FunctionView function, const Paths& objects) {
  if (objects.is_everywhere()) return without_clone_marks(function.name);
  if (const std::size_t in = function.name.find(" in ");
      in != std::string_view::npos && is_nameless(function.name.substr(0, in)))
    function = {function.name.substr(0, in), function.name.substr(in + std::string_view(" in ").size())};
  if (function.name.starts_with("0x")) return readable_name({function.name});
  return without_clone_marks(name_without_object(function));
}

class FunctionMatcher {
 public:
  FunctionMatcher(std::span<const Run> runs, const std::vector<FunctionSet>& used, bool is_exact)
      : runs_(runs), used_(used), builds_{runs, std::vector<Groups>(runs.size())} {
    std::array<std::unique_ptr<Paths>, 2> paths;
    for_each_index(2, [&](std::size_t kind) {
      paths[kind] = std::make_unique<Paths>(runs, used, kind == 0 ? GroupBy::object : GroupBy::file, is_exact);
    });
    for_each_index(2, [&](std::size_t side) { collect(side == 1, *paths[0], *paths[1], is_exact); });
    pairing_ = Pairing(builds_.units[0].size(), builds_.units[1].size());
    builds_.graphs = side_graphs(runs, builds_.groups);
    if (is_exact) {
      pairing_.pair_unique([&](bool is_new, Index index) {
        const Builds::Unit& own = unit(is_new, index);
        return std::optional(std::tuple(own.object, own.file, std::string_view(own.name)));
      });
      return;
    }
    pair_plain_names();
    // A function's file can change with what is inlined at its start, or be unknown on one side.
    for (const bool by_file : {true, false}) pair_families(by_file);
    pair_nameless(builds_);
    pieces_ = pair_refactored(builds_);
  }

  Matching result() && {
    Matching matching{.rows = std::vector<Matching::Row>(std::max<std::size_t>(builds_.units[0].size(), 1))};
    std::array<Column<Index>, 2> rows;
    for (Index index = 0; index < builds_.units[0].size(); ++index) rows[0].push_back(index);
    for (Index index = 0; index < builds_.units[1].size(); ++index) {
      const Index partner = pairing_.old_of(index);
      rows[1].push_back(partner != Pairing::kNone ? partner : static_cast<Index>(matching.rows.size()));
      if (partner == Pairing::kNone) matching.rows.emplace_back();
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) name_rows(run, rows[runs_[run].is_new ? 1 : 0], matching);
    for (const auto& [is_new, piece, whole] : pieces_) {
      Column<Index>& own = rows[is_new ? 1 : 0];
      Matching::History& history = matching.histories[own[whole]];
      (is_new ? history.new_pieces : history.old_pieces).push_back(matching.rows[own[piece]].name);
      own[piece] = own[whole];
    }
    matching.groups = std::move(builds_.groups);
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      Groups& groups = matching.groups[run];
      groups.count = matching.rows.size();
      for (const FunctionId id : used_[run].ids()) {
        if (used_[run][id])
          groups.of[id] = static_cast<Groups::Id>(rows[runs_[run].is_new ? 1 : 0][row_of(groups.of[id])]);
      }
    }
    matching.graphs =
        pieces_.empty() ? renumbered_graphs(rows, matching.rows.size()) : side_graphs(runs_, matching.groups);
    return matching;
  }

 private:
  SideGraphs renumbered_graphs(const std::array<Column<Index>, 2>& rows, std::size_t count) {
    for_each_index(2, [&](std::size_t side) { builds_.graphs[side].renumber(rows[side], count); });
    return std::move(builds_.graphs);
  }

  const Builds::Unit& unit(bool is_new, Index index) const { return builds_.unit(is_new, index); }

  /// The base's runs come first, so a row still has its old name when the new side reaches it.
  void name_rows(std::size_t run, const Column<Index>& rows, Matching& matching) const {
    const Symbols& symbols = runs_[run].profile->symbols;
    for (const FunctionId id : used_[run].ids()) {
      if (!used_[run][id]) continue;
      const auto index = static_cast<Index>(builds_.groups[run].of[id]);
      const Builds::Unit& own = unit(runs_[run].is_new, index);
      Matching::Row& row = matching.rows[rows[index]];
      const bool has_partner = runs_[run].is_new && pairing_.old_of(index) != Pairing::kNone;
      if (has_partner && was_refactored(unit(false, pairing_.old_of(index)), own, row.file, symbols.file(id)))
        matching.histories.try_emplace(rows[index], Matching::History{row});
      row.name = own.spelling.empty() ? own.name : own.spelling;
      row.object_class = own.object;
      if (!symbols.object(id).empty()) row.object = symbols.object(id);
      if (!symbols.file(id).empty()) row.file = symbols.file(id);
    }
  }

  /// By a person. What compilers and linkers change is no news.
  static bool was_refactored(const Builds::Unit& before, const Builds::Unit& after, std::string_view old_file,
                             std::string_view new_file) {
    if (before.is_address() || after.is_address()) return false;
    const bool are_files_known = !old_file.empty() && !new_file.empty();
    if (before.object != after.object || (are_files_known && before.file != after.file)) return true;
    return before.name != after.name && without_lambda_numbers(before.name) != without_lambda_numbers(after.name);
  }

  void collect(bool is_new, const Paths& objects, const Paths& files, bool is_exact) {
    const bool all_have_stacks =
        std::all_of(runs_.begin(), runs_.end(), [](const Run& run) { return run.profile->stacks() != nullptr; });
    std::vector<Builds::Unit>& units = builds_.units[is_new ? 1 : 0];
    std::size_t most_units = 0;
    for (std::size_t run = 0; run < runs_.size(); ++run)
      most_units += runs_[run].is_new == is_new ? used_[run].size() : 0;
    units.reserve(most_units);  // so that the keys below stay valid
    absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, std::string_view>, Index> numbers(most_units /
                                                                                                   runs_.size());
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (runs_[run].is_new != is_new) continue;
      Groups& groups = builds_.groups[run];
      groups.of.resize(used_[run].size());
      std::map<FunctionId, std::string> closures;
      if (!is_exact && all_have_stacks) closures = closure_names(*runs_[run].profile, runs_[run].metric);
      for (const FunctionId id : used_[run].ids()) {
        if (!used_[run][id]) continue;
        const std::string_view name = runs_[run].profile->symbols.name(id);
        Builds::Unit& own = units.emplace_back(Builds::Unit{
            objects.key_of(run, id), files.key_of(run, id),
            is_exact ? std::string(name) : plain_name(runs_[run].profile->symbols.view(id), objects), name});
        if (closures.contains(id)) own = {own.object, own.file, closures[id]};
        const auto [entry, is_first] = numbers.try_emplace({own.object, own.file, own.name}, units.size() - 1);
        if (!is_first) units.pop_back();
        if (units[entry->second].spelling != name) units[entry->second].spelling = {};
        groups.of[id] = static_cast<Groups::Id>(entry->second);
      }
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (runs_[run].is_new == is_new) builds_.groups[run].count = std::max<std::size_t>(units.size(), 1);
    }
  }

  /// Most functions, and the quickest.
  void pair_plain_names() {
    pairing_.pair_unique([&](bool is_new, Index index) {
      const Builds::Unit& own = unit(is_new, index);
      const bool is_plain = !own.is_address() && std::none_of(own.name.begin(), own.name.end(), is_digit);
      return is_plain ? std::optional(std::tuple(own.object, own.file, std::string_view(own.name))) : std::nullopt;
    });
  }

  /// A family is the functions whose names differ only in the numbers of lambdas. Mostly that is one function.
  void pair_families(bool by_file) {
    const auto key_of = [&](bool is_new, Index index) {
      const Builds::Unit& own = unit(is_new, index);
      return own.is_address()
                 ? std::nullopt
                 : std::optional(std::tuple(own.object, by_file ? own.file : 0, without_lambda_numbers(own.name)));
    };
    pairing_.for_each_shared_key(key_of, [&](std::vector<Index>& old_units, std::vector<Index>& new_units) {
      if (old_units.size() == 1 && new_units.size() == 1) return pairing_.pair(old_units.front(), new_units.front());
      if (!by_file) return;
      for (const bool is_new : {false, true}) {
        const auto order = [&](Index index) {
          return std::pair(unit(is_new, index).name.size(), std::string_view(unit(is_new, index).name));
        };
        std::vector<Index>& units = is_new ? new_units : old_units;
        std::sort(units.begin(), units.end(), [&](Index a, Index b) { return order(a) < order(b); });
      }
      align(old_units, new_units);
    });
  }

  double inclusive_cost(bool is_new, Index index) const { return std::abs(builds_.around(is_new, index).spent()); }

  /// Renumbering keeps the order. Of the pairings that do, this takes the one that leaves the least change to explain.
  void align(const std::vector<Index>& old_units, const std::vector<Index>& new_units) {
    constexpr std::size_t kMostPairs = 1'000'000;
    const auto is_same = [&](Index a, Index b) { return unit(false, a).name == unit(true, b).name; };
    const std::size_t width = new_units.size() + 1;
    if (std::equal(old_units.begin(), old_units.end(), new_units.begin(), new_units.end(), is_same) ||
        old_units.size() * width > kMostPairs) {
      for (std::size_t i = 0; i < std::min(old_units.size(), new_units.size()); ++i)
        pairing_.pair(old_units[i], new_units[i]);
      return;
    }
    const auto gain = [&](std::size_t i, std::size_t j) {
      const double explained = std::min(inclusive_cost(false, old_units[i]), inclusive_cost(true, new_units[j])) + 1;
      const double other = std::max(inclusive_cost(false, old_units[i]), inclusive_cost(true, new_units[j])) + 1;
      return explained * (1 + explained / other) * (is_same(old_units[i], new_units[j]) ? 1.01 : 1);
    };
    std::vector<double> best((old_units.size() + 1) * width);  // from each pair of places to the end
    for (std::size_t i = old_units.size(); i-- > 0;) {
      for (std::size_t j = new_units.size(); j-- > 0;) {
        best[i * width + j] =
            std::max({best[(i + 1) * width + j], best[i * width + j + 1], best[(i + 1) * width + j + 1] + gain(i, j)});
      }
    }
    for (std::size_t i = 0, j = 0; i < old_units.size() && j < new_units.size();) {
      if (best[i * width + j] == best[(i + 1) * width + j + 1] + gain(i, j)) {
        pairing_.pair(old_units[i++], new_units[j++]);
      } else {
        ++(best[i * width + j] == best[(i + 1) * width + j] ? i : j);
      }
    }
  }

  std::span<const Run> runs_;
  const std::vector<FunctionSet>& used_;
  Builds builds_;
  Pairing& pairing_ = builds_.pairing;
  std::vector<Piece> pieces_;
};

}  // namespace

Matching match_runs(std::span<const Run> runs, GroupBy by, bool is_exact) {
  std::vector<FunctionSet> used(runs.size());
  for_each_index(runs.size(), [&](std::size_t run) { used[run] = runs[run].profile->used_functions(); });
  if (!groups_functions(by)) throw Error("profiles are compared by function, object or file");
  if (by == GroupBy::function) return FunctionMatcher(runs, used, is_exact).result();
  return Paths(runs, used, by, is_exact).as_rows(by);
}

}  // namespace profkit
