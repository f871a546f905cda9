#include <fmt/format.h>

#include <filesystem>

#include "libanalysis/support/text.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

using Docs = Shell;

/// The profkit commands in a page's examples and between backquotes, but not its synopses.
std::vector<std::string> commands_in(std::string_view page) {
  std::vector<std::string> commands;
  for (bool is_example = false; !page.empty();) {
    std::string_view line = take_until(page, '\n');
    if (line.starts_with("```")) is_example = line == "```sh";
    if (is_example && line.starts_with("profkit ") && !contains(line, "--tool perf")) commands.emplace_back(line);
    while (!is_example && !line.empty()) {
      take_until(line, '`');
      const std::string_view span = take_until(line, '`');
      if (span.starts_with("profkit ") && contains(span, ".") && !contains(span, "...")) commands.emplace_back(span);
    }
  }
  return commands;
}

TEST_F(Docs, EveryCommandRuns) {
  const std::pair<const char*, const char*> stand_ins[] = {
      {"writer.cg.zst", "callgrind.out.1234 before.cg after.cg"},
      {"writer.perf.zst", "perf.data a1.perf a2.perf a3.perf b1.perf b2.perf b3.perf"},
      {"pprof/gocpu.pb.gz", "cpu.pb.gz"},
      {"xdebug/cachegrind.out.work", "cachegrind.out.1234"},
      {"emacs/emacs30-cpu.profile", "in.profile"},
      {"guile/call-tree.sexp", "tree.sexp"},
      {"firefox/samply.json", "profile.json.gz"},
      {"gprof/gprof-full.txt", "app.txt"},
      {"cpuprofile/work.cpuprofile", "CPU.1.cpuprofile"},
      {"seeds/xctrace/tagged.xml", "a.xml"},
      {"folded/py-spy.folded", "app.folded"},
      {"seeds/chrome-trace/chunks.json", "Trace.json"},
      {"seeds/chrome-trace/durations.json", "app.json"},
      {"seeds/pstats/small", "app.prof"},
      {"seeds/speedscope/both.json", "app.speedscope.json"},
      {"seeds/gperftools/small", "cpu.prof"},
      {"seeds/bpftrace/small", "stacks.txt"},
      {"seeds/heaptrack/small", "heaptrack.app.1234.zst heaptrack.app.5678.zst"},
      {"seeds/dhat/rust.json", "dhat.out.1234"},
      {"seeds/massif/small", "massif.out.1234"},
      {"seeds/pprof-text/jemalloc", "app.0001.heap jeprof.1.heap heap.txt"},
      {"seeds/heapprofile/small", "Heap.1.heapprofile"}};
  for (const auto& [file, names] : stand_ins)
    output_of(fmt::format("for name in {}; do ln -s testdata/{} $name; done", names, file));
  output_of("cc testdata/programs/sorter.c -o app");
  std::string pages = read_file(testdata_path("../README.md"));
  for (const auto& page : std::filesystem::directory_iterator(testdata_path("../docs"))) {
    if (page.path().extension() == ".md") pages += read_file(page.path());
  }
  const std::vector<std::string> commands = commands_in(pages);
  for (const std::string& command : commands) output_of(command);
  EXPECT_GT(commands.size(), 40);
}

TEST_F(Docs, TheCiRecipePassesAnUnchangedProgramAndFailsASlowerOne) {
  output_of("mkdir repo && cp testdata/programs/workload.c testdata/../examples/ci/* repo");
  write("repo/Makefile", "app: workload.c\n\tcc -O1 -g workload.c -o app\n");
  output_of(
      "cd repo && git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm base");
  EXPECT_EQ(run("cd repo && sh check-cost.sh HEAD").status, 0);
  EXPECT_EQ(run("cd repo && sed -i 's/define SLOW 0/define SLOW 5/' workload.c && sh check-cost.sh HEAD").status, 1);
  EXPECT_THAT(read_file(path("repo/cost.md")), HasSubstr("| more calls | `app` | `divide` |"));
  EXPECT_THAT(read_file(path("repo/cost.md")), testing::StartsWith("**Limit `2%` exceeded"));
  EXPECT_THAT(read_file(path("repo/cost.md")), HasSubstr("  \n  `main` > "));
  EXPECT_THAT(read_file(path("repo/cost.md")), Not(HasSubstr("other paths")));
}

}  // namespace
}  // namespace profkit
