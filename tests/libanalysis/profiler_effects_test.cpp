#include <fmt/format.h>

#include "tests/support/profiles.h"

namespace profkit {
namespace {

TEST(Stitch, AttachesWhereTheOverlapLeavesOneChoice) {
  const Profile profile = parse(R"(
      main;load;parse;scan 1
      main;save;parse;emit 1
      [cut off];parse;scan;peek 2
      [cut off];parse;other 4
      [cut off];unseen 8)");
  const Profile result = after(profile, "--stitch");
  EXPECT_EQ(stacks(result), text(R"(
      [cut off];parse;other 4
      [cut off];unseen 8
      main;load;parse;scan 1
      main;load;parse;scan;peek 2
      main;save;parse;emit 1)"));
  EXPECT_THAT(costs(result), HasSubstr("load 0 ~3\n"));
}

TEST(Stitch, HeedsTheCallersInOtherCutOffStacks) {
  const Profile profile = parse("main;sort;compare 1\n[cut off];sort;compare;key 2\n[cut off];index;sort;compare 4");
  EXPECT_EQ(stacks(after(profile, "--stitch")), stacks(profile));
}

TEST(Stitch, RestoresTheStartUpFramesOfEmacs) {
  const Profile profile = load_testdata("emacs/emacs28-cpu.profile");
  EXPECT_EQ(row_of_function(profile, "normal-top-level").inclusive, 448);
  EXPECT_EQ(row_of_function(after(profile, "--stitch"), "normal-top-level").inclusive, 452);
}

TEST(CutOff, PerfStacksAtItsLimitGetTheRoot) {
  const auto sample = [](int depth) {
    std::string record = "app 1 1.0: 1 cycles:\n";
    for (int i = 0; i < depth; ++i) record += "\t10 recurse (/bin/app)\n";
    return record + "\n";
  };
  EXPECT_EQ(costs(parse_bytes(sample(126) + sample(127))), "[cut off] 0 1\nrecurse 2 2\n");
  EXPECT_EQ(costs(parse_bytes(sample(127) + sample(128))), "recurse 2 2\n");
  EXPECT_EQ(costs(after(parse_bytes(sample(127)), "--show-only libc.so")), "[cut off] 1 1\n");
}

constexpr std::string_view kBusyCalls = R"(
    events: Time
    fn=main
    0 100
    cfn=loop
    calls=1 0
    0 900
    fn=loop
    0 500
    cfn=tiny
    calls=100 0
    0 400
    fn=tiny
    0 400)";

TEST(SubtractOverhead, TakesItFromEveryCallAndFromTheCallersAbove) {
  const Profile profile = parse(kBusyCalls);
  EXPECT_EQ(costs(after(profile, "--subtract-overhead 3")), "loop ~497 ~597\nmain 100 ~697\ntiny ~100 ~100\n");
  EXPECT_EQ(costs(after(profile, "--subtract-overhead 9+2")), "loop ~291 ~291\nmain ~98 ~389\ntiny ~0 ~0\n");
}

TEST(SubtractOverhead, FitsTheUnprofiledTotal) {
  for (const Cost total : {1000, 596, 50}) {
    const Cost left = after(parse(kBusyCalls), fmt::format("--subtract-overhead total={}", total)).totals()[0];
    EXPECT_LE(std::abs(left - total), 2);
  }
  EXPECT_LE(std::abs(after(load_testdata("xdebug/cachegrind.out.work"), "--subtract-overhead total=10ms").totals()[0] -
                     1'000'000),
            10);
  EXPECT_THAT(error_after(parse(kBusyCalls), "--subtract-overhead total=2000"),
              HasSubstr("more than the profile's total"));
  EXPECT_THAT(error_after(parse(kBusyCalls), "--subtract-overhead 5ns"), HasSubstr("counts events"));
  EXPECT_THAT(error_after(parse("a;b 1"), "--subtract-overhead 5"), HasSubstr("no call counts"));
}

TEST(SubtractOverhead, LeavesARealGraphBalancedAndWithoutNegativeCosts) {
  const Profile profile = load_testdata("writer.cg.zst");
  const Profile result = after(profile, "--subtract-overhead 10+5");
  EXPECT_LT(result.totals()[0], profile.totals()[0] * 9 / 10);
  const CostMatrix before = entering_costs(*profile.graph()), now = entering_costs(*result.graph());
  ASSERT_EQ(before.size(), now.size());
  for (std::size_t node = 0; node < now.size(); ++node) {
    ASSERT_GE(now[node][0], std::min<Cost>(before[node][0], 0));
    ASSERT_LE(now[node][0], std::max<Cost>(before[node][0], 0));
  }
  for (const std::size_t row : result.graph()->arcs.ids()) ASSERT_GE(result.graph()->arcs.costs(row)[0], 0);
  for (const std::size_t row : result.graph()->self.ids()) ASSERT_GE(result.graph()->self.costs(row)[0], 0);
}

TEST(TopError, FollowsTheNumberOfSamples) {
  const Profile profile = parse("main;a 400\nmain;b 2100");
  const TopRow row = top(profile, {.sort = SortBy::name, .error = true}).rows[0];
  EXPECT_EQ(row.self_margin, 39);  // 1.96 times the root of 400
  EXPECT_EQ(top(profile, {.sort = SortBy::inclusive, .error = true}).rows[0].inclusive_margin, 98);
  EXPECT_THROW(top(parse(kBusyCalls), {.error = true}), Error);
}

}  // namespace
}  // namespace profkit
