#include <fmt/format.h>

#include <random>

#include "libanalysis/model/project.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

// Stacks give the truth. A graph of the same run must give it too, or say that it cannot, and enclose it.
namespace profkit {
namespace {

std::string random_options(unsigned seed) {
  constexpr const char* kOptions[] = {"--hide lib{1}.so",     "--hide-function f{0}$", "--show-only lib0.so,lib{1}.so",
                                      "--focus f{0}$",        "--focus f[{0}{1}]$",    "--ignore f{0}$",
                                      "--prune f{0}$",        "--prune f[{0}{1}]$",    "--root-at f{0}$",
                                      "--rename f{0}$=>f{1}", "--collapse lib{1}.so",  "--fold-recursion"};
  std::mt19937 random(seed);
  std::string options;
  for (unsigned count = 1 + seed % 3; count > 0; --count) {
    const char* option = kOptions[random() % std::size(kOptions)];
    const auto function = 1 + random() % 7;
    options += fmt::format(fmt::runtime(option), function, 1 + random() % 2) + ' ';
  }
  return options;
}

using Key = std::pair<std::string, std::string_view>;

std::map<Key, TopRow> by_name(const TopReport& report) {
  std::map<Key, TopRow> rows;
  for (const TopRow& row : report.rows) rows[{std::string(row.object).append(row.file), row.name}] = row;
  return rows;
}

TEST(GraphPassesProperty, TheTruthLiesWithinTheBoundsAndUnmarkedFiguresAreTrue) {
  int open = 0;
  int decided = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    const std::string options = random_options(seed);
    SCOPED_TRACE(fmt::format("{}: {}", seed, options));
    const RandomRun run(seed, 8 + seed % 16, 2);
    const TopOptions metric{.metric = seed % 5 == 0 ? "m1" : "m0"};
    const Profile true_result = after(run.stacks, options);
    std::map<Key, TopRow> truth = by_name(top(true_result, metric));
    Profile bounded = run.graph;
    std::map<Key, TopRow> rows = by_name(top_with_bounds(bounded, passes_of(options), metric));
    for (const auto& [key, row] : truth) EXPECT_TRUE(rows.contains(key)) << key.second;
    for (const auto& [key, row] : rows) {
      const auto [low, high] = row.self_bounds.value_or(Range{1, 0});
      EXPECT_TRUE(low <= truth[key].self && truth[key].self <= high) << key.second;
      EXPECT_TRUE(low <= row.self && row.self <= high) << key.second;
      ++(low == high ? decided : open);
    }
    const Profile result = after(run.graph, options);
    for (const auto& [key, row] : by_name(top(result, metric))) {
      EXPECT_TRUE(row.is_self_estimated || row.self == truth[key].self) << key.second;
      // In a graph the placeholder also calls the visible roots.
      if (key.second == "[no visible caller]") continue;
      EXPECT_TRUE(row.is_inclusive_estimated || row.inclusive == truth[key].inclusive) << key.second;
    }
  }
  EXPECT_GT(open, 1000);
  EXPECT_GT(decided, 1000);
}

TEST(GraphPassesProperty, WholeContextsGiveTheTrueSelfCosts) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    const std::string options = random_options(seed);
    const RandomRun run(seed);
    const Profile truth = after(run.stacks, options);
    const Profile result = after(run.contexts, options);
    EXPECT_EQ(result.totals(), truth.totals()) << seed << options;
    for (const auto& [key, row] : by_name(top(truth))) {
      EXPECT_EQ(by_name(top(result))[key].self, row.self) << seed << options;
    }
  }
}

TEST(GraphPassesProperty, RelabellingCommutesWithProjection) {
  const auto projected = [](Profile profile) {
    profile.body = project(*profile.stacks(), profile.symbols);
    return profile;
  };
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Profile stacks = RandomRun(seed).stacks;
    for (const char* options : {"--rename f4=>f1", "--collapse lib1.so", "--fold-recursion"}) {
      EXPECT_EQ(arcs(after(projected(stacks), options)), arcs(projected(after(stacks, options)))) << seed << options;
    }
  }
}

TEST(GraphPassesProperty, CuttingAtOneFunctionKeepsTheTrueTotalAndABalancedGraph) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomRun run(seed, 8, 2);
    for (const char* options : {"--focus f3", "--ignore f3", "--prune f3", "--root-at f3"}) {
      const Profile result = after(run.graph, options);
      EXPECT_EQ(result.totals(), after(run.stacks, options).totals()) << seed << options;
      const CostMatrix entering = entering_costs(*result.graph());
      for (const NodeId node : result.graph()->nodes.ids()) {
        const std::string_view name = result.symbols.name(result.graph()->nodes[node].function);
        EXPECT_TRUE(name == "f0" || name == "f3" || !any_cost(entering[node])) << seed << options;
      }
    }
  }
}

TEST(GraphPasses, ALeafWithTwoCallersIsSplitExactly) {
  const Profile graph = round_trip(parse("main;a;leaf 30\nmain;b;leaf 70"), "callgrind");
  EXPECT_EQ(costs(after(graph, "--root-at ^a")), "a 0 30\nleaf 30 30\n");
  EXPECT_EQ(costs(after(graph, "--prune ^a")), "a 30 30\nb 0 70\nleaf 70 70\nmain 0 100\n");
}

TEST(Bounds, NeedAProfileWithoutEstimates) {
  Profile folded = after(load_testdata("callgrind/callgrind.out.plain"), "--hide libmid.so");
  EXPECT_THROW(top_with_bounds(folded, {}), Error);
}

TEST(GraphFilter, CallsWithoutCostLeaveTheCountsInDoubt) {
  const Profile profile = parse(R"(
      events: Ir
      fn=main
      1 10
      cfn=f
      calls=100 1
      2 0
      cfn=f
      calls=5 1
      3 10
      fn=f
      1 10)");
  EXPECT_TRUE(after(profile, "--focus main").metadata.provenance.has_estimated_calls);
}

}  // namespace
}  // namespace profkit
