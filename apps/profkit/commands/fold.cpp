#include <unistd.h>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/top_table.h"

namespace profkit {
namespace {

int run(const Arguments& arguments) {
  if (arguments.has("output") || arguments.has("to") || isatty(STDOUT_FILENO) == 0) {
    write_inputs(arguments);
    return 0;
  }
  const Profile profile = load_inputs(arguments, kFunctionsOnly);
  const TopOptions options{.metric = arguments.value("metric").value_or(""), .limit = kRowsOnScreen};
  Output out = Output::open("-");
  print_top_table(top(profile, options), options, out, terminal_width());
  out.commit();
  arguments.log.note("nothing was saved; add -o FILE to write the folded profile, or use `profkit top` for more rows");
  return 0;
}

}  // namespace

Command fold_command() {
  return {"fold",
          "INPUT...",
          "Charge hidden code to its callers, and write the profile",
          "  profkit fold --hide libc.so,'libstdc++*' callgrind.out.1234 -o folded.cg\n"
          "  profkit fold --hide-function '^runtime\\.' cpu.pb.gz -o folded.pb.gz\n"
          "  perf script | profkit fold --hide '[kernel.kallsyms]' - --to folded\n",
          {kOutputOption, kToOption},
          run};
}

}  // namespace profkit
