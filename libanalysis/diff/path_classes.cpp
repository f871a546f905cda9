#include "libanalysis/diff/path_classes.h"

#include "libanalysis/diff/pairing.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit {
namespace {

std::optional<std::string_view> last_parts(std::string_view path, int count) {
  std::size_t start = path.size();
  for (; count > 0 && start != std::string_view::npos && start > 0; --count) start = path.rfind('/', start - 1);
  return path.empty() ? std::nullopt : std::optional(start == std::string_view::npos ? path : path.substr(start + 1));
}

/// "libfoo-2.31.so.1" and "libfoo-1a2b3c4d5e6f7a8b.so" as "libfoo.so".
std::optional<std::string> without_version(std::string_view path) {
  static const Regex version(R"([-_.][0-9a-f]{8,}\b|[-_.]v?\d+(\.\d+)*\b|\d+(\.\d+)+)");
  std::string name(base_name(path));
  version.replace_all(name, "");
  return name.empty() ? std::nullopt : std::optional(name);
}

/// For each item without a partner, the other side's that has most of its functions, and at least half.
template <typename IsFree, typename IsOtherFree>
Column<Pairing::Index> most_alike(const std::vector<PathClasses::Item>& items, IsFree is_free,
                                  const std::vector<PathClasses::Item>& others, IsOtherFree is_other_free) {
  TextMap<Pairing::Index> owners;
  for (Pairing::Index other = 0; other < others.size(); ++other) {
    if (!is_other_free(other) || others[other].path.empty()) continue;
    for (const std::string_view name : others[other].functions) owners.try_emplace(name, other);
  }
  Column<Pairing::Index> best(items.size(), Pairing::kNone);
  for (Pairing::Index item = 0; item < items.size() && !owners.empty(); ++item) {
    if (!is_free(item) || items[item].path.empty()) continue;
    std::map<Pairing::Index, std::size_t> votes;
    for (const std::string_view name : items[item].functions) {
      if (const auto owner = owners.find(name); owner != owners.end()) ++votes[owner->second];
    }
    std::size_t most = 0;
    for (const auto& [other, count] : votes) {
      const bool is_enough = 2 * count >= std::min(items[item].functions.size(), others[other].functions.size());
      if (is_enough && count > most) std::tie(best[item], most) = std::pair(other, count);
    }
  }
  return best;
}

}  // namespace

Column<std::uint32_t> PathClasses::add_run(std::vector<Item> items) {
  Pairing pairing(classes_.size(), items.size());
  for (Pairing::Index item = 0; item < items.size(); ++item) {
    const auto seen = seen_.find(items[item].path);
    if (seen != seen_.end() && pairing.new_of(seen->second) == Pairing::kNone) pairing.pair(seen->second, item);
  }
  if (!is_exact_) {
    const auto path_of = [&](bool is_new, Pairing::Index index) { return (is_new ? items : classes_)[index].path; };
    for (const int parts : {5, 4, 3, 2, 1}) {
      pairing.pair_unique([&](bool is_new, Pairing::Index index) { return last_parts(path_of(is_new, index), parts); });
    }
    pairing.pair_unique([&](bool is_new, Pairing::Index index) { return without_version(path_of(is_new, index)); });
    const auto is_old_free = [&](Pairing::Index index) { return pairing.new_of(index) == Pairing::kNone; };
    const auto is_new_free = [&](Pairing::Index index) { return pairing.old_of(index) == Pairing::kNone; };
    const Column<Pairing::Index> old_of = most_alike(items, is_new_free, classes_, is_old_free);
    const Column<Pairing::Index> new_of = most_alike(classes_, is_old_free, items, is_new_free);
    for (Pairing::Index item = 0; item < items.size(); ++item) {
      if (old_of[item] != Pairing::kNone && new_of[old_of[item]] == item) pairing.pair(old_of[item], item);
    }
  }
  Column<std::uint32_t> ids;
  for (Pairing::Index item = 0; item < items.size(); ++item) {
    ids.push_back(pairing.old_of(item) != Pairing::kNone ? pairing.old_of(item)
                                                         : static_cast<std::uint32_t>(classes_.size()));
    seen_[items[item].path] = ids.back();
    classes_.resize(std::max<std::size_t>(classes_.size(), ids.back() + 1));
    classes_[ids.back()] = std::move(items[item]);
  }
  return ids;
}

}  // namespace profkit
