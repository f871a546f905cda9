// The ways in which the producers of callgrind files differ.

#include "libanalysis/diff/diff.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

TEST(CallgrindProducers, CostThatOnlyArcsTellOfIsInferred) {
  const Profile profile = parse(R"(
      creator: yappi
      events: Ticks
      fn=main
      1 10
      cfn=filtered
      calls=1 0
      0 300
      cfn=builtin
      calls=50 0
      0 50
      cfn=rounded
      calls=9 0
      0 4
      fn=filtered
      12 0
      fn=rounded
      20 0)");
  EXPECT_THAT(profile.totals(), ElementsAre(360));
  for (const char* name : {"filtered", "builtin"}) EXPECT_TRUE(row_of_function(profile, name).is_self_estimated);
  EXPECT_EQ(row_of_function(profile, "filtered").inclusive, 300);
  EXPECT_EQ(row_of_function(profile, "rounded").self, 0);
}

TEST(CallgrindProducers, AnIdMayGetItsNameLateOrNever) {
  const std::string start = "creator: yappi\nevents: Ticks\nfn=(0) main\n1 10\ncfn=(5)\ncalls=1 0\n0 50\n";
  Messages log;
  EXPECT_EQ(row_of_function(parse(start, log), "[function 5]").self, 50);
  EXPECT_THAT(log.warnings, HasSubstr("in:5: the function id (5) was never given a name"));
  EXPECT_EQ(costs(parse(start + "fn=(5) late\n1 50")), "late 50 50\nmain 10 60\n");
  const std::string lost = "events: Ir\nfn=(4)\n1 7\n";
  EXPECT_EQ(costs(parse_bytes(lost, {.input = {.allow_partial = true}})), "[function 4] 7 7\n");
}

TEST(CallgrindProducers, OnlyInValgrindsFilesACallLeavesThePositionAlone) {
  const auto last_line = [](const std::string& creator) {
    const Profile profile =
        parse("creator: " + creator + "\nevents: Ir\nfn=a\n10 1\ncfn=b\ncalls=1 1\n+5 2\n+1 1\nfn=b\n1 2\ntotals: 4");
    return profile.graph()->self[1].position.line;
  };
  EXPECT_EQ(last_line("callgrind-3.19.0"), 11);
  EXPECT_EQ(last_line("other"), 16);
}

TEST(CallgrindProducers, CachegrindWithoutItsSummaryIsCutOff) {
  const std::string file = "cmd: ./app\nevents: Ir\nfl=a.c\nfn=parse\n3 100\n";
  EXPECT_THAT(error_of(file), HasSubstr("cut off"));
  EXPECT_EQ(error_of(file + "summary: 100\n"), "");
}

TEST(CallgrindProducers, XdebugsSummaryNeedNotEqualTheCostsButMustBeNear) {
  const auto warnings = [](const std::string& cost) {
    Messages log;
    const Profile profile =
        parse("version: 0.9.6\ncmd: a.php\nevents: Time\nfn={main}\n\nsummary: 1000\n\n0 " + cost, log);
    EXPECT_EQ(profile.metrics.find("").unit, "microseconds");
    return log.warnings;
  };
  EXPECT_EQ(warnings("997"), "");
  EXPECT_THAT(warnings("4294966000"), HasSubstr("a counter may have wrapped around"));
}

TEST(CallgrindProducers, SystemTimeHasItsUnit) {
  const Profile coarse = parse("event: sysTime : sysTime (elapsed ms)\nevents: Ir sysTime\nfn=a\n1 1 2");
  const Profile fine = parse("event: sysTime : sysTime (elapsed ns)\nevents: Ir sysTime\nfn=a\n1 1 2000000");
  EXPECT_EQ(Comparison({&coarse, 1}, {&fine, 1}, {.metric = "sysTime"}).report().totals.front().change.delta(), 0);
}

TEST(CallgrindProducers, OurOwnFilesKeepAnApostropheInAName) {
  const Profile profile = parse("main;a'2;a'2;leaf 40\nmain;a 5\nmain;leaf'main 2");
  EXPECT_EQ(costs(round_trip(profile, "callgrind")), costs(profile));
}

using Valgrind = Shell;

TEST_F(Valgrind, ItsEmptyFileBesideThoseOfTheThreadsIsPassedOver) {
  output_of(
      "cc -pthread testdata/programs/threads.c -o app && valgrind -q --tool=callgrind --separate-threads=yes "
      "--callgrind-out-file=out ./app");
  EXPECT_EQ(output_of("test ! -s out && profkit top out*"), output_of("profkit top out?*"));
  EXPECT_THAT(run("touch other && profkit top other out-*").err, HasSubstr("other: the file is empty"));
}

}  // namespace
}  // namespace profkit
