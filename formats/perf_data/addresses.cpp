#include "formats/perf_data/addresses.h"

namespace profkit::perf_data {

void Addresses::flush(StackTable& table) {
  const auto key = [&](std::size_t i) {
    return std::pair(reinterpret_cast<std::uintptr_t>(pending_[i].code) + (pending_[i].is_return ? 1 : 0),
                     pending_[i].address);
  };
  StackRow* const rows = table.end() - pending_.size();
  for (const std::size_t i : pending_.ids()) {
    numbers_.prefetch(key(std::min(i + 8, pending_.size() - 1)));
    const auto [known, is_new] = numbers_.try_emplace(key(i));
    rows[i].frame = is_new ? known->second = addresses_.push_back(pending_[i]) : known->second;
  }
  pending_.clear();
}

}  // namespace profkit::perf_data
