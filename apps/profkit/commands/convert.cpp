#include "apps/profkit/pipeline.h"

namespace profkit {
namespace {

int run(const Arguments& arguments) {
  write_inputs(arguments);
  return 0;
}

}  // namespace

Command convert_command() {
  return {"convert",
          "INPUT...",
          "Write a profile in another format, or as a report or picture",
          "  profkit convert --preset system callgrind.out.1234 -o report.html\n"
          "  profkit convert run.perf -o run.pb.gz\n"
          "  profkit convert heap.pb.gz --metric inuse_space --to folded\n"
          "  profkit convert callgrind.out.* -o all.cg.zst\n",
          {kOutputOption, kToOption, kLinesOption, kNoLinesOption, kInvertedOption},
          run};
}

}  // namespace profkit
