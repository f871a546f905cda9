// perf's events and fields, in its text and in its own files.

#include <fmt/format.h>

#include "tests/support/shell.h"

namespace profkit {
namespace {

TEST(PerfEvents, KindsOfCoreAddUpAndStayAvailable) {
  for (const auto& [small, big, sum] : {std::tuple("cpu_atom/cycles/P", "cpu_core/cycles/P", "cycles:P"),
                                        {"cpu_atom/cycles:u/", "cpu_core/cycles:u/", "cycles:u"},
                                        {"armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "cycles"}}) {
    const Profile profile =
        parse(fmt::format("app 1 1.0: 1 {}:\n\t10 a (/app)\n\napp 1 2.0: 99 {}:\n\t10 b (/app)\n", small, big));
    for (const Profile& copy : {profile, round_trip(profile, "perf-script"), round_trip(profile, "pprof")}) {
      EXPECT_EQ(copy.metrics.find("").name, sum);
      EXPECT_EQ(costs(copy), "a 1 1\nb 99 99\n");
      EXPECT_EQ(copy.total(copy.metrics.find(small)), 1);
    }
  }
}

TEST(PerfEvents, OffCpuTimeIsATimeWithoutAMoment) {
  const Profile profile = parse("work 100 18446744069.414584: 2000000000 offcpu-time: \n\t1161 alpha (/work)\n");
  EXPECT_EQ(costs(profile, {.metric = "nanoseconds"}), "alpha 2000000000 2000000000\n");
  EXPECT_EQ(profile.first_time(), Sample::kNoTime);
}

TEST(PerfEvents, WrittenTextKeepsMetricsFilesAndInlinedFrames) {
  const Profile profile = load_testdata("pprof/mutex.pb.gz");
  const Profile copy = round_trip(profile, "perf-script");
  EXPECT_EQ(copy.totals(), profile.totals());
  EXPECT_EQ(copy.metrics.find("").unit, "nanoseconds");
  EXPECT_EQ(stacks(after(copy, "--hide-inlined --hide-file sync/*")),
            stacks(after(profile, "--hide-inlined --hide-file sync/*")));
}

TEST(PerfEvents, WrittenTextHasOnlyLinesThatOtherReadersKnow) {
  const Profile profile = counted("main (/my app) 90\nwork (a.cc:5) 1");
  EXPECT_EQ(written(profile, "perf-script"),
            "# profkit metric=Ir unit=events default=yes times=made-up periods-of=Ir\n"
            ":0      0     0.000000:         45 Ir: \n\t               0 main (/my%20app)\n\n"
            ":0      0     0.000090:         45 Ir: \n\t               0 main (/my%20app)\n\n"
            ":0      0     0.000090500:          1 Ir: \n\t               0 work ([unknown])\n#@ a.cc:5\n\n");
  EXPECT_EQ(row_of_function(round_trip(profile, "perf-script"), "main").object, "/my app");
}

using PerfFields = Shell;

TEST_F(PerfFields, ThoseAfterTheSymbolChangeNothing) {
  if (run("HOME=$PWD perf record -e cpu-clock -o probe true").status != 0) GTEST_SKIP() << "perf cannot record here";
  output_of("cc -O1 -g testdata/programs/native.c -o app");
  for (const char* chains : {"", "-g"}) {
    output_of(fmt::format(
        "perf record -q -N -e cpu-clock {} -d --phys-data --data-page-size --code-page-size -I --user-regs ./app long",
        chains));
    const std::string plain = output_of("perf script --no-inline | profkit convert --no-symbolize - --to folded");
    for (const char* fields : {"iregs", "uregs", "insnlen", "insn", "phys_addr", "data_page_size", "code_page_size",
                               "iregs,+uregs,+insnlen,+insn,+phys_addr,+data_page_size,+code_page_size"}) {
      const Result result = run(fmt::format(
          "perf script --no-inline -F +{} 2>/dev/null | profkit convert --no-symbolize - --to folded", fields));
      EXPECT_EQ(result.out + result.err, plain) << chains << ' ' << fields;
    }
  }
}

}  // namespace
}  // namespace profkit
