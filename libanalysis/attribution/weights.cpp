#include "libanalysis/attribution/weights.h"

#include <cmath>

namespace profkit {

Blend blend_of(Slot slot) {
  if (slot >= kFirstClueSlot) return {kFirstClueWeight + static_cast<std::size_t>(slot - kFirstClueSlot)};
  const double at = static_cast<double>(slot % kStepsPerCurve - kLastStep) / kStepsPerDoubling;
  const double* const knot = std::upper_bound(std::begin(kKnots), std::end(kKnots) - 1, at) - 1;
  const std::size_t first_of_curve = static_cast<std::size_t>(slot / kStepsPerCurve) * std::size(kKnots);
  return {first_of_curve + static_cast<std::size_t>(knot - kKnots), (at - knot[0]) / (knot[1] - knot[0])};
}

Factors factors_of(const Weights& weights) {
  Factors factors{};
  for (Slot slot = 0; slot < kSlotCount; ++slot) {
    const auto [first, part] = blend_of(slot);
    const double weight = part == 0 ? weights[first] : std::lerp(weights[first], weights[first + 1], part);
    factors[slot] = static_cast<float>(std::exp2(weight));
  }
  return factors;
}

const Weights& fitted_weights() {
  static constexpr Weights kFitted{
#include "libanalysis/attribution/fitted_weights.inc"
  };
  return kFitted;
}

}  // namespace profkit
