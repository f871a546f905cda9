#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <string_view>

namespace profkit {

/// Abseil hashes std::string_view with the far slower std::hash where it was built with a view type of its own.
struct TextHash {
  std::size_t operator()(std::string_view text) const {
    return absl::HashOf(absl::string_view(text.data(), text.size()));
  }
};

/// The keys are views: their text must outlive the container.
template <typename Value>
using TextMap = absl::flat_hash_map<std::string_view, Value, TextHash>;
using TextSet = absl::flat_hash_set<std::string_view, TextHash>;

}  // namespace profkit
