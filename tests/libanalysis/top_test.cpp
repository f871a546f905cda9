#include "libanalysis/model/sum.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

TEST(Top, CountsARecursiveStackOnce) {
  EXPECT_EQ(costs(parse("main;f;g;f;f 5\nmain;f 1\nmain 2")), text(R"(
      f 6 6
      g 0 5
      main 2 8)"));
}

TEST(Top, GroupsByObject) {
  const Profile profile = parse("a.so!x;b.so!y;a.so!z 5\na.so!x;b.so!y 2");
  EXPECT_EQ(costs(profile, {.by = GroupBy::object}), "a.so 5 7\nb.so 2 7\n");
}

TEST(Top, SortsAndLimits) {
  const Profile profile = parse("main;a 5\nmain;b 7\nmain 1");
  const TopReport report = top(profile, {.limit = 2});
  EXPECT_EQ(report.row_count, 3);
  EXPECT_EQ(report.rows.size(), 2);
  EXPECT_EQ(report.rows.front().name, "b");
  EXPECT_EQ(top(profile, {.sort = SortBy::inclusive}).rows.front().name, "main");
  EXPECT_THROW(top(profile, {.sort = SortBy::calls}), Error);
}

TEST(Top, CountsCallsAtAllRecursionLevels) {
  const Profile profile = load_testdata("callgrind/callgrind.out.recs3");
  EXPECT_EQ(row_of_function(profile, "rec").calls, 6);
  EXPECT_EQ(row_of_function(profile, "rec").inclusive, row_of_function(profile, "rec").self);
}

TEST(Top, FindsTheInclusiveCostOfXdebugsRecursion) {
  const Profile profile = load_testdata("xdebug/cachegrind.out.work");
  EXPECT_EQ(row_of_function(profile, "App\\ping").inclusive, 532761);
  EXPECT_FALSE(row_of_function(profile, "App\\ping").is_inclusive_estimated);
  EXPECT_TRUE(row_of_function(profile, "App\\pong").is_inclusive_estimated);
  EXPECT_EQ(row_of_function(profile, "{main}").inclusive, 2614442);  // its arcs claim 11 more than the total
}

TEST(TopProperty, AGraphWithLevelsGivesTheSameAsItsStacks) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomRun run(seed);
    EXPECT_EQ(costs(run.graph), costs(run.stacks)) << seed;
    EXPECT_EQ(costs(round_trip(run.stacks, "callgrind")), costs(run.stacks)) << seed;
  }
}

TEST(TopProperty, WithoutLevelsAnInclusiveCostIsTrueOrMarked) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomRun run(seed, 30);
    for (Node& node : run.graph.graph()->nodes) node.level = Node::kAnyLevel;
    for (const GroupBy by : {GroupBy::function, GroupBy::object}) {
      const TopReport truth = top(run.stacks, {.by = by, .sort = SortBy::name});
      const TopReport report = top(run.graph, {.by = by, .sort = SortBy::name});
      ASSERT_EQ(report.rows.size(), truth.rows.size());
      for (std::size_t row = 0; row < truth.rows.size(); ++row) {
        EXPECT_LE(report.rows[row].inclusive, report.total);
        EXPECT_TRUE(report.rows[row].is_inclusive_estimated || report.rows[row].inclusive == truth.rows[row].inclusive)
            << seed;
      }
    }
  }
}

Profile sum_of(const Profile& a, const Profile& b) {
  ProfileSum sum;
  sum.add(a);
  sum.add(b);
  return std::move(sum).finish();
}

TEST(Sum, AddsStacksByName) { EXPECT_EQ(stacks(sum_of(parse("a;b 1\nc 2"), parse("c 5\na 1"))), "a 1\na;b 1\nc 7\n"); }

TEST(Sum, OfStacksAndAGraphIsAGraph) {
  const RandomRun run(1);
  const Profile sum = sum_of(run.stacks, run.graph);
  ASSERT_NE(sum.graph(), nullptr);
  EXPECT_EQ(costs(sum), costs(sum_of(run.stacks, run.stacks)));
}

TEST(Sum, RefusesOverflow) {
  const Profile huge = parse("a 9000000000000000000");
  EXPECT_THROW(sum_of(huge, huge), Error);
}

}  // namespace
}  // namespace profkit
