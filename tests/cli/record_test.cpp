#include "tests/support/shell.h"

namespace profkit {
namespace {

/// Each test also shows that no temporary file is left.
class Record : public Shell {
 protected:
  Record() { output_of("mkdir 'tmp%p' && cc -O0 -g testdata/programs/sorter.c -o sorter -Wl,-z,now"); }
  ~Record() override { EXPECT_EQ(output_of("ls -A 'tmp%p'; ls -A | grep '^[.]profkit' || true"), ""); }

  Result record(const std::string& rest, const std::string& before = "") const {
    return run(before + " TMPDIR=tmp%p profkit record " + rest);
  }
  void compile(const std::string& name, std::string_view source, const std::string& options = "") const {
    write(name + ".c", text(source));
    output_of("cc -O0 " + name + ".c -o " + name + " " + options);
  }

  const std::string hide_ = " --hide-function '^(each|apply|qsort|qsort_r|msort_with_tmp.*|descend)$' ";
  const std::string only_main_ = " --toggle-collect=main ";
};

TEST_F(Record, RunsTheProgramOnceWithItsArgumentsAndStreams) {
  const Result result =
      record(R"(-o run.cg -- sh -c 'read line; echo "$line|$1|$2"; echo err >&2' sh '$a b;' --exact)", "echo in |");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "in|$a b;|--exact\n");
  EXPECT_EQ(result.err, "err\n");
  EXPECT_GT(load_file("run.cg").totals().front(), 0);
}

TEST_F(Record, ExactGivesWhatWholeContextsGive) {
  // The size of the environment moves the stack, which changes what memcpy costs. So this too goes through record.
  record("--separate-callers=1000 --no-symbolize -o whole.cg" + only_main_ + "-- ./sorter");
  const std::string top = "profkit top -n 0 --format csv --no-symbolize ";
  const std::string truth = output_of(top + hide_ + "whole.cg");
  const std::string options = only_main_ + "--no-symbolize " + hide_;

  EXPECT_THAT(record(options + "-o once.cg -- ./sorter").err, HasSubstr("--exact removes the doubt"));
  EXPECT_NE(output_of(top + "once.cg"), truth);
  const Result exact = record("--exact" + options + "-o exact.cg -- ./sorter");
  EXPECT_THAT(exact.err, HasSubstr("the program runs again"));
  EXPECT_THAT(exact.err, HasSubstr("no doubt remains"));
  EXPECT_EQ(output_of(top + "exact.cg"), truth);

  record(only_main_ + "--no-symbolize -o plain.cg -- ./sorter");
  EXPECT_THAT(record("--like plain.cg" + options + "-o like.cg -- ./sorter").err, Not(HasSubstr("again")));
  EXPECT_EQ(output_of(top + "like.cg"), truth);
  EXPECT_THAT(record("--like once.cg" + options + "-o like.cg -- ./sorter").err, HasSubstr("that no pass has changed"));
}

TEST_F(Record, ExactKeepsAHiddenFunctionThatACutGoesBy) {
  compile("nests", R"(
      volatile int sink;
      void x(void) { sink++; }
      void y(void) { sink += 2; }
      void nest(void (*action)(void), int depth) { action(); if (depth > 0) nest(action, depth - 1); }
      void a(void) { nest(x, 5); }
      void b(void) { nest(y, 9); }
      int main(void) { a(); b(); return 0; })");
  const Result result = record("--exact --focus ^nest$ --hide-function ^nest$ -o run.cg -- ./nests");
  EXPECT_THAT(result.err, HasSubstr("no doubt remains"));
  EXPECT_THAT(arcs(load_file("run.cg")), HasSubstr("b -> y 10x"));
}

TEST_F(Record, ExactTakesAPassThatEstimatesByItself) {
  EXPECT_EQ(record("--exact --subtract-overhead 1 -o run.cg -- ./sorter").status, 0);
  EXPECT_EQ(row_of_function(load_file("run.cg"), "sort_numbers").calls, 1);
}

TEST_F(Record, ExactRunsOnceIfThatLeavesNoDoubt) {
  const Result result = record("--exact --hide-function '^strlen$' -o run.cg -- echo once");
  EXPECT_EQ(result.out, "once\n");
  EXPECT_THAT(result.err, HasSubstr("no doubt remains"));
}

TEST_F(Record, NamesakesInStrippedLibrariesDoNotSpoilTheExactResult) {
  write("twin.c", text(R"(
      static void walk(void (*action)(void), int depth) { action(); if (depth > 0) walk(action, depth - 1); }
      void ENTRY(void (*action)(void), int depth) { walk(action, depth); })"));
  output_of("for twin in one two; do cc -O0 -s -shared -fPIC -DENTRY=$twin twin.c -o lib$twin.so; done");
  compile("twins", R"(
      void one(void (*)(void), int), two(void (*)(void), int);
      volatile int sink;
      void x(void) { sink++; }
      void y(void) { sink += 2; sink--; }
      void a(void) { one(x, 5); two(y, 3); }
      void b(void) { one(y, 9); two(x, 7); }
      int main(void) { a(); b(); return 0; })",
          "-L. -lone -ltwo -Wl,-z,now,-rpath,'$ORIGIN'");
  EXPECT_THAT(record("--exact --hide libone.so" + only_main_ + "-o run.cg -- ./twins").err,
              HasSubstr("no doubt remains"));
  const std::string calls = arcs(load_file("run.cg"));
  EXPECT_THAT(calls, HasSubstr("a -> x 6x"));
  EXPECT_THAT(calls, HasSubstr("b -> y 10x"));
  EXPECT_THAT(calls, testing::ContainsRegex("two -> 0x[0-9a-f]+ 2x"));
}

TEST_F(Record, ExactCopesWithNamesThatValgrindTakesForPatterns) {
  write("stars.cpp", text(R"(
      volatile int sink;
      using Action = void (*)();
      void x() { sink = 1; }
      void y() { sink = sink + 2; }
      void via(char*, Action action) { action(); }
      void via(char*, int*, Action action) { action(); }
      void via(char, Action action) { action(); }
      void a() { via(nullptr, x); via(nullptr, nullptr, y); via('a', x); }
      void b() { via(nullptr, y); via(nullptr, nullptr, x); via('b', y); }
      int main() { a(); b(); })"));
  output_of("c++ -O0 stars.cpp -o stars");
  EXPECT_THAT(record("--exact --hide-function ^via -o run.cg -- ./stars").err, HasSubstr("no doubt remains"));
}

TEST_F(Record, KeepsTheProfileOfAProgramThatFails) {
  const Result failed = record("-o failed.cg -- sh -c 'exit 3'");
  EXPECT_EQ(failed.status, 2);
  EXPECT_THAT(failed.err, HasSubstr("sh ended with status 3; its profile is in failed.cg"));
  EXPECT_GT(load_file("failed.cg").totals().front(), 0);

  EXPECT_THAT(record("-o killed.cg -- sh -c 'kill -TERM $$'").err, HasSubstr("sh was ended by signal 15"));
  EXPECT_GT(load_file("killed.cg").totals().front(), 0);
}

TEST_F(Record, PassesASignalOnToTheProgram) {
  const Result result =
      record(R"(-o run.cg -- sh -c 'trap "echo caught; exit 0" TERM; kill -TERM $PPID; while :; do :; done')");
  EXPECT_EQ(result.out, "caught\n");
  EXPECT_EQ(result.status, 0);
}

TEST_F(Record, FollowsChildrenOnRequestAndCountsTheirParentOnce) {
  compile("forks", R"(
      #include <sys/wait.h>
      #include <unistd.h>
      void before(void) {}
      void in_child(void) {}
      int main(void) {
        before();
        if (fork() == 0) { in_child(); return 0; }
        if (fork() == 0) execl("./sorter", "sorter", (char*)0);
        while (wait(0) > 0) {}
        return 0;
      })");
  EXPECT_THAT(record("-o alone.cg -- ./forks").err, HasSubstr("see --follow-children"));
  EXPECT_THAT(costs(load_file("alone.cg")), Not(HasSubstr("in_child")));

  EXPECT_EQ(record("--follow-children -o all.cg -- ./forks").status, 0);
  const Profile all = load_file("all.cg");
  EXPECT_EQ(row_of_function(all, "before").self, row_of_function(load_file("alone.cg"), "before").self);
  EXPECT_EQ(row_of_function(all, "in_child").calls, 1);
  EXPECT_EQ(row_of_function(all, "sort_numbers").calls, 1);

  EXPECT_THAT(record("-o run.cg -- env ./sorter").err, HasSubstr("give --follow-children"));
}

TEST_F(Record, AddsUpRepeatedRunsOrKeepsThemApart) {
  write("input", "again\n");
  EXPECT_EQ(record("--runs 2 -o run%n.cg -- cat < input").out, "again\nagain\n");
  EXPECT_EQ(load_file("run1.cg").totals(), load_file("run2.cg").totals());
  record("--runs 3 --cache-sim=yes -o sum.profdb -- ./sorter");
  EXPECT_EQ(row_of_function(load_file("sum.profdb"), "sort_numbers", "Dr").calls, 3);
}

TEST_F(Record, RefusesBeforeTheRunWhatCannotWork) {
  const std::pair<const char*, const char*> cases[] = {
      {"-o run.cg echo ran", "name the program after --"},
      {"-- echo ran", "needs -o FILE"},
      {"-o missing/run.cg -- echo ran", "missing/run.cg: cannot write it"},
      {"--hide-function '(' -o run.cg -- echo ran", "--hide-function"},
      {"--tool perf --exact -o run.cg -- echo ran", "are for callgrind"},
      {"-o perf.data -- echo ran", "give --tool perf"},
      {"--hdie libc.so -o run.cg -- echo ran", "left no profile"},
      {"-o run.cg -- sorter", "write ./sorter"}};
  for (const auto& [arguments, message] : cases) {
    const Result result = record(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
  EXPECT_THAT(run("program=$(command -v profkit); PATH=. $program record -o run.cg -- ./sorter").err,
              HasSubstr("sudo apt install valgrind"));
}

TEST_F(Record, SaysWhatToDoIfPerfIsRefused) {
  output_of("mkdir bin && printf '#!/bin/sh\\nexit 255\\n' > bin/perf && chmod +x bin/perf");
  EXPECT_THAT(record("--tool perf -o run.perf -- ./sorter", "PATH=bin:$PATH").err,
              testing::ContainsRegex("perf ended with status 255 and left no profile.*perf_event_"));
}

#ifdef PROFKIT_ELFUTILS
TEST_F(Record, WithPerfGivesWholeStacks) {
  if (run("perf record -q -N -o probe.data true").status != 0) GTEST_SKIP() << "perf may not record here";
  compile("busy", R"(
      #include <time.h>
      void spin(void) { while (clock() < CLOCKS_PER_SEC / 5) for (volatile int i = 0; i < 100000; i++) {} }
      int main(void) { spin(); return 4; })",
          "-g");
  EXPECT_THAT(record("--tool perf -F 500 -o run.profdb -- ./busy").err, HasSubstr("./busy ended with status 4"));
  EXPECT_THAT(stacks(load_file("run.profdb")), HasSubstr("main;spin "));
  EXPECT_THAT(output_of("profkit info run.profdb"), HasSubstr("offcpu-time"));
}
#endif

TEST_F(Record, KeepsTheRecordingIfItCannotBeProcessed) {
  const Result result = record("--metric Irr -o run.cg -- true");
  EXPECT_THAT(result.err, HasSubstr("the recording is kept in run.cg."));
  EXPECT_THAT(output_of("profkit info run.cg.*"), HasSubstr("Ir"));
}

}  // namespace
}  // namespace profkit
