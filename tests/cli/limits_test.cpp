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

TEST_F(Limits, AHiddenChainWithACallerAndACalleeAtEachLinkStaysSmall) {
  constexpr int kLinks = 5'000;
  std::string graph = "events: Ir\n";
  for (int i = 0; i < kLinks; ++i) {
    // Each link gets 3 from its caller: 1 for itself, 1 for its callee, and 1 that goes down the chain.
    graph += fmt::format("ob=app\nfn=caller{0}\ncob=lib.so\ncfn=link{0}\ncalls=1 1\n1 3\nfn=callee{0}\n1 1\n", i);
    graph += fmt::format("ob=lib.so\nfn=link{0}\n1 1\ncob=app\ncfn=callee{0}\ncalls=1 1\n1 1\n", i);
    graph += fmt::format("cfn=link{}\ncalls=1 1\n1 {}\n", i + 1, i + 1);
  }
  write("chain", graph + fmt::format("fn=link{0}\n1 {0}\n", kLinks));
  const std::string hidden = output_of("profkit fold --hide lib.so chain");
  EXPECT_LT(std::ranges::count(hidden, '\n'), 200 * kLinks);  // all pairs would be 2,500 for each link
  write("hidden", hidden);
  EXPECT_THAT(output_of("profkit top hidden"), HasSubstr("Ir: 15,000 "));
  EXPECT_THAT(output_of("profkit tree chain"), HasSubstr("15,000"));
}

TEST_F(Limits, EventsThatNoLineUsesAreStillMetrics) {
  std::string events = "events:", zeros;
  for (int i = 0; i < 500; ++i) events += fmt::format(" e{}", i);
  for (int i = 1; i < 100; ++i) zeros += " 0";
  write("few", events + "\nfn=early\n1 5\n");
  write("more", events + fmt::format("\nfn=early\n1 5\ncfn=late\ncalls=1 1\n1 1{0} 7\nfn=late\n1 1{0} 7\n", zeros));
  EXPECT_THAT(output_of("profkit top few --metric e499"), HasSubstr("e499: 0 "));
  EXPECT_THAT(output_of("profkit top more --metric e100"), HasSubstr("e100: 7 "));
  EXPECT_THAT(output_of("profkit fold more | profkit top - --metric e100"), HasSubstr("e100: 7 "));
  EXPECT_THAT(output_of("profkit merge few more | profkit top - --metric e100"), HasSubstr("e100: 7 "));
  EXPECT_THAT(output_of("profkit merge more few | profkit top - --metric e100"), HasSubstr("e100: 7 "));
  EXPECT_THAT(output_of("profkit merge more few | profkit top -"), HasSubstr("e0: 11 "));
  EXPECT_THAT(output_of("profkit diff few more --metric e100"), HasSubstr("late"));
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
