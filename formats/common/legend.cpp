#include "formats/common/legend.h"

#include <algorithm>

#include "libanalysis/model/sampling.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::string_view kStart = "profkit ";

}  // namespace

Legend Legend::of(const Profile& profile, const Metric& metric) {
  Legend legend;
  legend.set("metric", metric.name);
  legend.set("unit", metric.unit);
  if (const Period period = period_for(profile, metric);
      period.amount > 1 || (period.amount > 0 && period.name != metric.name)) {
    legend.set("period", std::to_string(period.amount));
    if (period.name != metric.name) {
      legend.set("period-of", period.name);
      legend.set("period-unit", period.unit);
    }
  }
  const std::vector<std::string> caveats = list_caveats(profile.metadata.provenance, &Caveat::key);
  if (!caveats.empty()) legend.set("doubt", join(caveats, ","));
  return legend;
}

std::optional<Legend> Legend::parse(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of("#; "), line.size()));
  if (!take_prefix(line, kStart)) return std::nullopt;
  Legend legend;
  for (std::string_view word = take_word(line); contains(word, "="); word = take_word(line)) {
    const std::string_view key = take_until(word, '=');
    legend.set(key, percent_decoded(word));
  }
  return legend.get("metric").empty() ? std::nullopt : std::optional(legend);
}

void Legend::set(std::string_view key, std::string_view value) { entries_.emplace_back(key, value); }

std::string_view Legend::get(std::string_view key) const {
  for (const auto& [own_key, value] : entries_) {
    if (own_key == key) return value;
  }
  return {};
}

std::string Legend::text() const {
  std::vector<std::string> words;
  words.reserve(entries_.size());
  for (const auto& [key, value] : entries_) words.push_back(key + '=' + percent_encoded(value, " ;\"\\"));
  return std::string(kStart) + join(words, " ");
}

bool Legend::is_plain() const {
  return entries_.size() == 2 && get("metric") == kSamplesUnit &&
         (get("unit") == kSamplesUnit || get("unit") == "count");
}

bool Legend::agrees_on_metric(const Legend& other) const {
  const bool is_same_rate = get("period-of").empty() || get("period") == other.get("period");
  return get("metric") == other.get("metric") && get("unit") == other.get("unit") && is_same_rate;
}

void Legend::apply_to(Metadata& metadata) const {
  if (const auto amount = parse_integer<std::int64_t>(get("period")); amount > 0) {
    const bool is_own = get("period-of").empty();
    metadata.period = {*amount, std::string(get(is_own ? "metric" : "period-of")),
                       std::string(get(is_own ? "unit" : "period-unit"))};
  }
  for (std::string_view keys = get("doubt"); !keys.empty();) {
    const std::string_view key = take_until(keys, ',');
    for (const Caveat& caveat : kCaveats) metadata.provenance.*caveat.flag |= key == caveat.key;
  }
}

void Legend::apply_to(Profile& profile) const {
  if (profile.metrics.stored.size() != 1) return apply_to(profile.metadata);
  Metric& metric = profile.metrics.stored.front();
  metric.name = get("metric");
  metric.unit = get("unit");
  // Without a period it was counted exactly or once a sample, and nothing is left to infer.
  profile.metadata.period = {1, metric.name, metric.unit};
  apply_to(profile.metadata);
}

}  // namespace profkit
