// Each job that uses threads. `./dev threads` runs these under ThreadSanitizer.

#include "tests/support/shell.h"

namespace profkit {
namespace {

class Threads : public Shell, public testing::WithParamInterface<const char*> {};

TEST_P(Threads, GiveTheSameBytesAsOne) {
  const std::string command = std::string("profkit ") + GetParam();
  const std::string alone = output_of(command + " -j 1");
  EXPECT_FALSE(alone.empty());
  EXPECT_TRUE(output_of(command + " -j 4") == alone);
}

constexpr const char* kThreadedJobs[] = {
    "convert testdata/writer.perf.zst --to perf-script",
    "top testdata/pprof/gocpu.pb.gz",
    "convert testdata/writer.perf.zst --to pprof",
    "convert testdata/writer.cg.zst --to callgrind",
    "convert testdata/xdebug/cachegrind.out.work --to html",
    "convert testdata/xdebug/cachegrind.out.work --to db",
    "merge testdata/callgrind/callgrind.out.plain testdata/callgrind/callgrind.out.callers2 --to callgrind",
    "diff --threshold 1% testdata/callgrind/callgrind.out.plain testdata/callgrind/callgrind.out.callers2",
};

INSTANTIATE_TEST_SUITE_P(Jobs, Threads, testing::ValuesIn(kThreadedJobs));

}  // namespace
}  // namespace profkit
