#include <fmt/format.h>

#include "tests/support/random_run.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

TEST(ChromeTrace, PrefersTheChunksOfItsCpuProfile) {
  EXPECT_EQ(stacks(load_testdata("seeds/chrome-trace/chunks.json")),
            "CrRendererMain;main 20\nCrRendererMain;main;draw 10\n");
}

TEST(ChromeTrace, NestsEventsThatLastEvenIfTheListIsOpen) {
  const Profile profile = load_testdata("seeds/chrome-trace/durations.json");
  EXPECT_EQ(stacks(profile), "flush 1500\nmain 6000\nmain;flush 1000\nmain;parse 3000\n");
  EXPECT_EQ(stacks(after(profile, "--label detail=a.h")), "main;parse 3000\n");
}

TEST(ChromeTrace, HasSamplesOfItsOwn) {
  EXPECT_EQ(stacks(load_testdata("seeds/chrome-trace/samples.json")), "main 1000\nmain;draw 4000\n");
}

TEST(Speedscope, ProfilesBecomeThreads) {
  EXPECT_EQ(stacks(load_testdata("seeds/speedscope/both.json")),
            "first;main 1500000\nfirst;main;draw 500000\nsecond;main 4000\nsecond;main;draw 4000\n");
}

TEST(SpeedscopeProperty, OursComeBack) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const Profile profile = RandomRun(seed, 12).stacks;
    EXPECT_EQ(written(round_trip(profile, "speedscope"), "folded"), written(profile, "folded"));
  }
}

TEST(Bpftrace, PutsTheKernelsStackInside) {
  const Profile profile = load_testdata("seeds/bpftrace/small");
  EXPECT_EQ(stacks(profile), "app;main;spin 30\ncat;main;read;entry_SYSCALL_64_after_hwframe;do_syscall_64 12\n");
  EXPECT_EQ(row_of_function(after(profile, "--preset kernel"), "read").self, 12);
  EXPECT_THAT(error_of("@[\n  a+1\n]: 3\n@[\n  b+1\n"), HasSubstr("cut off"));
}

TEST(StackListing, OfBccAndDtrace) {
  const Profile bcc = load_testdata("seeds/stack-listing/bcc");
  EXPECT_EQ(stacks(after(bcc, "--preset kernel")), "cat;main;read 1200\n");
  EXPECT_EQ(bcc.metrics.find("").unit, "microseconds");
  EXPECT_EQ(stacks(after(load_testdata("seeds/stack-listing/dtrace"), "--preset kernel")), "cat;main;__read 12\n");
}

TEST(Pstats, AMutualRecursionKeepsItsInclusiveTimes) {
  const Profile profile = load_testdata("seeds/pstats/small");
  constexpr Cost kSecond = 1'000'000'000;
  for (const auto& [name, self, inclusive] :
       {std::tuple("main", 1, 10), std::tuple("even", 3, 9), std::tuple("odd", 4, 8)}) {
    EXPECT_EQ(row_of_function(profile, name).self, self * kSecond);
    EXPECT_NEAR(static_cast<double>(row_of_function(profile, name).inclusive), inclusive * 1e9, 2);
  }
  expect_conserved(profile, after(profile, "--hide-function odd"));
}

using Python = Shell;

TEST_F(Python, CProfileAgreesWithPstats) {
  write("work.py", text(R"(
      def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
      def ping(n): return pong(n - 1) + fib(8) if n else 0
      def pong(n): return ping(n) + len(sorted(range(99)))
      fib(15), ping(30))"));
  const std::string theirs = output_of(
      "python3 -m cProfile -o work.prof work.py && python3 -c \"import pstats\n"
      "for key, row in pstats.Stats('work.prof').stats.items():\n"
      "  if key[1] > 0 and key[2].isalpha(): print(key[2], row[1], round(row[2] * 1e9), round(row[3] * 1e9))\"");
  ASSERT_THAT(theirs, HasSubstr("pong 30 "));
  const Profile profile = load_file("work.prof");
  for (std::string_view rest = theirs; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    const TopRow row = row_of_function(profile, take_word(line));
    EXPECT_EQ(row.calls, parse_integer<Cost>(take_word(line)));
    EXPECT_EQ(row.self, parse_integer<Cost>(take_word(line)));
    EXPECT_NEAR(static_cast<double>(row.inclusive), parse_decimal(take_word(line)).value_or(0), 10);
  }
  EXPECT_LT(after(profile, "--subtract-overhead 20ns").totals(), profile.totals());
}

TEST(UnreadFormats, AreNamedWithAWayOn) {
  using namespace std::string_literals;
  EXPECT_THAT(error_of("FLR\0\0\2"s),
              HasSubstr("Java Flight Recorder file; convert it with async-profiler's `jfrconv"));
  EXPECT_THAT(error_of("memray\0\13"s), HasSubstr("`memray transform speedscope"));
  EXPECT_THAT(error_of("v8-version,11,3,244\n"), HasSubstr("V8 log"));
  EXPECT_THAT(error_of("\x04\x22\x4d\x18xyz"), HasSubstr("`lz4 -d"));
}

}  // namespace
}  // namespace profkit
