#include <fmt/format.h>
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

TEST(Hide, ChargesTheNearestVisibleCaller) {
  const Profile profile = parse(R"(
      main;libc.so!qsort;compare 7
      main;libc.so!qsort 3)");
  EXPECT_EQ(stacks(after(profile, "--hide libc.so")), text(R"(
      main 3
      main;compare 7)"));
}

TEST(Hide, KeepsCostThatHasNoVisibleCaller) {
  const Profile profile = parse(R"(
      libc.so!start;main 7
      libc.so!start 3)");
  EXPECT_EQ(stacks(after(profile, "--hide libc.so")), text(R"(
      [no visible caller] 3
      main 7)"));
}

TEST(Hide, MatchesObjectsByGlobAndIgnoresTheirVersion) {
  const Profile profile = parse("main;/lib/libuno.so.3!a;/opt/libuno_x.so!b;git`c 1");
  EXPECT_EQ(stacks(after(profile, "--hide libuno.so")), "main;/opt/libuno_x.so!b;git`c 1\n");
  EXPECT_EQ(stacks(after(profile, "--hide libuno*,git")), "main 1\n");
  EXPECT_EQ(stacks(after(profile, "--hide /opt/*")), "main;/lib/libuno.so.3!a;git`c 1\n");
  EXPECT_EQ(stacks(after(profile, "--hide ???")), "/lib/libuno.so.3!a;/opt/libuno_x.so!b;git`c 1\n");
}

TEST(Hide, MatchesSourceFiles) {
  const Profile profile = load_testdata("callgrind/callgrind.out.callers2");
  EXPECT_EQ(costs(after(profile, "--hide-file lib.c")), costs(after(profile, "--hide libmid.so")));
  EXPECT_EQ(costs(after(profile, "--hide-file */cg/l*.c")), costs(after(profile, "--hide-function ^mid$")));
}

TEST(Hide, NamesTheNearestMatchesOfAPatternThatMisses) {
  Messages log;
  after(load_testdata("callgrind/callgrind.out.plain"), "--hide libmd.so", log);
  EXPECT_THAT(log.warnings, HasSubstr("no object matches 'libmd.so'; nearest: 'libmid.so'"));
}

TEST(Hide, RefusesABadRegex) { EXPECT_THROW(Selector::functions("(a"), Error); }

constexpr std::string_view kTwoCallers = R"(
    events: Ir
    fn=main
    cfn=a
    calls=1 0
    1 10010
    cfn=b
    calls=1 0
    2 1100
    fn=a
    cfn=mid
    calls=1 0
    11 10010
    fn=b
    cfn=mid
    calls=100 0
    21 1100
    fn=mid
    30 1010
    cfn=slow
    calls=1 0
    31 10000
    cfn=fast
    calls=100 0
    31 100
    fn=slow
    40 10000
    fn=fast
    50 100)";

TEST(HideInGraph, TellsCallersApartByTheirCounts) {
  Messages log;
  const Profile result = after(parse(kTwoCallers), "--hide-function mid", log);
  EXPECT_EQ(arcs(result), text(R"(
      a -> slow 1x ~10000
      b -> fast 100x ~100
      main -> a 1x 10010
      main -> b 1x 1100)"));
  EXPECT_THAT(costs(result), HasSubstr("a ~10 10010\nb ~1000 1100\n"));
  EXPECT_THAT(log.notes, HasSubstr("1,010 Ir of self cost (9.1% of the total), and 2 of 4 arcs"));
}

TEST(HideInGraph, IsExactWhereNoVisibleCodeRunsBelow) {
  Messages log;
  const Profile result = after(parse(kTwoCallers), "--hide-function mid|slow|fast", log);
  EXPECT_EQ(costs(result), text(R"(
      a 10010 10010
      b 1100 1100
      main 0 11110)"));
  EXPECT_THAT(log.notes, IsEmpty());
}

TEST(HideInGraph, PutsTheCostOnTheLineOfTheCall) {
  const std::string file = written(after(parse(kTwoCallers), "--hide-function mid|slow|fast"), "callgrind");
  EXPECT_THAT(file, HasSubstr("\n11 10010\n"));
  EXPECT_THAT(file, HasSubstr("\n21 1100\n"));
}

TEST(HideInGraph, EstimatesStayMarkedInTheFile) {
  const Profile result = after(parse(kTwoCallers), "--hide-function mid");
  EXPECT_THAT(written(result, "callgrind"),
              HasSubstr("desc: Pass: --hide-function mid\ndesc: Estimated: up to 1,010 Ir"));
  EXPECT_EQ(costs(round_trip(result, "callgrind")), costs(result));
  EXPECT_EQ(arcs(round_trip(result, "callgrind")), arcs(result));
}

TEST(HideInGraph, KeepsTheTotalWhereArcsAndCalleesDisagree) {
  const Profile profile = parse(R"(
      events: Time Memory
      fn=main
      1 5 0
      cfn=lib
      calls=1 0
      1 30 -8
      fn=lib
      2 10 -20
      cfn=callback
      calls=1 0
      2 15 16
      fn=callback
      3 15 16)");
  const Profile result = after(profile, "--hide-function lib");
  EXPECT_EQ(result.totals(), profile.totals());
  EXPECT_EQ(row_of_function(result, "main").self, 15);
}

TEST(HideInGraph, HandlesAHubWithThousandsOfCallersAndCallees) {
  std::string file = "events: Ir\n";
  std::string hub = "fn=hub\n0 3000\n";
  for (int i = 1; i <= 1500; ++i) {
    file += fmt::format("fn=in{0}\ncfn=hub\ncalls=2 0\n0 {0}2\nfn=out{0}\n0 {0}0\n", i);
    hub += fmt::format("cfn=out{0}\ncalls=2 0\n0 {0}0\n", i);
  }
  const Profile profile = parse(file + hub);
  const Profile result = after(profile, "--hide-function hub");
  expect_conserved(profile, result);
  EXPECT_LT(result.graph()->arcs.size(), 3 * 1500);
}

TEST(HideInGraph, ConservesEveryEventOfARealProfile) {
  const Profile profile = load_testdata("writer.cg.zst");
  expect_conserved(profile, after(profile, "--hide libuno_*,libc.so"));
}

TEST(HideProperty, ConservesEveryMetricThroughRecursionAndCycles) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const RandomRun run(seed, 4 + seed % 20, 3);
    expect_conserved(run.graph, after(run.graph, seed % 2 == 0 ? "--hide lib1.so" : "--hide lib0.so,lib2.so"));
  }
}

TEST(HideProperty, IsExactOnWholeContexts) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomRun run(seed);
    EXPECT_EQ(costs(after(run.contexts, "--hide lib1.so")), costs(after(run.stacks, "--hide lib1.so"))) << seed;
  }
}

TEST(HideProperty, WhatIsNotMarkedAsEstimatedIsTrue) {
  int exact = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomRun run(seed, 20);
    const Profile truth = after(run.stacks, "--hide lib1.so");
    const Profile result = after(run.graph, "--hide lib1.so");
    for (const TopRow& row : top(result).rows) {
      // An estimate of the self cost may exceed the true inclusive cost, which then gives way.
      EXPECT_EQ(row.inclusive, std::max(row.self, row_of_function(truth, row.name).inclusive)) << seed;
      if (row.is_self_estimated) continue;
      EXPECT_EQ(row.self, row_of_function(truth, row.name).self) << seed;
      ++exact;
    }
  }
  EXPECT_GT(exact, 1000);
}

}  // namespace
}  // namespace profkit
