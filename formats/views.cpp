#include "formats/views.h"

#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {

std::string title_of(const Profile& profile, const WriteOptions& options) {
  constexpr std::size_t kLongest = 120;
  std::string title = profile.metadata.command;
  if (title.empty() || title == kUnknownName)
    title = options.origin.empty() || options.origin.front() == "-" ? "profile" : base_name(options.origin.front());
  return cut_to_width(printable(title), kLongest);
}

std::string metric_title(const Metric& metric, const WriteOptions& options) {
  return options.base_metric.empty() ? metric.name : metric.description;
}

std::vector<Metric> shown_metrics(const Profile& profile, const WriteOptions& options) {
  if (options.base_metric.empty()) return {profile.metrics.find(options.metric)};
  return {profile.metrics.find(options.base_metric), profile.metrics.find(options.metric)};
}

int hue_of(const FunctionView& function) {
  constexpr int kOrange = 28;
  if (function.kind == FunctionKind::kernel) return kOrange;
  // Without objects, or in Go where all is in one, the package or namespace tells code apart.
  std::string_view key = base_name(function.object);
  if (key.empty() || function.file.ends_with(".go"))
    key = function.name.substr(0, function.name.find_first_of(".:(<", function.name.rfind('/') + 1));
  std::uint32_t hash = 2166136261;  // FNV-1a, which unlike std::hash is the same everywhere
  for (const char c : key) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619;
  return static_cast<int>((kOrange + 22 + hash % 290) % 360);
}

}  // namespace profkit
