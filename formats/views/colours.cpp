
#include "formats/views/views.h"
#include "libanalysis/support/text.h"

namespace profkit {

int hue_of(const FunctionView& function) {
  constexpr int kOrange = 28;
  if (function.kind == FunctionKind::kernel) return kOrange;
  // Without objects, or in Go where all is in one, the package or namespace tells code apart.
  std::string_view key = base_name(function.object);
  if (key.empty() || function.file.ends_with(".go"))
    key = function.name.substr(0, function.name.find_first_of(".:(<", function.name.rfind('/') + 1));
  std::uint32_t hash = 2166136261;  // FNV-1a, which unlike std::hash is the same everywhere
  for (const char c : key) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619;
  constexpr std::uint32_t kGap = 22, kOtherHues = 290;  // they keep clear of the kernel's orange
  return static_cast<int>((kOrange + kGap + hash % kOtherHues) % 360);
}

}  // namespace profkit
