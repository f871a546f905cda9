// Fits the estimator's weights to recordings with whole contexts, and scores it on programs left out of the fit.
// usage: profkit_estimator WEIGHTS_FILE RECORDING...

#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "formats/requests/files.h"
#include "libanalysis/attribution/estimate.h"
#include "libanalysis/support/parallel.h"
#include "tests/estimator/fit.h"

namespace profkit {
namespace {

struct Program {
  explicit Program(const std::string& path)
      : name(std::filesystem::path(path).stem().stem()),
        run(load(path, {.read = {.detail = kFunctionsOnly, .symbolizes = false}})),
        cases(choose_cases(run)),
        lessons(cases.size()),
        errors(cases.size()) {}

  std::string name;
  ContextTree run;
  std::vector<Case> cases;
  std::vector<std::vector<Lesson>> lessons;  // by case, as is the next
  std::vector<EstimateError> errors;
};
using Programs = std::vector<std::unique_ptr<Program>>;

Estimator estimator_with(const Weights& weights) {
  return [factors = factors_of(weights)](const Junction& junction) { return estimate_shares_by(factors, junction); };
}

Weights fit_without(const Programs& programs, const Program* left_out) {
  std::vector<const std::vector<Lesson>*> cases;
  for (const auto& program : programs) {
    for (const std::vector<Lesson>& lessons : program->lessons) {
      if (program.get() != left_out && !lessons.empty()) cases.push_back(&lessons);
    }
  }
  return fit_weights(cases);
}

/// What reaches a junction depends on the estimates above it, so lessons are collected again with better weights.
Weights fit_to_all(const Programs& programs) {
  constexpr int kRounds = 2;
  Weights weights{};
  for (int round = 0; round < kRounds; ++round) {
    for_each_index(programs.size(), [&](std::size_t at) {
      Program& program = *programs[at];
      for (std::size_t each = 0; each < program.cases.size(); ++each) {
        if (program.cases[each].is_hiding())
          program.lessons[each] = collect_lessons(program.run, program.cases[each], estimator_with(weights));
      }
    });
    weights = fit_without(programs, nullptr);
  }
  return weights;
}

/// The geometric mean and the worst of ratios.
class Score {
 public:
  std::string add(bool counts, double error, double baseline) {
    constexpr double kFloor = 0.1;  // one very good case must not carry the mean
    if (!counts) return "-";
    const double ratio = error / baseline;
    ratios_.push_back(std::max(ratio, kFloor));
    return fmt::format("{:.2f}", ratio);
  }

  std::string summary() const {
    constexpr double kClearlyWorse = 1.05;
    double logs = 0;
    for (const double ratio : ratios_) logs += std::log(ratio);
    return fmt::format(
        "{:.3f} of proportional splitting's error; of {} figures {} are above {}, and the worst is {:.2f}",
        std::exp(logs / static_cast<double>(ratios_.size())), ratios_.size(),
        std::count_if(ratios_.begin(), ratios_.end(), [&](double ratio) { return ratio > kClearlyWorse; }),
        kClearlyWorse, *std::max_element(ratios_.begin(), ratios_.end()));
  }

 private:
  std::vector<double> ratios_;
};

void print_scores(const Programs& programs) {
  Score hiding;
  Score cuts;
  constexpr auto kRow = "{:<16}{:<44.42}{:>6}{:>6}{:>11}\n";
  fmt::print(kRow, "program", "case", "self", "arcs", "arc count");
  for (const auto& program : programs) {
    for (std::size_t at = 0; at < program->cases.size(); ++at) {
      const Case& each = program->cases[at];
      if (!each.is_scored) continue;
      const EstimateError& error = program->errors[at];
      Score& score = each.is_hiding() ? hiding : cuts;
      fmt::print(kRow, program->name, each.name, score.add(each.has_self_error, error.self, each.baseline.self),
                 score.add(each.has_arc_error, error.arcs, each.baseline.arcs), fmt::format("{:.2f}", error.arc_count));
    }
  }
  fmt::print("hiding: {}\ncuts:   {}\n", hiding.summary(), cuts.summary());
}

}  // namespace
}  // namespace profkit

int main(int argc, char** argv) {
  using namespace profkit;
  const std::vector<std::string> paths(argv + std::min(argc, 2), argv + argc);
  if (paths.size() < 2) {
    fmt::print(stderr, "usage: profkit_estimator WEIGHTS_FILE RECORDING RECORDING...\n");
    return 2;
  }
  Programs programs(paths.size());
  for_each_index(paths.size(), [&](std::size_t at) { programs[at] = std::make_unique<Program>(paths[at]); });
  std::ofstream(argv[1]) << as_source(fit_to_all(programs));
  for_each_index(programs.size(), [&](std::size_t at) {
    Program& program = *programs[at];
    const Estimator estimator = estimator_with(fit_without(programs, &program));
    for (std::size_t each = 0; each < program.cases.size(); ++each) {
      if (program.cases[each].is_scored) program.errors[each] = program.cases[each].error(program.run, estimator);
    }
  });
  print_scores(programs);
}
