#pragma once

// The estimator's model. Each feature of a pair of flows makes it likelier or less likely, by a factor of 2 to the
// power of its weight. `./dev estimator` fits the weights to real programs.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace profkit {

/// Features that are a ratio. Each has a weight at every knot, and is linear in between. A price is a cost per call.
inline constexpr std::string_view kCurveNames[] = {
    "price out over price in: one call out",
    "price out over price in: a few calls out",
    "price out over price in: many calls out",
    "price out over price in: one call out, one in",
    "price out over price in: a few calls out, one in",
    "price out over price in: many calls out, one in",
    "calls out over calls in: estimated counts",
    "calls out over calls in: recorded counts",
    "cost out over cost in: one call out",
    "cost out over cost in: a few calls out",
    "cost out over cost in: many calls out",
    "price in over the mean: seldom called",
    "price in over the mean: called now and then",
    "price in over the mean: called about every time",
    "price in over the mean: called in a loop",
    "price in over the mean: called exactly every time",
    "price in over the mean: called exactly every time, at one price",
    "price out over that of the arc that led in",
    "self cost, by what a call has left over the mean: same every time",
    "self cost, by what a call has left over the mean: no sign of a loop",
    "self cost, by what a call has left over the mean: some sign of a loop",
    "self cost, by what a call has left over the mean: a loop",
    "self cost, by price in over the mean self cost: no sign of a loop",
    "self cost, by price in over the mean self cost: a loop",
};

/// Features that hold or do not.
inline constexpr std::string_view kClueNames[] = {
    "equal estimated counts: 1",
    "equal estimated counts: 2 or 3",
    "equal estimated counts: 4 to 15",
    "equal estimated counts: more",
    "equal recorded counts: 1",
    "equal recorded counts: 2 or 3",
    "equal recorded counts: 4 to 15",
    "equal recorded counts: more",
    "as many calls as the arc that led in",
    "as many calls as it began with",
    "as many calls as all other callers made",
    "cannot fit an estimated flow",
    "cannot fit a recorded flow",
    "leaves just the mean self cost",
    "too rare for calls that all cost the same",
    "calls its caller's outermost activation",
    "a choice, with both ends nested activations",
    "a choice, with both ends in another object",
    "a choice, with both ends in its own object",
    "a choice, with both ends in one file",
};

/// The logarithms of a ratio to base 2. Beyond the ends a curve is level.
inline constexpr double kKnots[] = {-12, -7, -3.5, -1.5, 0, 1.5, 3.5, 7, 12};

inline constexpr std::size_t kFirstClueWeight = std::size(kCurveNames) * std::size(kKnots);

/// Those of each curve's knots, then those of the clues.
using Weights = std::array<double, kFirstClueWeight + std::size(kClueNames)>;

/// A feature with its value: one step of a curve, or a clue.
using Slot = std::uint16_t;
inline constexpr int kStepsPerDoubling = 16;
inline constexpr int kLastStep = static_cast<int>(kKnots[std::size(kKnots) - 1]) * kStepsPerDoubling;
inline constexpr int kStepsPerCurve = 2 * kLastStep + 1;
inline constexpr int kFirstClueSlot = static_cast<int>(std::size(kCurveNames)) * kStepsPerCurve;
inline constexpr Slot kSlotCount = kFirstClueSlot + std::size(kClueNames);

/// A name that is not in the list does not compile.
template <std::size_t Count>
consteval int place_among(const std::string_view (&names)[Count], std::string_view name) {
  int place = 0;
  while (names[place] != name) ++place;
  return place;
}
consteval int curve(std::string_view name) { return place_among(kCurveNames, name); }
consteval Slot clue(std::string_view name) { return static_cast<Slot>(kFirstClueSlot + place_among(kClueNames, name)); }

/// `steps` is the logarithm of the ratio.
inline Slot slot_on(int curve, int steps) {
  return static_cast<Slot>(curve * kStepsPerCurve + kLastStep + std::clamp(steps, -kLastStep, kLastStep));
}

/// A slot's weight lies between two adjacent ones.
struct Blend {
  std::size_t first = 0;
  double part_of_next = 0;
};
Blend blend_of(Slot slot);

/// By slot.
using Factors = std::array<float, kSlotCount>;
Factors factors_of(const Weights& weights);

const Weights& fitted_weights();

}  // namespace profkit
