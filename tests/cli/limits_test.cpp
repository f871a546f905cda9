#include <fmt/format.h>

#include "tests/support/shell.h"

namespace profkit {
namespace {

using Limits = Shell;

TEST_F(Limits, ACallChainOf200000WorksInEveryCommand) {
  constexpr int kDepth = 200'000;
  std::string stack, graph = "events: Ir\n", list = "(#t 5";
  for (int i = 0; i < kDepth; ++i) {
    stack += fmt::format("f{};", i);
    graph += fmt::format("fn=f{}\ncfn=f{}\ncalls=1 1\n1 5\n", i, i + 1);
    list += " (\"f\" 5";
  }
  write("stack", stack + "leaf 5\n");
  write("graph", graph + fmt::format("fn=f{}\n1 5\n", kDepth));
  write("list", list + std::string(kDepth + 1, ')'));
  EXPECT_THAT(output_of("profkit top list"), HasSubstr("samples: 5 "));
  for (const char* input : {"stack", "graph"}) {
    for (const char* command : {"top --hide-function '[05]$' --focus f77 --prune f199999 --fold-recursion", "tree",
                                "convert --to svg", "convert --to pprof -o out", "diff stack --metric samples"}) {
      if (command[0] != 'd' || input[0] == 's')
        output_of(fmt::format("ulimit -s 1024 && profkit {} {} >/dev/null", command, input));
    }
  }
  EXPECT_THAT(output_of("profkit top --fold-cycles --stitch stack"), HasSubstr("200,001 functions"));
}

TEST_F(Limits, InputPastThemIsRefused) {
  write("nested", "{\"callFrame\":" + std::string(100'000, '['));
  EXPECT_THAT(run("profkit top nested").err, HasSubstr("nests deeper than the limit of 500"));
  EXPECT_THAT(run("head -c 270000000 /dev/zero | profkit top --from folded -").err,
              HasSubstr("longer than the limit of 256 MB"));
  EXPECT_THAT(run("head -c 600000000 /dev/zero | zstd | profkit top --from pprof -").err,
              HasSubstr("2000 times its size"));
  EXPECT_THAT(run("(yes 'a;' | head -1000001 | tr -d '\\n'; echo ' 1') | profkit top -").err,
              HasSubstr(":1: a stack is deeper than the limit"));
  EXPECT_THAT(run("echo 'a 1' | gzip | gzip | gzip | gzip | gzip | profkit top -").err, HasSubstr("more than 4 times"));
  std::string graph = "events: Ir\n";
  for (int i = 0; i < 100'000; ++i)
    graph += fmt::format("fn=f{}\n1 1\ncfn=f{}\ncalls=1 1\n1 {}\n", i, i + 1, 99'999 - i);
  write("chain", graph);
  EXPECT_THAT(run("profkit convert chain -o out.folded").err, HasSubstr("limit of 4 billion frames"));
}

TEST_F(Limits, AFullDiskOrASignalLeavesNoHalfWrittenFile) {
  write("out.perf", "old");
  const Result full = run("ulimit -f 64 && profkit convert testdata/writer.perf.zst -o out.perf");
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("out.perf: cannot write it"));
  EXPECT_EQ(run("profkit top testdata/callgrind/no-lines >/dev/full").status, 2);
  EXPECT_THAT(run("profkit convert testdata/writer.cg.zst | head -1").err, IsEmpty());
  // xz is slow enough for the signal to come while the file is being written.
  output_of(
      "profkit convert testdata/writer.cg.zst --to perf-script -o out.xz & "
      "while ! ls .profkit-* && kill -0 $!; do sleep 0.01; done; kill $! && ! wait $!");
  EXPECT_EQ(output_of("find . -name '*out.xz' -o -name '.profkit*'; cat out.perf"), "old");
}

TEST_F(Limits, TheLocaleChangesNoResult) {
  output_of("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8");
  write("größe 数.txt", "main;größe;数 1.5\nmain;İ 2\n");
  const std::string command = " profkit top --threshold 0.5% --hide-function '^gr.ße$' größe*";
  // glibc's newlocale leaks LOCPATH.
  EXPECT_EQ(output_of("ASAN_OPTIONS=detect_leaks=0 LOCPATH=$PWD LC_ALL=de_DE.UTF-8" + command),
            output_of("LC_ALL=C" + command));
  EXPECT_THAT(output_of("LC_ALL=C" + command), HasSubstr("数"));
}

}  // namespace
}  // namespace profkit
