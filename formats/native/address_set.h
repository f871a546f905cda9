#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "libanalysis/support/column.h"

namespace profkit {

/// Addresses within a range, as a bit for each. A profile names one instruction many times, and sorting all its
/// mentions would take longer than reading it.
class AddressSet {
 public:
  AddressSet() = default;
  AddressSet(std::uint64_t first, std::uint64_t size) : first_(first), words_(size / kWordBits + 1) {}

  bool is_in_range(std::uint64_t address) const { return (address - first_) / kWordBits < words_.size(); }
  void add(std::uint64_t address) { words_[(address - first_) / kWordBits] |= bit_of(address); }

  /// In order. After this, index_of() works.
  std::vector<std::uint64_t> list() {
    std::vector<std::uint64_t> addresses;
    counts_before_.clear();
    for (const std::size_t word : words_.ids()) {
      counts_before_.push_back(static_cast<std::uint32_t>(addresses.size()));
      for (std::uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
        addresses.push_back(first_ + word * kWordBits + static_cast<std::uint64_t>(std::countr_zero(bits)));
    }
    return addresses;
  }

  std::size_t index_of(std::uint64_t address) const {
    const std::size_t word = (address - first_) / kWordBits;
    return counts_before_[word] + static_cast<std::size_t>(std::popcount(words_[word] & (bit_of(address) - 1)));
  }

 private:
  static constexpr std::uint64_t kWordBits = 64;

  std::uint64_t bit_of(std::uint64_t address) const { return std::uint64_t{1} << (address - first_) % kWordBits; }

  std::uint64_t first_ = 0;
  Column<std::uint64_t> words_;
  Column<std::uint32_t> counts_before_;
};

}  // namespace profkit
