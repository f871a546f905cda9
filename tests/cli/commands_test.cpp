
#include "tests/support/json.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

class Commands : public Shell {
 protected:
  Commands() { write("in.folded", "main;libc.so!qsort;compare 7\nmain;libc.so!qsort 3\n"); }

  std::string json_of(const std::string& command, const char* pointer = "") const {
    return json_at(output_of(command + " --format json"), pointer);
  }
};

TEST_F(Commands, FoldWritesTheInputsFormatToAPipe) {
  EXPECT_EQ(output_of("cat in.folded | profkit fold --hide libc.so -"), "main 3\nmain;compare 7\n");
}

TEST_F(Commands, FoldShowsATableOnATerminal) {
  const std::string screen = output_of("script -qec 'profkit fold --hide libc.so in.folded' /dev/null");
  EXPECT_THAT(screen, HasSubstr("inclusive"));
  EXPECT_THAT(screen, HasSubstr("add -o FILE"));
}

TEST_F(Commands, TopPrintsATable) {
  EXPECT_EQ(output_of("profkit top in.folded"), text(R"(
      samples: 10 in 3 functions

      self      %  inclusive       %  object   function
         7  70.0%          7   70.0%           compare
         3  30.0%         10  100.0%  libc.so  qsort
         0   0.0%         10  100.0%           main)"));
}

TEST_F(Commands, TopAndInfoPrintJson) {
  const std::string report =
      json_of("profkit top --hide libmid.so --limit 0 testdata/callgrind/callgrind.out.callers2");
  EXPECT_EQ(json_at(report, "/metric"), "\"Ir\"");
  EXPECT_EQ(json_at(report, "/total"), "96966");
  EXPECT_EQ(json_at(report, "/functions/1"), json_at(R"({"name": "a", "object": "/srv/job/cg/main",
      "file": "/srv/job/cg/main.c", "self": 8026, "inclusive": 88039, "calls": 1, "self_estimated": false,
      "inclusive_estimated": false})"));
  const std::string facts = json_of("profkit info testdata/pprof/gocpu.pb.gz");
  EXPECT_EQ(json_at(facts, "/format"), "\"pprof\"");
  EXPECT_EQ(json_at(facts, "/metrics/1/total"), "78750000000");
  EXPECT_EQ(json_at(facts, "/metrics/1/samples"), "7875");
}

TEST_F(Commands, TopShowsBounds) {
  const std::string command = "profkit top --bounds --hide libmid.so testdata/callgrind/callgrind.out.plain";
  EXPECT_THAT(json_of(command), HasSubstr(R"("self_low":7213,"self_high":16042})"));
  EXPECT_THAT(output_of(command), testing::ContainsRegex("~8,026 +8.3% +7,213 +16,042"));
}

TEST_F(Commands, RulesFilesHoldPassesAndMayIncludeOthers) {
  output_of("mkdir team && profkit presets system > team/base.rules");
  write("team/ours.rules", "\xef\xbb\xbf# Ours\r\nrules base.rules\r\n\r\n--rename '^comp(.*)=>COMP\\1' # louder\r\n");
  EXPECT_EQ(output_of("profkit fold --rules team/ours.rules in.folded"), "main 3\nmain;COMPare 7\n");
  write("bad.rules", "hide a\nhied b\n");
  EXPECT_THAT(run("profkit top --rules bad.rules in.folded").err,
              HasSubstr("bad.rules:2: --hied: there is no such option"));
  write("loop.rules", "rules loop.rules\n");
  EXPECT_THAT(run("profkit top --rules loop.rules in.folded").err, HasSubstr("without end"));
}

TEST_F(Commands, NamesStayText) {
  write("odd.folded", "=1+1 4\n\"a\",b 3\n\x1b[2J 2\nbad\xff 1\n");
  const std::string csv = output_of("profkit top --format csv odd.folded");
  EXPECT_THAT(csv, HasSubstr("\n'=1+1,,,4,4,,false,false\n\"\"\"a\"\",b\","));
  EXPECT_THAT(output_of("profkit top odd.folded"), HasSubstr("\\x1b[2J\n"));
  EXPECT_EQ(json_of("profkit top odd.folded", "/functions/3/name"), "\"bad\xef\xbf\xbd\"");
}

TEST_F(Commands, SeveralInputsAreAddedUp) { EXPECT_EQ(json_of("profkit top in.folded in.folded", "/total"), "20"); }

TEST_F(Commands, TheOutputFormatFollowsToThenTheEnding) {
  output_of(
      "profkit convert in.folded -o a.pb.gz && profkit convert in.folded -o b.cg --to perf-script && gzip -t a.pb.gz");
  EXPECT_EQ(json_of("profkit info a.pb.gz", "/format"), "\"pprof\"");
  EXPECT_EQ(json_of("profkit info b.cg", "/format"), "\"perf-script\"");
}

TEST_F(Commands, ReadsAndWritesCompressedFiles) {
  for (const std::string name : {"out.cg.gz", "out.cg.zst", "out.cg.xz"}) {
    output_of("profkit convert in.folded -o " + name);
    EXPECT_EQ(json_of("cat " + name + " | profkit top -", "/total"), "10");
    const Result cut = run("head -c -3 " + name + " | profkit top -");
    EXPECT_EQ(cut.status, 2);
    EXPECT_THAT(cut.err, HasSubstr("cut off"));
  }
  EXPECT_EQ(json_of("(gzip <in.folded; gzip <in.folded) | profkit top -", "/total"), "20");
}

TEST_F(Commands, AFailureLeavesTheOldFileAlone) {
  write("out.cg", "old");
  write("bad.cg", "events: Ir\nfn=a\n1 x\n");
  const Result result = run("profkit convert bad.cg -o out.cg");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("bad.cg:3: "));
  EXPECT_EQ(run("ulimit -f 1; profkit convert testdata/pprof/gocpu.pb.gz -o out.cg").status, 2);
  EXPECT_EQ(output_of("cat out.cg; ls -A | grep -c tmp || true"), "old0\n");
}

TEST_F(Commands, TheOutputMayBeTheInput) {
  EXPECT_EQ(output_of("profkit fold --hide libc.so in.folded -o in.folded && cat in.folded"),
            "main 3\nmain;compare 7\n");
}

TEST_F(Commands, BadUsageExitsWithTwoAndSaysWhy) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "no command given"},
      {"tip in.folded", "there is no command 'tip'"},
      {"top", "no input given"},
      {"top gone", "gone: cannot open it"},
      {"top --limt 3 in.folded", "the nearest is --limit"},
      {"top --limit x in.folded", "takes a whole number"},
      {"top --by colour in.folded", "takes one of function, object, file"},
      {"top --metric Ir in.folded", "the profile has: samples"},
      {"top --from svg in.folded", "can only be written"},
      {"callers qsrt in.folded", "nearest: 'qsort'"},
  };
  for (const auto& [arguments, message] : cases) {
    const Result result = run("profkit " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_THAT(result.out, IsEmpty());
  }
}

TEST_F(Commands, HelpShowsExamples) {
  EXPECT_THAT(output_of("profkit --help"), HasSubstr("profkit fold --hide"));
  EXPECT_THAT(output_of("profkit top --help"), HasSubstr("--hide-function REGEX"));
}

}  // namespace
}  // namespace profkit
