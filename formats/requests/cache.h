#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

namespace profkit {

/// Keeps the values that were used last. Of threads that want the same one, only the first makes it.
template <typename Key, typename Value>
class Cache {
 public:
  explicit Cache(std::size_t capacity) : capacity_(capacity) {}

  /// If `make` throws, nothing is kept.
  template <typename Make>
  Value get(const Key& key, Make make) {
    if (capacity_ == 0) return make();
    const std::shared_ptr<Entry> entry = entry_for(key);
    const std::lock_guard lock(entry->making);
    if (!entry->value) entry->value = make();
    return *entry->value;
  }

  bool is_on() const { return capacity_ > 0; }

 private:
  struct Entry {
    Key key;
    std::mutex making{};
    std::optional<Value> value{};
  };

  std::shared_ptr<Entry> entry_for(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::find_if(entries_.begin(), entries_.end(), [&](const auto& entry) { return entry->key == key; });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      entries_.emplace_front(new Entry{key});
      if (entries_.size() > capacity_) entries_.pop_back();
    }
    return entries_.front();
  }

  std::size_t capacity_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  // the latest first
};

}  // namespace profkit
