#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libanalysis/model/profile.h"

namespace profkit {

/// What a format has no place for, as one line that goes into a comment:
///
///   profkit metric=cpu-clock unit=nanoseconds period=250000
///
/// With it, a converted file still tells periods from counts, and estimates from exact figures.
class Legend {
 public:
  /// Says what the numbers of this metric are, how they were sampled, and how far they can be trusted.
  static Legend of(const Profile& profile, const Metric& metric);
  /// Nothing if `line`, after its comment marks, is no legend.
  static std::optional<Legend> parse(std::string_view line);

  void set(std::string_view key, std::string_view value);
  /// Empty if it is not there.
  std::string_view get(std::string_view key) const;
  std::string text() const;

  /// Whether it says no more than that the numbers count samples.
  bool is_plain() const;
  bool agrees_on_metric(const Legend& other) const;

  /// Sets the period and the marks.
  void apply_to(Metadata& metadata) const;
  /// The same, and names the only metric.
  void apply_to(Profile& profile) const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

}  // namespace profkit
