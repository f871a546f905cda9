#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace profkit {

/// Finds the symbols for some addresses in one pass over a table. There are far more symbols than addresses, so that is
/// quicker than sorting them.
class SymbolFinder {
 public:
  struct Symbol {
    std::uint64_t start = 0;
    std::uint64_t size = 0;  ///< 0 if it reaches up to the next.
    std::string_view name{};
    int rank = 0;  ///< Of several at one address, the highest wins, and then the last.
  };

  /// The addresses are sorted.
  explicit SymbolFinder(std::span<const std::uint64_t> addresses)
      : addresses_(addresses), sized_(addresses.size()), open_(addresses.size()) {}

  /// `complete` gives a symbol its name and rank. It is called only for those that might be needed.
  template <typename Complete>
  void add(std::uint64_t start, std::uint64_t size, Complete complete) {
    if (next_ == addresses_.size() || addresses_[next_] < start || (next_ > 0 && addresses_[next_ - 1] >= start))
      seek(start);
    if (next_ == addresses_.size()) return;
    Symbol& best = size > 0 ? sized_[next_] : open_[next_];
    if (start < best.start) return;
    Symbol symbol{start, size};
    if (size == 0 || addresses_[next_] - start < size) complete(symbol);
    if (start > best.start || (symbol.rank >= best.rank && !symbol.name.empty())) best = symbol;
  }

  /// For each address. The name is empty if it has none.
  std::vector<Symbol> finish() &&;

 private:
  void seek(std::uint64_t start);

  std::span<const std::uint64_t> addresses_;
  std::vector<Symbol> sized_, open_;  // the last that begin after the address before
  std::size_t next_ = 0;
};

}  // namespace profkit
