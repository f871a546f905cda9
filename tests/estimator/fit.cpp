#include "tests/estimator/fit.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

namespace profkit {
namespace {

constexpr int kEpochs = 8;
constexpr double kFirstStep = 0.05;
constexpr double kCalm = 0.003;         // keeps the steps of seldom seen features small
constexpr double kSoftness = 0.05;      // the part of a cost within which its error counts less than in full
constexpr double kLogLossPart = 0.02;   // the absolute error alone would never revive a pair that is ruled out
constexpr double kShrinking = 0.00001;  // these two keep the weights from following single cases
constexpr double kSmoothing = 0.002;

// These need no fitting.
constexpr Slot kImpossible[] = {clue("calls its caller's outermost activation"), clue("cannot fit a recorded flow")};
constexpr double kImpossibleWeight = -16;

using SlotSlopes = std::array<double, kSlotCount>;

/// By pair: how the loss changes with its likely cost.
std::vector<double> cost_slopes(const Lesson& lesson, const LikelyCosts& likely) {
  std::vector<std::vector<double>> sums(lesson.truth.size(), std::vector<double>(lesson.truth.front().size()));
  for (std::size_t out = 0; out < lesson.out_groups.size(); ++out) {
    for (std::size_t in = 0; in < lesson.in_groups.size(); ++in)
      sums[lesson.out_groups[out]][lesson.in_groups[in]] += likely.of(out)[in];
  }
  std::vector<double> slopes;
  for (const std::uint32_t out : lesson.out_groups) {
    for (const std::uint32_t in : lesson.in_groups) {
      const double estimate = sums[out][in];
      const double truth = lesson.truth[out][in];
      const double error = estimate - truth;
      const double absolute = error / (std::abs(error) + kSoftness * (estimate + truth));
      slopes.push_back(lesson.importance[out] * (absolute + kLogLossPart * error / estimate));
    }
  }
  return slopes;
}

/// Scaling undoes whatever changes a whole row or column, so the means of those come off.
void remove_means(const Lesson& lesson, const LikelyCosts& likely, std::vector<double>& slopes) {
  constexpr int kRounds = 5;
  const std::size_t rows = lesson.margins.in.size();
  for (int round = 0; round < kRounds; ++round) {
    std::vector<double> row_sums(rows);
    std::vector<double> row_costs(rows);
    for (std::size_t out = 0; out < lesson.margins.out.size(); ++out) {
      const std::span<double> column = std::span(slopes).subspan(out * rows, rows);
      const std::span<const double> costs = likely.of(out);
      const double mean =
          std::inner_product(column.begin(), column.end(), costs.begin(), 0.0) / lesson.margins.out[out];
      for (std::size_t in = 0; in < rows; ++in) {
        column[in] -= mean;
        row_sums[in] += column[in] * costs[in];
        row_costs[in] += costs[in];
      }
    }
    for (std::size_t in = 0; in < rows; ++in) row_sums[in] /= row_costs[in];
    for (std::size_t first = 0; first < slopes.size(); first += rows) {
      for (std::size_t in = 0; in < rows; ++in) slopes[first + in] -= row_sums[in];
    }
  }
}

void add_slopes(const Lesson& lesson, const Factors& factors, SlotSlopes& sums) {
  const auto slots_of = [&](std::size_t pair) {
    return std::span(lesson.slots).first(lesson.pair_ends[pair]).subspan(pair == 0 ? 0 : lesson.pair_ends[pair - 1]);
  };
  std::vector<double> products(lesson.pair_ends.size(), 1);
  for (std::size_t pair = 0; pair < products.size(); ++pair) {
    for (const Slot slot : slots_of(pair)) products[pair] *= factors[slot];
  }
  const LikelyCosts likely(lesson.margins, std::move(products));
  std::vector<double> slopes = cost_slopes(lesson, likely);
  remove_means(lesson, likely, slopes);
  std::size_t pair = 0;
  for (std::size_t out = 0; out < lesson.margins.out.size(); ++out) {
    for (const double cost : likely.of(out)) {
      for (const Slot slot : slots_of(pair)) sums[slot] += cost * slopes[pair];
      ++pair;
    }
  }
}

/// With a pull towards zero, and towards straight curves.
Weights gradient_of(const std::vector<Lesson>& lessons, const Weights& weights) {
  const Factors factors = factors_of(weights);
  SlotSlopes slopes{};
  for (const Lesson& lesson : lessons) add_slopes(lesson, factors, slopes);
  Weights gradient{};
  for (Slot slot = 0; slot < kSlotCount; ++slot) {
    const auto [first, part] = blend_of(slot);
    gradient[first] += (1 - part) * slopes[slot];
    if (part > 0) gradient[first + 1] += part * slopes[slot];
  }
  for (std::size_t at = 0; at < weights.size(); ++at) {
    gradient[at] += kShrinking * weights[at];
    const std::size_t knot = at % std::size(kKnots);
    if (at >= kFirstClueWeight || knot == 0 || knot + 1 == std::size(kKnots)) continue;
    const double part = (kKnots[knot] - kKnots[knot - 1]) / (kKnots[knot + 1] - kKnots[knot - 1]);
    const double pull = kSmoothing * (weights[at] - std::lerp(weights[at - 1], weights[at + 1], part));
    gradient[at] += pull;
    gradient[at - 1] -= (1 - part) * pull;
    gradient[at + 1] -= part * pull;
  }
  return gradient;
}

}  // namespace

// Stochastic gradient descent, a case at a time, with RMSProp's step sizes.
Weights fit_weights(std::vector<const std::vector<Lesson>*> cases) {
  constexpr double kMemory = 0.99;
  Weights weights{};
  Weights squares{};
  std::mt19937 random;
  const double step_count = kEpochs * static_cast<double>(cases.size());
  double steps = 0;
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    for (std::size_t at = 1; at < cases.size(); ++at) std::swap(cases[at], cases[random() % (at + 1)]);
    for (const std::vector<Lesson>* lessons : cases) {
      const Weights gradient = gradient_of(*lessons, weights);
      const double step = kFirstStep * (1 - steps++ / step_count);
      for (std::size_t at = 0; at < weights.size(); ++at) {
        squares[at] = std::lerp(gradient[at] * gradient[at], squares[at], kMemory);
        weights[at] -= step * gradient[at] / (std::sqrt(squares[at] / (1 - std::pow(kMemory, steps))) + kCalm);
      }
      for (const Slot slot : kImpossible) weights[blend_of(slot).first] = kImpossibleWeight;
    }
  }
  return weights;
}

std::string as_source(const Weights& weights) {
  std::string text = "// Written by `./dev estimator`. weights.h says what these are.\n";
  const double* next = weights.data();
  for (const std::string_view name : kCurveNames) {
    for (std::size_t knot = 0; knot < std::size(kKnots); ++knot) text += fmt::format("{:6.2f},", *next++);
    text += fmt::format("  // {}\n", name);
  }
  for (const std::string_view name : kClueNames) text += fmt::format("{:6.2f},  // {}\n", *next++, name);
  return text;
}

}  // namespace profkit
