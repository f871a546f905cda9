#include "libanalysis/attribution/estimate.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/passes/selector.h"
#include "libanalysis/support/regex.h"
#include "tests/support/estimate_error.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

/// Real programs with whole contexts. `./dev estimator` scores many more, and on weights that were fitted without them.
class Estimates : public testing::Test {
 protected:
  void load(std::string_view program) { run_.emplace(load_testdata("contexts/" + std::string(program) + ".cg.zst")); }

  /// In self costs and arcs together, as a part of the error of proportional splitting.
  template <typename Measure>
  static double relative_error(Measure measure) {
    const EstimateError own = measure(estimate_shares);
    const EstimateError baseline = measure(share_in_proportion);
    return (own.self + own.arcs) / (baseline.self + baseline.arcs);
  }

  /// The pattern is searched for in "object!name".
  double error_of_hiding(std::string_view pattern) const {
    const Symbols& symbols = run_->flat.symbols;
    const Regex regex(pattern);
    FunctionSet hidden;
    for (const FunctionId id : symbols.functions().ids())
      hidden.push_back(regex.is_in(std::string(symbols.object(id)) + '!' + std::string(symbols.name(id))));
    return relative_error([&](const Estimator& estimator) { return hiding_error(*run_, hidden, estimator); });
  }

  double error_of_focus(std::string_view name) const {
    const FunctionId function = find_functions(run_->flat, name).front();
    return relative_error([&](const Estimator& estimator) { return focus_error(*run_, function, estimator); });
  }

 private:
  std::optional<ContextTree> run_;
};

TEST_F(Estimates, OfJqStayWithinTheirLimits) {
  load("jq");
  EXPECT_LT(error_of_hiding("libc\\.so"), 0.3);
  EXPECT_LT(error_of_hiding("!jv_"), 0.6);
  EXPECT_LT(error_of_focus("jv_group"), 0.7);
}

TEST_F(Estimates, OfNinjaAndSedStayWithinTheirLimits) {
  load("ninja");
  EXPECT_LT(error_of_hiding("libstdc\\+\\+"), 0.6);
  load("sed");
  EXPECT_LT(error_of_hiding("!re_"), 0.3);
}

TEST(OneEstimator, ACutGoesWhereTheTreeGoes) {
  const Profile plain = load_testdata("callgrind/callgrind.out.plain");
  const Profile below_b = after(plain, "--root-at ^b$");
  EXPECT_EQ(row_of_function(below_b, "cb1").inclusive, 0);
  EXPECT_EQ(row_of_function(below_b, "cb2").inclusive, row_of_function(plain, "cb2").inclusive);

  const Profile zoomed = after(expanded(plain), "--root-at ^b$");
  EXPECT_LE(std::abs(row_of_function(below_b, "mid").self - row_of_function(zoomed, "mid").self), 1);
  EXPECT_EQ(row_of_function(after(plain, "--focus ^cb2$"), "a").inclusive, 0);
  EXPECT_EQ(row_of_function(after(plain, "--ignore ^b$"), "cb2").inclusive, 0);
}

TEST(OneEstimator, AnInclusiveCostOnACycleIsThatOfTheTree) {
  const Profile without_levels = parse(R"(
      events: Ir
      fn=main
      1 1
      cfn=even
      calls=1 1
      1 1000
      fn=even
      1 600
      cfn=odd
      calls=3 1
      1 900
      fn=odd
      1 400
      cfn=even
      calls=2 1
      1 500)");
  const TopRow odd = row_of_function(without_levels, "odd");
  EXPECT_TRUE(odd.is_inclusive_estimated);
  EXPECT_EQ(odd.inclusive, row_of_function(expanded(without_levels), "odd").inclusive);
}

/// The hidden `alloc` calls `hook`, for `large` or for `small`.
Profile with_hook_of_cost(int cost) {
  const std::string hook = std::to_string(cost);
  return parse("events: Ir\nfn=large\n1 0\ncfn=alloc\ncalls=2 1\n1 " + std::to_string(1'000'000 + cost) +
               "\nfn=small\n1 0\ncfn=alloc\ncalls=3 1\n1 100000\nfn=alloc\n1 1100000\ncfn=hook\ncalls=7 1\n1 " + hook +
               "\nfn=hook\n1 " + hook + "\n");
}

TEST(ScaleOfMarks, TextMarksOnlyWhatTheDoubtCouldChangeByAThousandth) {
  Messages log;
  const Profile folded = after(with_hook_of_cost(500), "--hide-function ^alloc$", log);
  const ColumnValue large = figures_of(row_of_function(folded, "large")).self;
  EXPECT_TRUE(large.is_estimated);
  EXPECT_FALSE(large.is_marked());
  EXPECT_TRUE(figures_of(row_of_function(folded, "small")).self.is_marked());
  EXPECT_THAT(describe_estimated_share(folded, folded.metrics.find("")), HasSubstr("up to 500 Ir of self cost"));
  EXPECT_THAT(log.notes, IsEmpty());
  for (const char* format : {"callgrind", "db"})
    EXPECT_FALSE(figures_of(row_of_function(round_trip(folded, format), "large")).self.is_marked()) << format;

  after(with_hook_of_cost(5000), "--hide-function ^alloc$", log);
  EXPECT_THAT(log.notes, HasSubstr("up to 5,000 Ir of self cost (0.5% of the total)"));
}

TEST(ScaleOfMarks, QuickRangesHoldTheTightOnes) {
  for (const char* passes : {"--hide libc.so", "--hide-function ^jv_", "--ignore ^malloc$ --hide libjq.so"}) {
    Profile profile = ContextTree(load_testdata("contexts/jq.cg.zst")).flat;
    const TopReport report = top_with_bounds(profile, passes_of(passes));
    const Column<FunctionRanges, FunctionId> ranges = ranges_in(profile, report.metric);
    ASSERT_FALSE(ranges.empty());
    for (const TopRow& row : report.rows) {
      EXPECT_LE(ranges[row.function].self.low, row.self_bounds->low) << row.name;
      EXPECT_GE(ranges[row.function].self.high, row.self_bounds->high) << row.name;
    }
  }
}

TEST(NoVisibleCaller, IsNotTheRootOfTheWholeProgram) {
  const Profile folded = after(parse(R"(
      events: Ir
      fn=start
      1 3
      cfn=main
      calls=1 1
      1 10
      fn=main
      1 10)"),
                               "--hide-function ^start$");
  EXPECT_EQ(stacks(expanded(folded)), "[no visible caller] 3\nmain 10\n");
  EXPECT_THAT(written(folded, "dot"), Not(HasSubstr("->")));
}

}  // namespace
}  // namespace profkit
