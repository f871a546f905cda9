#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <vector>

#include "libanalysis/support/column.h"

namespace profkit {

/// Pairs old items with new ones, one to one, by ever looser keys.
class Pairing {
 public:
  using Index = std::uint32_t;
  static constexpr Index kNone = ~0U;

  Pairing(std::size_t old_count, std::size_t new_count) : new_of_(old_count, kNone), old_of_(new_count, kNone) {}

  Index new_of(std::size_t old_item) const { return new_of_[old_item]; }
  Index old_of(std::size_t new_item) const { return old_of_[new_item]; }
  void pair(Index old_item, Index new_item) {
    new_of_[old_item] = new_item;
    old_of_[new_item] = old_item;
  }

  /// Calls `visit(old items, new items)` for each key that items without a partner have on both sides.
  /// `key_of(is_new, index)` gives an optional key.
  template <typename KeyOf, typename Visit>
  void for_each_shared_key(KeyOf key_of, Visit visit) {
    using Key = typename decltype(key_of(false, Index{}))::value_type;
    absl::flat_hash_map<Key, std::size_t> numbers;
    // The items of each key are linked, since nearly every list would have one.
    struct Ends {
      Index first_old, last_old, first_new = kNone, last_new = kNone;
    };
    Column<Ends> groups;
    Column<Index> next_old(new_of_.size(), kNone), next_new(old_of_.size(), kNone);
    for (Index item = 0; item < new_of_.size(); ++item) {
      const auto key = new_of_[item] == kNone ? key_of(false, item) : std::nullopt;
      if (!key) continue;
      const auto [entry, is_first] = numbers.try_emplace(*key, groups.size());
      if (is_first) groups.push_back({item, item});
      if (!is_first) next_old[std::exchange(groups[entry->second].last_old, item)] = item;
    }
    for (Index item = 0; item < old_of_.size() && !groups.empty(); ++item) {
      const auto key = old_of_[item] == kNone ? key_of(true, item) : std::nullopt;
      const auto entry = key ? numbers.find(*key) : numbers.end();
      if (entry == numbers.end()) continue;
      Ends& group = groups[entry->second];
      const Index previous = std::exchange(group.last_new, item);
      (previous == kNone ? group.first_new : next_new[previous]) = item;
    }
    std::vector<Index> old_items, new_items;
    for (const Ends& group : groups) {
      if (group.first_new == kNone) continue;
      old_items.clear();
      new_items.clear();
      for (Index item = group.first_old; item != kNone; item = next_old[item]) old_items.push_back(item);
      for (Index item = group.first_new; item != kNone; item = next_new[item]) new_items.push_back(item);
      visit(old_items, new_items);
    }
  }

  /// Pairs the items that are alone with their key on each side. Returns whether there were any.
  template <typename KeyOf>
  bool pair_unique(KeyOf key_of) {
    bool found = false;
    for_each_shared_key(key_of, [&](const std::vector<Index>& old_items, const std::vector<Index>& new_items) {
      if (old_items.size() > 1 || new_items.size() > 1) return;
      pair(old_items.front(), new_items.front());
      found = true;
    });
    return found;
  }

 private:
  Column<Index> new_of_, old_of_;
};

}  // namespace profkit
