#include "tests/support/profiles.h"

namespace profkit {
namespace {

Profile recording(const std::string& name) { return load_testdata("perf-script/" + name + ".txt"); }

std::int64_t label(const Profile& profile, std::string_view key) {
  return profile.symbols.find_label(profile.stacks()->samples[0].labels, key).value_or(Label{.number = -1}).number;
}

TEST(PerfScript, ReadsTheSameSampleInEveryDialect) {
  for (const char* name : {"default", "fixed-period", "notime", "sideband"}) {
    EXPECT_EQ(stacks(recording(name)), "my pool 12 [3];__libc_start_call_main;outer 5000000\n") << name;
  }
  for (const char* name : {"flat", "flat-srcline", "hidecg", "srccode"}) {
    EXPECT_EQ(stacks(recording(name)), "my pool 12 [3];outer 5000000\n") << name;
  }
  EXPECT_EQ(stacks(recording("noperiod")), "my pool 12 [3];__libc_start_call_main;outer 1\n");
  EXPECT_EQ(stacks(recording("minimal")), "__libc_start_call_main;outer 1\n");
  EXPECT_EQ(stacks(recording("maxstack0")), "my pool 12 [3];[no stack] 5000000\n");
}

TEST(PerfScript, KeepsProcessThreadCpuAndTime) {
  const Profile profile = recording("pid-misc-tod-ns");
  EXPECT_EQ(label(profile, "pid"), 20002);
  EXPECT_EQ(label(profile, "tid"), 20002);
  EXPECT_EQ(label(profile, "cpu"), 0);
  EXPECT_EQ(profile.stacks()->samples[0].time, 1787707698097);
  EXPECT_EQ(label(recording("latency"), "tid"), 20002);
}

TEST(PerfScript, GivesEachEventItsOwnPeriodsAndCount) {
  EXPECT_THAT(recording("group").totals(), ElementsAre(5004554, 1, 5017379, 1));
  const Profile profile = recording("multi");
  EXPECT_THAT(profile.totals(), ElementsAre(40, 2, 5000000, 1));
  EXPECT_EQ(profile.metrics.stored[2].name, "cpu-clock/freq=200/");
  EXPECT_EQ(profile.metrics.stored[3].unit, "samples");
}

TEST(PerfScript, FindsTheObjectFromTheRight) {
  EXPECT_EQ(row_of_function(recording("default"), "outer").object, "/srv/job/t (x) y");
  EXPECT_EQ(row_of_function(recording("deleted"), "[unknown]").object, "/srv/job/del");
}

TEST(PerfScript, NeverShortensNames) {
  const Profile profile = parse(
      "app 1 1.0: 1 cycles:\n"
      "\t10 std::_Function_handler<void (int), (anonymous namespace)::f>::call(int)+0x1f (/bin/app)\n"
      "\t20 net/http.(*Client).Do ([JIT app cache])\n\n");
  EXPECT_EQ(stacks(profile),
            "app;net/http.(*Client).Do;std::_Function_handler<void (int), (anonymous namespace)::f>::call(int) 1\n");
}

TEST(PerfScript, GivesInlinedFramesTheirObject) {
  for (const char* name : {"dwarf-inline", "dwarf-srcline"}) {
    const Profile profile = recording(name);
    EXPECT_EQ(row_of_function(profile, "inl").object, "/srv/job/t (x) y");
    EXPECT_EQ(row_of_function(profile, "__libc_start_main_impl").object, "/usr/lib/x86_64-linux-gnu/libc.so.6");
  }
  EXPECT_EQ(row_of_function(recording("dwarf-srcline"), "outer").file, "t.c");
}

TEST(PerfScript, DoesNotTakeATracepointsTextForAFrame) {
  EXPECT_EQ(stacks(parse("  sh  12 [001] 5.000001: raw_syscalls:sys_enter: 1 (3, 7ffd, 20)")), "sh;[no stack] 1\n");
}

TEST(PerfScript, JoinsDeferredCallChains) {
  const Profile profile = parse(
      "pwd 23 1.1: 5 cycles:\n\tffffffff81000000 irq ([kernel.kallsyms])\n\tb06 (cookie) ([unknown])\n\n"
      "pwd 23 1.2: DEFERRED CALLCHAIN [cookie: b06]\n\t10 main (/bin/pwd)\n\n");
  EXPECT_EQ(stacks(profile), "pwd;main;irq 5\n");
}

TEST(PerfScript, ReportsWhatItSkipsAndWhatIsCutOff) {
  Messages log;
  const std::string sample = "app 1 1.0: 1 cycles:\n\t10 f (/bin/app)\n\n";
  parse(sample + " instruction trace error type 1\n" + sample, log);
  EXPECT_THAT(log.warnings, HasSubstr("in:4: skipped 1 line of unknown kind"));
  EXPECT_THAT(error_of(sample + "app 1 1.1: 1 cycles:\n\t10 f (/bi"), HasSubstr("in:5: the file is cut off"));
  EXPECT_THAT(error_of(sample + "what is this\n\t10 f (/bin/app)\n"),
              HasSubstr("in:5: this frame follows no sample header"));
}

TEST(PerfScript, GivesTheSameBytesOnAnyNumberOfThreads) {
  const std::string file = read_file(testdata_path("writer.perf.zst"));
  const Profile one = parse_bytes(file, {.read = {.threads = 1}});
  EXPECT_THAT(one.totals(), ElementsAre(1579000000, 6316));
  for (const unsigned threads : {2U, 5U}) {
    EXPECT_TRUE(written(parse_bytes(file, {.read = {.threads = threads}}), "pprof") == written(one, "pprof"));
  }
}

TEST(PerfScript, RoundTripsKeepTimesThreadsAndInlining) {
  for (const char* name : {"dwarf-srcline", "group", "pid-misc-tod-ns", "noperiod", "minimal"}) {
    const Profile profile = recording(name);
    const Profile copy = round_trip(profile, "perf-script");
    EXPECT_EQ(copy.totals(), profile.totals()) << name;
    EXPECT_EQ(stacks(copy), stacks(profile)) << name;
    EXPECT_EQ(label(copy, "tid"), label(profile, "tid")) << name;
    EXPECT_EQ(copy.stacks()->samples[0].time, profile.stacks()->samples[0].time) << name;
    EXPECT_EQ(written(copy, "perf-script"), written(profile, "perf-script")) << name;
  }
}

}  // namespace
}  // namespace profkit
