#include "libanalysis/diff/gate.h"

#include <fmt/format.h>

#include <random>

#include "libanalysis/diff/joint_passes.h"
#include "libanalysis/model/builder.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

using Runs = std::vector<Profile>;

/// "kept", "exceeded", or why the limit cannot be checked.
std::string verdict(std::string_view limit, const Runs& base, const Runs& next, const DiffOptions& options = {}) {
  try {
    return Gate(limit).check(Comparison(base, next, options)).trips() ? "exceeded" : "kept";
  } catch (const Error& error) {
    return error.what();
  }
}

Runs runs_costing(const std::vector<Cost>& costs) {
  Runs runs;
  runs.reserve(costs.size());
  for (const Cost cost : costs) runs.push_back(counted(fmt::format("main;parse {}", cost)));
  return runs;
}

Profile sampled(int samples, Cost period, std::string_view event = "cpu-clock") {
  std::string file;
  for (int sample = 0; sample < samples; ++sample)
    file += fmt::format("app 1 1.0: {} {}:\n\t10 work (/bin/app)\n\n", period + sample % 2 * period / 2, event);
  return parse_bytes(file);
}

TEST(Gate, TripsOnGrowthAboveItsLimit) {
  const Runs base = {counted("main;parse;lex 100\nmain 900")};
  const Runs next = {counted("main;parse;lex 130\nmain 900")};
  EXPECT_EQ(verdict("2%", base, next), "exceeded");
  EXPECT_EQ(verdict("3%", base, next), "kept");
  EXPECT_EQ(verdict("0", next, base), "kept");
  EXPECT_EQ(verdict("Ir=29", base, next), "exceeded");
  EXPECT_EQ(verdict("29%@^(parse|lex)$", base, next), "exceeded");
  EXPECT_EQ(verdict("31%@^(parse|lex)$", base, next, {.by = GroupBy::object}), "kept");
}

TEST(Gate, PassesGrowthWithinTheNoiseUnlessThatCouldHideAnything) {
  EXPECT_EQ(verdict("2%", {parse("a 100")}, {parse("a 110")}), "kept");
  EXPECT_EQ(verdict("2%", {parse("a 10000")}, {parse("a 11000")}), "exceeded");
  EXPECT_THAT(verdict("2%", {parse("a 3")}, {parse("a 9")}), HasSubstr("from 3 to 9, but the noise is as large"));
}

TEST(Gate, RefusesALimitThatCouldNeverTrip) {
  const Runs runs = {counted("main;a 50\nmain 49\nstart 1")};
  EXPECT_THAT(verdict("2%@missing", runs, runs), HasSubstr("matches no function"));
  EXPECT_THAT(verdict("Dr=2%", runs, runs), HasSubstr("'Dr' is not on both sides"));
  EXPECT_THAT(verdict("2%", runs, runs, {.normalize = true}), HasSubstr("no room"));
  EXPECT_THAT(verdict("5%@main", runs, runs, {.normalize = true}), HasSubstr("no room"));
  EXPECT_EQ(verdict("5%@^a$", runs, runs, {.normalize = true}), "kept");
  EXPECT_THROW(Gate("lots"), Error);
}

TEST(Gate, RefusesAnEmptyOrIncompleteSide) {
  EXPECT_THAT(verdict("5%", runs_costing({1000}), runs_costing({0})), HasSubstr("a new run has no Ir"));
  EXPECT_THAT(verdict("5%", runs_costing({0}), runs_costing({0})), HasSubstr("a base run has no Ir"));
  const Profile cut = parse_bytes("main;a 5\nmain;b", {.input = {.allow_partial = true}});
  EXPECT_THAT(verdict("5%", {parse("main;a 5\nmain;b 5")}, {cut}), HasSubstr("part of a new recording is missing"));
}

TEST(Gate, NoMissesAndNoLeaksAreAResult) {
  const Runs runs = {parse("events: Ir DLmr\nfn=main\n1 100 0")};
  EXPECT_EQ(verdict("DLmr=0", runs, runs), "kept");
}

TEST(Gate, RefusesASelectionThatMatchesNothing) {
  const auto with = [](std::string_view passes, std::string_view new_stacks) {
    return verdict("5%", {after(counted("main;lex 100\nmain;parse 100"), passes)},
                   {after(counted(new_stacks), passes)});
  };
  EXPECT_THAT(with("--focus prase", "main;parse 500"), HasSubstr("'prase' matches nothing"));
  EXPECT_THAT(with("--focus lex --focus parse", "main;lex 100\nmain;read 500"), HasSubstr("'parse' matches nothing"));
  EXPECT_THAT(with("--ignore prase", "main;lex 100"), HasSubstr("'prase' matches nothing"));
  EXPECT_EQ(with("--ignore parse", "main;lex 100"), "kept");
}

TEST(Gate, RefusesALimitOnAFunctionThatIsGone) {
  const Runs base = {counted("main;parse;parse_int 100\nmain;checksum 100")};
  const Runs renamed = {counted("main;parse 100\nmain;crc 900")};
  EXPECT_THAT(verdict("5%@checksum", base, renamed), HasSubstr("the new side lacks 'checksum'"));
  EXPECT_THAT(verdict("5%@^(parse|checksum)$", base, renamed), HasSubstr("the new side lacks 'checksum'"));
  EXPECT_EQ(verdict("5%@^parse", base, renamed), "kept");  // what parse_int did is still counted
}

TEST(Gate, ComparesCostAndNotCountsAtDifferentRates) {
  EXPECT_EQ(verdict("5%", {sampled(100, 1000)}, {sampled(100, 10000)}), "exceeded");
  EXPECT_THAT(verdict("cpu-clock-samples=5%", {sampled(100, 1000)}, {sampled(100, 10000)}),
              HasSubstr("different rates"));
  const auto firefox = [](double interval) {
    return parse(fmt::format(R"({{"meta": {{"preprocessedProfileVersion": 49, "interval": {}}}, "threads": [{{
        "stringArray": ["f"], "funcTable": {{"name": [0]}}, "frameTable": {{"func": [0]}},
        "stackTable": {{"frame": [0], "prefix": [null]}}, "samples": {{"stack": [0], "weight": [1000]}}}}]}})",
                             interval));
  };
  EXPECT_EQ(verdict("5%", {firefox(1)}, {firefox(1)}), "kept");
  EXPECT_EQ(verdict("5%", {firefox(1)}, {firefox(2)}), "exceeded");
  EXPECT_EQ(verdict("5%", {firefox(1)}, {firefox(2), firefox(2), firefox(1)}), "exceeded");
  EXPECT_EQ(verdict("5%", {round_trip(firefox(1), "folded")}, {round_trip(firefox(2), "callgrind")}), "exceeded");
}

TEST(Gate, NeverComparesPeriodsWithCounts) {
  const Runs periods = {parse("app;work 125000")};  // as other tools fold perf's output
  EXPECT_THAT(verdict("2%", periods, {sampled(200, 1000)}), HasSubstr("does not say what they stand for"));
  EXPECT_THAT(verdict("2%", periods, {sampled(200, 1000)}, {.metric = "samples"}), HasSubstr("only some runs say"));
  EXPECT_THAT(verdict("2%", periods, {parse("app;work 100")}), HasSubstr("seems to hold periods"));
  EXPECT_EQ(verdict("2%", periods, {sampled(200, 1000)}, {.new_metric = "cpu-clock"}), "exceeded");
  EXPECT_THAT(verdict("2%", {sampled(9, 1000)}, {sampled(9, 1000)}, {.new_metric = "cpu-clock-samples"}),
              HasSubstr("cannot be compared"));
}

TEST(Gate, RefusesMetricsThatDoNotCorrespond) {
  for (const char* event : {"cycles", "cpu-clock:u", "offcpu-time"})
    EXPECT_THAT(verdict("2%", {sampled(9, 1000)}, {sampled(9, 1000, event)}), HasSubstr("neither side has")) << event;
  EXPECT_EQ(verdict("2%", {sampled(9, 1000, "cycles")}, {sampled(9, 1000, "cpu_core/cycles/P")}), "kept");
  EXPECT_THAT(verdict("2%", {parse("events: Ir Dr\nfn=a\n1 5 5")}, {parse("events: Dr\nfn=a\n1 5")}),
              HasSubstr("the new side lacks Ir"));
}

TEST(Gate, GivesOneVerdictInEveryFormat) {
  const auto gprof = [](std::string_view seconds) {
    return parse(
        fmt::format("Flat profile:\n\nEach sample counts as 0.01 seconds.\n"
                    "  %   cumulative   self              self     total\n"
                    " time   seconds   seconds    calls  ms/call  ms/call  name\n"
                    "100.00      {0}     {0}        1    10.00    10.00  work\n",
                    seconds));
  };
  for (const char* format : {"callgrind", "pprof", "folded", "perf-script", "firefox", "emacs", "db"}) {
    const auto between = [&](const Profile& base, const Profile& next) {
      return verdict("2%", {round_trip(base, format)}, {round_trip(next, format)});
    };
    EXPECT_EQ(between(sampled(100, 1000, "cycles"), sampled(108, 1000, "cycles")), "kept") << format;
    EXPECT_EQ(between(sampled(100, 1000, "cycles"), sampled(140, 1000, "cycles")), "exceeded") << format;
    EXPECT_EQ(between(gprof("1.00"), gprof("1.08")), "kept") << format;
    EXPECT_EQ(between(parse("a 100"), parse("a 110")), "kept") << format;
    EXPECT_EQ(between(counted("a 100"), counted("a 103")), "exceeded") << format;
  }
}

TEST(Gate, SurvivesAnOutlierOnEitherSide) {
  const Runs steady = runs_costing({1000, 1001, 1002, 1003, 1004});
  const Runs slower = runs_costing({1200, 1201, 1202, 1203, 1204});
  EXPECT_EQ(verdict("5%", steady, runs_costing({1200, 1201, 1202, 1203, 9000})), "exceeded");
  EXPECT_EQ(verdict("5%", steady, runs_costing({1200, 1201, 1202, 1203, 10})), "exceeded");
  EXPECT_EQ(verdict("5%", runs_costing({1000, 1001, 1002, 1003, 9000}), slower), "exceeded");
  EXPECT_EQ(verdict("5%", runs_costing({1000, 1001, 9000}), runs_costing({1200, 1201, 1202})), "exceeded");
  EXPECT_EQ(verdict("5%", steady, runs_costing({1000, 1001, 1002, 1003, 9000})), "kept");
  EXPECT_EQ(verdict("5%", runs_costing({10, 1001, 1002, 1003, 1004}), steady), "kept");
}

TEST(Diff, ItsFiguresLeaveOutARunThatIsFarFromTheOthers) {
  const Runs base = runs_costing({1000, 1001, 1002, 1003, 1004});
  const Runs next = runs_costing({2000, 2001, 2002, 2005, 9000});
  const DiffReport report = Comparison(base, next).report();
  EXPECT_EQ(report.outliers, 1);
  EXPECT_EQ(report.totals.front().change.next, 2002);
  EXPECT_TRUE(report.rows.front().self.is_real);
}

TEST(GateProperty, AWorseNewRunNeverTurnsAFailureIntoAPass) {
  std::mt19937 random(1);
  int failures = 0;
  for (int round = 0; round < 400; ++round) {
    const auto draw = [&](double mean) {
      std::vector<Cost> costs(1 + random() % 10);
      for (Cost& cost : costs) cost = std::llround(mean * std::lognormal_distribution(0.0, 0.05)(random));
      return costs;
    };
    const auto as_runs = [&](const std::vector<Cost>& costs) {
      Runs runs = runs_costing(costs);
      if (round % 2 == 0) return runs;
      for (Profile& run : runs) run.metrics.stored.front().unit = kSamplesUnit;
      return runs;
    };
    const Runs base = as_runs(draw(1000));
    std::vector<Cost> next = draw(1150);
    if (verdict("2%", base, as_runs(next)) == "kept") continue;
    ++failures;
    next[random() % next.size()] += Cost{1} << random() % 16;
    EXPECT_NE(verdict("2%", base, as_runs(next)), "kept") << round;
  }
  EXPECT_GT(failures, 200);
}

/// The rows of a comparison after the passes.
std::string rows_after(std::string_view passes, Runs runs, const DiffOptions& options = {}) {
  std::vector<HeldLog> logs(runs.size());
  run_passes_jointly(runs, 1, std::vector(runs.size(), passes_of(passes)), options, logs);
  std::string rows;
  for (const DiffRow& row : Comparison({&runs.front(), 1}, {&runs.back(), 1}, options).report().rows)
    rows += fmt::format("{} {:.0f} -> {:.0f}\n", row.name, row.self.base, row.self.next);
  return rows;
}

TEST(DiffThreshold, HidesOnlyWhatIsCheapOnBothSides) {
  const Runs runs = {counted("main 9851\nmain;a.isra.0 99\nmain;b 50"),
                     counted("main 9849\nmain;a.isra.1 101\nmain;b 50")};
  EXPECT_EQ(rows_after("--threshold 1%", runs), "a.isra.1 99 -> 101\nmain 9901 -> 9899\n");
  EXPECT_EQ(rows_after("--rename ^a.*=>c --threshold 1%", runs), "c 99 -> 101\nmain 9901 -> 9899\n");
}

TEST(DiffThreshold, GoesByTheComparedMetricHoweverItIsNamed) {
  ProfileBuilder builder({{"samples", "count"}, {"cpu", "nanoseconds"}});
  builder.add_stack({{"main"}, {"a"}}, {1, 2000});
  builder.add_stack({{"main"}, {"b"}}, {1, 500});
  const Runs runs(2, std::move(builder).finish());
  for (const char* metric : {"cpu", "nanoseconds"})
    EXPECT_EQ(rows_after("--threshold 1000", runs, {.metric = metric}), "a 2000 -> 2000\nmain 500 -> 500\n");
}

}  // namespace
}  // namespace profkit
