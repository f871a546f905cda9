#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profkit {

/// A pattern of a pass that drops cost, which matched nothing.
struct Miss {
  std::string pattern;
  bool would_keep = false;  ///< Or else it would have dropped what it matched.
  bool operator==(const Miss&) const = default;
};

/// How far a profile's figures can be trusted. The rows and nodes of a graph have marks of their own besides.
struct Provenance {
  bool has_estimated_paths = false;  ///< And so all arcs and inclusive costs.
  bool has_estimated_self = false;
  bool has_estimated_total = false;
  bool has_estimated_calls = false;         ///< The numbers of calls.
  bool is_incomplete = false;               ///< Some of the run's cost is missing.
  std::vector<std::string> estimated_by{};  ///< The passes that had to estimate, as command-line options.
  std::vector<Miss> misses{};               ///< No file keeps them.

  void blame(std::string_view pass);
  /// Makes it hold for the sum of this profile and another.
  void add(const Provenance& other);
  bool operator==(const Provenance&) const = default;
};

/// One of the flags above, with its name in data and its wording for people. Files hold both, so neither may change.
struct Caveat {
  bool Provenance::*flag;
  std::string_view key;
  std::string_view sentence;
};

inline constexpr Caveat kCaveats[] = {
    {&Provenance::has_estimated_paths, "paths", "Call paths: estimated"},
    {&Provenance::has_estimated_self, "self", "Self costs: moved along estimated call paths"},
    {&Provenance::has_estimated_total, "total", "Total: estimated"},
    {&Provenance::has_estimated_calls, "calls", "Numbers of calls: estimated"},
    {&Provenance::is_incomplete, "incomplete", "Incomplete: part of the recording is missing"},
};

/// One field of each caveat that applies.
std::vector<std::string> list_caveats(const Provenance& provenance, std::string_view Caveat::*field);

}  // namespace profkit
