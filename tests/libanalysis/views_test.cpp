#include <fmt/format.h>

#include "libanalysis/attribution/expand.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/reports/tables.h"
#include "libanalysis/support/units.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

std::string tree(const Profile& profile, const TreeOptions& options = {}) {
  std::string result;
  for (const TreeNode& node : call_tree(profile, options).nodes) {
    result += fmt::format("{:{}}{} {} {}\n", "", 2 * node.depth, profile.symbols.name(node.function), node.total.now,
                          node.self.now);
  }
  return result;
}

constexpr std::string_view kProgram = "main;parse;alloc 30\nmain;parse 10\nmain;draw;alloc 55\nmain 5";

TEST(CallTree, GoesFromTheRootsOrFromTheLeaves) {
  EXPECT_EQ(tree(parse(kProgram)), text(R"(
      main 100 5
        draw 55 0
          alloc 55 55
        parse 40 10
          alloc 30 30)"));
  EXPECT_EQ(tree(parse(kProgram), {.inverted = true, .least_share = 0.1, .most_depth = 2}), text(R"(
      alloc 85 0
        draw 55 0
        parse 30 0
      parse 10 0
        main 10 10)"));
  EXPECT_EQ(tree(parse(kProgram), {.most_nodes = 3}), "main 100 5\n  draw 55 0\n    alloc 55 55\n");
}

TEST(Expand, UsesCallCountsAndSaysThatItEstimates) {
  const Profile stacks = expanded(load_testdata("callgrind/callgrind.out.plain"));
  EXPECT_THAT(profkit::stacks(stacks), HasSubstr("main;a;mid;cb1 80013\n"));
  for (const char* format : {"pprof", "perf-script", "db"}) {
    EXPECT_TRUE(row_of_function(round_trip(stacks, format), "a").is_inclusive_estimated) << format;
  }
  EXPECT_FALSE(row_of_function(stacks, "a").is_self_estimated);
  EXPECT_TRUE(row_of_function(after(stacks, "--hide libmid.so"), "a").is_self_estimated);
}

TEST(ExpandProperty, KeepsEverySelfCostThroughCycles) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomRun run(seed, 4 + seed % 30, 3);
    const Profile result = expanded(run.graph);
    validate(result);
    for (const char* metric : {"m0", "m2"}) {
      for (const TopRow& row : top(run.stacks, {.metric = metric}).rows)
        EXPECT_EQ(row_of_function(result, row.name, metric).self, row.self) << seed;
    }
  }
}

TEST(ExpandProperty, GivesTheTrueStacksFromWholeContexts) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RandomRun run(seed);
    EXPECT_EQ(stacks(expanded(run.contexts)), stacks(run.stacks)) << seed;
    EXPECT_FALSE(call_tree(run.contexts).is_estimated) << seed;
  }
}

TEST(Expand, StaysInProportionToARealGraph) {
  const Profile graph = load_testdata("writer.cg.zst");
  const Profile result = expanded(graph);
  EXPECT_EQ(result.totals(), graph.totals());
  EXPECT_LT(result.stacks()->table.size(), 5 * graph.graph()->arcs.size());
}

TEST(CallersProperty, ACallCountsEachStackOnceOrIsMarked) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomRun run(seed);
    const auto arcs_of = [](const Profile& profile) {
      const Metric& metric = profile.metrics.find("");
      std::map<std::pair<Groups::Id, Groups::Id>, GroupArc> arcs;
      for (const GroupArc& arc : group_arcs(profile, metric, make_groups(profile.symbols)))
        arcs[{arc.caller, arc.callee}] = arc;
      return arcs;
    };
    auto truth = arcs_of(run.stacks);
    for (const auto& [ends, arc] : arcs_of(run.graph)) {
      EXPECT_TRUE(arc.is_inclusive_estimated || arc.inclusive == truth[ends].inclusive) << seed;
      EXPECT_LE(arc.inclusive, run.graph.totals().front());
    }
  }
}

std::string lines(const Profile& profile, std::string_view function) {
  std::string result;
  for (const LineCost& line : line_costs(profile, profile.metrics.find(""), find_functions(profile, function))) {
    result += fmt::format("{}:{} {} {}{}\n", profile.symbols.files[line.file], line.line, line.self,
                          line.is_estimated ? "~" : "", line.inclusive);
  }
  return result;
}

TEST(Lines, CountARecursiveCallOnceInStacksAndGraphs) {
  const Profile profile = parse(
      "app 1 1.0: 5 cycles:\n\t1 walk (/app)\n  w.c:2\n\t2 walk (/app)\n  w.c:3\n\t2 walk (/app)\n  w.c:3\n\n"
      "app 1 1.1: 7 cycles:\n\t3 leaf\n  l.h:9 (inlined)\n\t3 walk (/app)\n  w.c:4\n\t2 walk (/app)\n  w.c:3\n");
  for (const Profile& body : {profile, round_trip(profile, "callgrind")}) {
    EXPECT_EQ(lines(body, "walk"), "w.c:2 5 5\nw.c:3 0 12\nw.c:4 0 7\n");
    EXPECT_EQ(lines(body, "leaf"), "l.h:9 7 7\n");
  }
}

TEST(FindFunctions, PrefersTheWholeName) {
  const Profile profile = parse("free;_int_free;parse(int);parse_all() 1");
  EXPECT_EQ(find_functions(profile, "free").size(), 1);
  EXPECT_EQ(find_functions(profile, "parse").size(), 1);
  EXPECT_EQ(find_functions(profile, "^pars").size(), 2);
}

TEST(Names, AreShortenedStepByStep) {
  const std::string name = "app::Cache<std::string, int>::lookup(std::string const&, int) const";
  EXPECT_EQ(fitted_name(name, 80), name);
  EXPECT_EQ(fitted_name(name, 60), "app::Cache<>::lookup(std::string const&, int) const");
  EXPECT_EQ(fitted_name(name, 30), "app::Cache::lookup");
  EXPECT_EQ(fitted_name(name, 15), "Cache::lookup");
  EXPECT_EQ(fitted_name(name, 10), "lookup");
  EXPECT_EQ(fitted_name(name, 5), "lo...");
}

TEST(Names, KeepWhatTellsTheFunctionWhenBare) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"void std::sort<__gnu_cxx::__normal_iterator<int*>, rank>(__gnu_cxx::__normal_iterator<int*>, rank)",
       "std::sort"},
      {"std::pair<int, long> const& (anonymous namespace)::pick<2>(int (*)(int)) [clone .isra.0]", "pick"},
      {"decltype (g({parm#1})) app::call<int>(int)", "app::call"},
      {"bool __gnu_cxx::operator!=<int const*, std::vector<int> >(int)", "__gnu_cxx::operator!="},
      {"std::basic_ostream<char>& std::operator<< <char>(std::basic_ostream<char>&)", "std::operator<<"},
      {"app::Box::operator unsigned long() const", "app::Box::operator unsigned long"},
      {"operator new(unsigned long)", "operator new"},
      {"app::Less::operator()(int, int) const", "app::Less::operator()"},
      {"app::name[abi:cxx11](int) const::{lambda(char)#2}::operator()(char) const", "app::name::{lambda#2}"},
      {"<alloc::vec::Vec<T, A> as core::ops::drop::Drop>::drop", "alloc::vec::Vec::drop"},
      {"core::ptr::drop_in_place::<shop::Cart>", "core::ptr::drop_in_place"},
      {"net/http.(*conn).serve", "net/http.(*conn).serve"},
      {"total (shop/cart.py:12)", "total (shop/cart.py:12)"},
      {"<module>", "<module>"},
      {"(below main)", "(below main)"},
  };
  for (const auto& [name, bare] : cases) EXPECT_EQ(bare_name(name), bare);
  EXPECT_THAT(short_names("net/http.(*conn).serve"),
              ElementsAre("net/http.(*conn).serve", "http.(*conn).serve", "(*conn).serve", "serve"));
  EXPECT_THAT(short_names("tcache_init.part.0"), ElementsAre("tcache_init.part.0"));
}

TEST(Units, AreMadeForPeople) {
  EXPECT_EQ(in_human_units(2614442, "10ns"), "26.1 ms");
  EXPECT_EQ(in_human_units(999'999, "bytes"), "1.00 MB");
  EXPECT_EQ(in_human_units(96966, "events"), "96,966");
  EXPECT_EQ(in_human_units(-3093825638, "events"), "-3.09 G");
}

}  // namespace
}  // namespace profkit
