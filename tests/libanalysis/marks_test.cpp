// A figure without a mark is true.

#include <cstdlib>

#include "tests/support/mark_check.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

unsigned number_from_environment(const char* name, unsigned otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : parse_integer<unsigned>(text).value_or(otherwise);
}

TEST(MarksProperty, EveryUnmarkedFigureOfEveryReportIsTrue) {
  const unsigned first = number_from_environment("PROFKIT_FIRST_CASE", 0);
  const unsigned count = number_from_environment("PROFKIT_CASES", 2000);
  MarkTally tally;
  for (unsigned seed = first; seed < first + count; ++seed) {
    const std::string faults = check_random_chain(seed, tally);
    EXPECT_TRUE(faults.empty()) << "case " << seed << ": " << faults;
  }
  RecordProperty("exact", std::to_string(tally.exact));
  RecordProperty("marked", std::to_string(tally.marked));
  // Marking everything would pass too.
  EXPECT_GT(tally.exact, tally.marked / 2);
}

TEST(Marks, TheRareCasesThatOnceFailedHold) {
  MarkTally tally;
  for (const unsigned seed : {9926U, 10624U, 51103U, 71032U}) EXPECT_EQ(check_random_chain(seed, tally), "") << seed;
}

Profile graph_of(std::string_view stacks) { return round_trip(counted(stacks), "callgrind"); }

Profile after_saving(const Profile& profile, std::string_view options) {
  return round_trip(after(profile, options), "callgrind");
}

TEST(Marks, PruningAFoldedFileKeepsItsTotal) {
  const Profile folded =
      after_saving(graph_of("main 100\nmain;f 10\nmain;f;f 100\nmain;f;f;g 10\nmain;f;f;g;f 100"), "--fold-recursion");
  EXPECT_EQ(after(folded, "--prune ^g$").totals().front(), 320);
}

TEST(Marks, ASecondStepRemembersTheFirst) {
  const Profile graph = graph_of("main 10\nmain;a 10\nmain;a;c 10\nmain;a;c;d 10\nmain;c 10");
  EXPECT_TRUE(row_of_function(after(after_saving(graph, "--ignore ^d$"), "--prune ^a$"), "c").is_self_estimated);
}

TEST(Marks, AnArcThatGotNoShareStillPutsItsPairInDoubt) {
  const Profile result =
      after(graph_of("main;a;x 5\nmain;a;h;x 1\nmain;b;h;x 9\nmain;b;h;y 900"), "--hide-function ^h$");
  const Profile saved = round_trip(result, "callgrind");
  for (const GroupArc& arc : group_arcs(saved, saved.metrics.find(""), make_groups(saved.symbols)))
    EXPECT_EQ(arc.is_inclusive_estimated, saved.symbols.name(static_cast<FunctionId>(arc.caller)) != "main");
}

TEST(Marks, ACycleInAFileWithoutAnyLevelMayBeRecursion) {
  const Profile profile = parse(R"(
      creator: callgrind-3.19.0
      events: Ir
      fn=main
      1 1000
      cfn=a
      calls=1 1
      1 30
      fn=a
      1 20
      cfn=b
      calls=1 1
      1 20
      fn=b
      1 10
      cfn=a
      calls=1 1
      1 10
      totals: 1030)");
  EXPECT_EQ(row_of_function(profile, "a").inclusive, 30);
}

TEST(Marks, ATotalThatRestsOnAnEstimateSaysSoInEveryFormat) {
  const Profile graph = graph_of("main;a;h;x 10\nmain;b;h;y 30");
  EXPECT_FALSE(top(after(graph, "--focus ^a$")).is_total_estimated);
  const Profile result = after(graph, "--focus ^a$ --focus ^x$");
  for (const char* format : {"callgrind", "db", "pprof", "perf-script", "firefox", "folded", "emacs"})
    EXPECT_TRUE(top(round_trip(result, format)).is_total_estimated) << format;
}

TEST(Marks, TheProvenanceNamesThePassesThatEstimated) {
  const Profile result = after(graph_of("main;a;h;x 10\nmain;b;h;y 30"), "--rename a=>c --hide-function ^h$");
  for (const char* format : {"callgrind", "db", "pprof"})
    EXPECT_THAT(round_trip(result, format).metadata.provenance.estimated_by, ElementsAre("--hide-function '^h$'"));
}

TEST(Marks, ManyCommentsDoNotCrowdOutTheMarks) {
  Profile stacks = expanded(graph_of("main;a;h;x 10\nmain;b;h;y 30"));
  for (int number = 0; number < 150; ++number) stacks.metadata.comments.push_back("Note: " + std::to_string(number));
  EXPECT_TRUE(round_trip(stacks, "callgrind").metadata.provenance.has_estimated_paths);
}

TEST(Marks, HidingInEstimatedStacksMarksLinesAndCallsInSql) {
  const Profile result = after(expanded(graph_of("main;a;h;x 10\nmain;b;h;y 30")), "--hide-function ^h$");
  for (const char* view : {"lines", "calls", "samples"}) {
    const DataTable table = Query(std::string("SELECT min(estimated) FROM ") + view).run({{&result, "p"}});
    EXPECT_EQ(std::get<std::int64_t>(table[0][0]), 1) << view;
  }
}

TEST(Marks, PruningKeepsTheTotalOfAMetricWithNegativeCosts) {
  ProfileBuilder builder({{"time"}, {"memory"}});
  builder.add_stack({{"main"}, {"a"}, {"free"}}, {5, -70});
  builder.add_stack({{"main"}, {"b"}, {"free"}}, {5, -10});
  builder.add_stack({{"main"}, {"b"}, {"malloc"}}, {9, 100});
  const Profile graph = round_trip(std::move(builder).finish(), "callgrind");
  const Profile pruned = after(graph, "--prune ^a$");
  EXPECT_THAT(pruned.totals(), ElementsAre(19, 20));
  EXPECT_EQ(row_of_function(pruned, "a", "memory").self, -70);
}

TEST(Arcs, SqlHasTheCostThatCallersShows) {
  const Profile profile = parse("main;f;f;f;f 10");
  const DataTable table = Query("SELECT cost, inclusive FROM calls WHERE caller = 'f'").run({{&profile, "p"}});
  EXPECT_THAT(table.cells, ElementsAre(Datum(std::int64_t{30}), Datum(std::int64_t{10})));
}

}  // namespace
}  // namespace profkit
