#include "apps/profkit/requests.h"

namespace profkit {
namespace {

int run_convert(const Arguments& arguments) { return write_profile(arguments, files_of(arguments, arguments.inputs)); }

}  // namespace

Command convert_command() {
  std::vector<Option> options = write_options();
  options.push_back(inverted_option());
  return {"convert",
          "INPUT...",
          "Write a profile in another format, or as a report or picture",
          "  profkit convert --preset system callgrind.out.1234 -o report.html\n"
          "  profkit convert run.perf -o run.pb.gz\n"
          "  profkit convert heap.pb.gz --metric inuse_space --to folded\n"
          "  profkit convert callgrind.out.* -o all.cg.zst\n",
          options,
          run_convert};
}

}  // namespace profkit
