#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "libanalysis/support/column.h"

namespace profkit {

/// Values by the ids that a file gives them. Those are mostly small, and then index a column. The size of that follows
/// the number of ids, not the highest.
template <typename Value>
class IdTable {
 public:
  /// The place of an id's value, which is made if it is new.
  std::optional<Value>& operator[](std::uint64_t id) { return is_dense(id) ? dense_[id] : make_place(id); }

  /// Null if the id has no value.
  const Value* find(std::uint64_t id) const {
    const std::optional<Value>& value = is_dense(id) ? dense_[id] : find_sparse(id);
    return value ? &*value : nullptr;
  }

 private:
  bool is_dense(std::uint64_t id) const { return id < dense_.size() && dense_[id].has_value(); }

  [[gnu::noinline]] const std::optional<Value>& find_sparse(std::uint64_t id) const {
    static constexpr std::optional<Value> kNone;
    const auto found = sparse_.find(id);
    return found != sparse_.end() ? found->second : kNone;
  }

  std::optional<Value>& make_place(std::uint64_t id) {
    constexpr std::uint64_t kFreeIds = 1 << 18, kSparseness = 8;
    if (const auto found = sparse_.find(id); found != sparse_.end()) return found->second;
    if (id >= kFreeIds + kSparseness * ++count_) return sparse_[id];
    if (id >= dense_.size()) dense_.resize(id + 1);
    return dense_[id];
  }

  Column<std::optional<Value>> dense_;
  absl::flat_hash_map<std::uint64_t, std::optional<Value>> sparse_;
  std::uint64_t count_ = 0;
};

}  // namespace profkit
