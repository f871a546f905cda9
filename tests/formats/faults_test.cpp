#include <fmt/format.h>

#include "libanalysis/support/text.h"
#include "tests/support/profiles.h"

// Inputs that other tools are known to misread.
namespace profkit {
namespace {

TEST(PerfFaults, AnyCommandIsOneRoot) {
  for (const std::string command : {"Print Manager cu", "DB   Writer", "pool 7", "[NET 0]", "x", "12", "a:b: c"}) {
    for (const char* rest :
         {" 4711 [003] 51.250000:  7 cycles:", "\t4711/4712 [003] 51.250000: 7 cycles:", " 4711 51.25: 7 cycles:u: "})
      EXPECT_EQ(stacks(parse_bytes(command + rest + "\n\t10 f (/a)\n\n")), command + ";f 7\n");
  }
  EXPECT_EQ(stacks(parse_bytes("# ========\n# cmdline : perf record\n#\napp 4711 cycles:\n\t10 f (/a)\n\n")),
            "app;f 1\n");
}

TEST(PerfFaults, NamesAndObjectsStayWhole) {
  for (const std::string name : {"Handler<void (int), W<(Mode)0> >::call", "(anonymous namespace)::f",
                                 "net/rpc.(*Peer).Go", "operator+", "bad\xff\xfe"}) {
    for (const std::string object : {"/a", "[JIT app cache]", "/b (1)/c"}) {
      const Profile profile =
          parse_bytes(fmt::format("app 1 1.0: 1 cycles:\n\t10 {0}+0x1f ({1})\n\t20 {0}+0x2 ({1})\n\n", name, object));
      EXPECT_EQ(costs(profile), name + " 1 1\n");
      EXPECT_EQ(row_of_function(profile, name).object, object);
    }
  }
}

TEST(PerfFaults, EverySpellingOfTheKernelIsKernel) {
  for (const char* object : {"[kernel.kallsyms]", "/boot/vmlinux-6.1.0-9", "[ext4]", "/lib/modules/6.1/xfs.ko",
                             "/lib/modules/6.1/xfs.ko.xz"})
    EXPECT_EQ(stacks(after(parse_bytes(fmt::format("app 1 1.0: 1 cycles:\n\t10 k ({})\n\t20 f (/a)\n\n", object)),
                           "--hide-kind kernel")),
              "app;f 1\n");
}

TEST(PerfFaults, TracepointsCountAndTraceErrorsAreReportedOnce) {
  Messages log;
  const std::string error = " instruction trace error type 1 time 3.1 cpu 0 pid 1 tid 1 ip 0 code 8: Lost trace data\n";
  const std::string event = "      app 1 [000] 1.0: syscalls:sys_enter_read: fd: 0x3, count: 0x10\n";
  EXPECT_THAT(parse_bytes(event + error + error + event, {.input = {.log = &log}}).totals(), ElementsAre(2));
  EXPECT_THAT(log.warnings, testing::MatchesRegex("[^\n]*skipped 2 lines[^\n]*\n"));
}

TEST(PerfFaults, ABrokenPeriodIsPointedOut) {
  std::string text;
  for (int i = 0; i < 200; ++i)
    text += fmt::format("app 1 1.0: {} cycles:\n\t10 f (/a)\n\n", i < 5 ? 1 : 1'000'000 + i);
  Messages log;
  parse_bytes(text, {.input = {.log = &log}});
  EXPECT_THAT(log.warnings, IsEmpty());
  parse_bytes(text + "app 1 1.0: 281474976710655 cycles:\n\t10 g (/a)\n\n", {.input = {.log = &log}});
  EXPECT_THAT(log.warnings, HasSubstr("--metric cycles-samples"));
}

TEST(CallgrindFaults, AGraphWithoutARootKeepsItsTotal) {
  const Profile profile = parse("events: Ir\nfn=a\n1 3\ncfn=b\ncalls=2 1\n1 9\nfn=b\n1 4\ncfn=a\ncalls=1 1\n1 5");
  EXPECT_THAT(round_trip(profile, "folded").totals(), ElementsAre(7));
}

TEST(CallgrindFaults, HeadersMayBeLongOrSpanLinesAndNamesHoldAnything) {
  const std::string body =
      "\nevents: Ir\nfn=(1) f::{lambda()#1}\n1 3\nfn=(1) f::{lambda()#1}\n* 4\nfn=(9999999999999999999) g<'a>'\n0 1\n";
  for (const std::string& command : {std::string(100'000, 'x'), std::string("sh -c 'a\nb'")}) {
    const Profile profile = parse_bytes("cmd: " + command + body);
    EXPECT_EQ(costs(profile), "f::{lambda()#1} 7 7\ng<'a>' 1 1\n");
    EXPECT_EQ(costs(round_trip(profile, "callgrind")), costs(profile));
  }
  EXPECT_THAT(written(parse("a 1"), "callgrind"), HasSubstr("\ncmd: "));
}

TEST(CallgrindFaults, NegativeCostsAreKeptAndReportedButNegativeCountsAreNot) {
  Messages log;
  EXPECT_EQ(costs(parse("events: Memory\nfn=a\n1 -3\nfn=b\n1 5", log)), "a -3 -3\nb 5 5\n");
  EXPECT_THAT(log.warnings, HasSubstr("negative"));
  EXPECT_THAT(error_of("events: Ir\nfn=a\ncfn=b\ncalls=-5 1\n1 3\n"), HasSubstr(":4: a call count is negative"));
}

TEST(CallgrindFaults, AnAbortedXdebugRunIsSummedWithAWarning) {
  const std::string run = read_file(testdata_path("xdebug/cachegrind.out.work"));
  Messages log;
  const Profile profile = parse_bytes(run.substr(0, run.rfind("\nfl=") + 1), {.input = {true, &log}});
  EXPECT_EQ(profile.totals()[0], 2614442 - 23724);
  EXPECT_THAT(log.warnings, HasSubstr("cut off"));
}

TEST(CallgrindFaults, CalleesInInlinedCodeAreInItsFile) {
  const Profile profile = parse(R"(
      events: Ir
      fl=a.c
      fn=f
      fi=b.h
      cfn=g
      calls=1 1
      1 2
      fn=h
      1 1
      fl=b.h
      fn=g
      1 2)");
  EXPECT_EQ(costs(profile), "f 0 2\ng 2 2\nh 1 1\n");
  EXPECT_EQ(row_of_function(profile, "h").file, "a.c");
  EXPECT_EQ(costs(after(parse("events: Ir\nob=git\nfn=f\n1 1\nob=???\nfn=g\n1 2"), "--hide ??? --hide-file x.c")),
            "[no visible caller] 2 2\nf 1 1\n");
}

TEST(StackFaults, InlinedFramesSurvivePassesAndExports) {
  const Profile profile = after(load_testdata("perf-script/dwarf-inline.txt"), "--hide-function ^_start$");
  EXPECT_THAT(costs(round_trip(profile, "callgrind")), HasSubstr("inl "));
  EXPECT_THAT(costs(after(round_trip(profile, "pprof"), "--hide-inlined")), Not(HasSubstr("inl ")));
}

TEST(StackFaults, SumsThatOverflowAreRefusedAndHugeOnesHaveShares) {
  EXPECT_THAT(error_of("a 9223372036854775807\nb 1\n"), HasSubstr("64-bit"));
  EXPECT_THAT(error_of("events: Ir\nfn=a\n1 9223372036854775807\n1 1\n"), HasSubstr("64-bit"));
  EXPECT_EQ(percent(4'000'000'000'000'000'000, 8'000'000'000'000'000'000), "50.0%");
}

}  // namespace
}  // namespace profkit
