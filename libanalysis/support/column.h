#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <type_traits>
#include <utility>

#include "libanalysis/support/error.h"

namespace profkit {

/// The row number behind a typed id.
template <typename Id>
constexpr std::size_t row_of(Id id) {
  return static_cast<std::size_t>(id);
}

/// The ids from 0 up to a count, for range-based loops.
template <typename Id>
class IdRange {
 public:
  struct Iterator {
    std::size_t row;
    Id operator*() const { return static_cast<Id>(row); }
    void operator++() { ++row; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(std::size_t count) : count_(count) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  std::size_t count_;
};

template <typename Items>
void sort_unique(Items& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// Where a value stands among sorted ones, or would.
template <typename Items, typename Value>
std::size_t index_in(const Items& sorted, const Value& value) {
  return static_cast<std::size_t>(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
}

/// A vector of plain values, indexed by a typed id. It grows with realloc, which moves a large block by remapping its
/// pages: std::vector would copy it, doubling both the peak memory and the page faults that dominate loading.
template <typename T, typename Id = std::size_t>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  explicit Column(std::size_t count, T value = T{}) { resize(count, value); }
  Column(const Column& other) { append(other.begin(), other.size()); }
  Column(Column&& other) noexcept { swap(other); }
  Column& operator=(Column other) noexcept {
    swap(other);
    return *this;
  }
  ~Column() { std::free(data_); }

  T& operator[](Id id) { return data_[row_of(id)]; }
  const T& operator[](Id id) const { return data_[row_of(id)]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }

  T& back() { return data_[size_ - 1]; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  IdRange<Id> ids() const { return IdRange<Id>(size_); }
  bool operator==(const Column& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  Id push_back(T value) {
    *extend(1) = value;
    return static_cast<Id>(size_ - 1);
  }
  void append(const T* values, std::size_t count) { std::copy_n(values, count, extend(count)); }
  void resize(std::size_t count, T value = T{}) {
    if (count > size_) {
      const std::size_t added = count - size_;
      std::fill_n(extend(added), added, value);
    }
    size_ = count;
  }
  void reserve(std::size_t count) {
    if (count > capacity_) grow(count);
  }
  void clear() { size_ = 0; }
  void truncate(const T* new_end) { size_ = static_cast<std::size_t>(new_end - data_); }
  template <typename Predicate>
  void erase_if(Predicate is_gone) {
    truncate(std::remove_if(begin(), end(), is_gone));
  }

  /// Adds `count` rows and returns them, uninitialised.
  T* extend(std::size_t count) {
    if (count > capacity_ - size_) grow(size_ + count);
    size_ += count;
    return end() - count;
  }

 private:
  void swap(Column& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void grow(std::size_t needed) {
    constexpr std::size_t kMaxRows = sizeof(Id) < sizeof(std::size_t) ? 4'000'000'000 : std::size_t{1} << 48;
    if (needed > kMaxRows) throw Error("the profile is too large: a table has more than 4 billion rows");
    const std::size_t capacity = std::min(std::max(needed, 2 * capacity_), kMaxRows);
    void* grown = std::realloc(data_, capacity * sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(grown);
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

template <typename Id>
bool has_any(const Column<bool, Id>& set) {
  return std::find(set.begin(), set.end(), true) != set.end();
}

}  // namespace profkit
