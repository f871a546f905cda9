#include "libanalysis/support/text.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

std::string emacs_log(std::string_view data) {
  return R"([profiler-profile "28.1" cpu #s(hash-table test equal data ()" + std::string(data) + ")) (0 0 0 0) nil]";
}

TEST(Emacs, MatchesEmacsOwnReports) {
  using Figures = std::map<std::string, Cost>;
  struct Case {
    std::string file;
    Cost total, cut_off;
    Figures self, inclusive;
  };
  const Case cases[] = {
      {"28-cpu-depth64",
       752,
       0,
       {{"w-main", 180}, {"Automatic GC", 151}, {"#<compiled -0x1433a863ff36bf8e>", 120}},
       {{"w-main", 597}, {"w-map", 160}, {"w-deep", 108}}},
      {"28-cpu",
       688,
       127,
       {{"w-main", 179}, {"#<compiled -0x1433a86713507f8e>", 154}, {"Automatic GC", 113}},
       {{"w-main", 452}, {"w-map", 169}, {"w-deep", 108}}},
      {"28-diff", 164, 43, {}, {}},
      {"28-mem",
       43174187,
       0,
       {{"w-alloc", 40960580}, {"profiler-stop", 1782088}, {"w-main", 341088}},
       {{"w-main", 41384793}, {"w-alloc", 41043705}}},
      {"30-cpu-depth64",
       627,
       0,
       {{"Automatic GC", 292}, {"w-spin", 237}, {"logand", 58}},
       {{"w-main", 335}, {"w-spin", 295}, {"w-map", 86}}},
      {"30-cpu-smalllog",
       600,
       52,
       {{"Automatic GC", 248}, {"w-spin", 224}, {"Discarded Samples", 120}},
       {{"w-spin", 224}, {"w-main", 180}, {"w-map", 84}}},
      {"30-cpu",
       627,
       72,
       {{"Automatic GC", 299}, {"w-spin", 227}, {"logand", 62}},
       {{"w-spin", 289}, {"w-main", 256}, {"w-map", 86}}},
      {"30-diff", 27, 20, {}, {}},
  };
  for (const Case& each : cases) {
    SCOPED_TRACE(each.file);
    const Profile profile = load_testdata("emacs/emacs" + each.file + ".profile");
    EXPECT_EQ(profile.totals()[0], each.total);
    EXPECT_EQ(contains(costs(profile), "[cut off]") ? row_of_function(profile, "[cut off]").inclusive : 0,
              each.cut_off);
    for (const auto& [name, cost] : each.self) EXPECT_EQ(row_of_function(profile, name).self, cost);
    for (const auto& [name, cost] : each.inclusive) EXPECT_EQ(row_of_function(profile, name).inclusive, cost);
    EXPECT_EQ(stacks(round_trip(profile, "emacs")), stacks(profile));
  }
}

TEST(Emacs, AFullVectorIsCutOffUnlessItBeginsAtARoot) {
  EXPECT_EQ(stacks(parse(emacs_log(R"([a top nil] 1 [b a top] 2 [c b a] 4 [Automatic\ GC] 8 [nil nil nil] 16)"))),
            text(R"(
      Automatic GC 8
      [cut off];a;b;c 4
      [no stack] 16
      top;a 1
      top;a;b 2)"));
}

TEST(Emacs, ThePresetLeavesNamedFunctions) {
  const Profile profile = parse(emacs_log(R"([1+ setq let* "#<lambda 0x86>" apply byte-code work nil] 3)"));
  EXPECT_EQ(stacks(after(profile, "--preset emacs")), "work;1+ 3\n");
}

TEST(Emacs, RefusesWhatItDoesNotKnow) {
  EXPECT_THAT(error_of(R"([profiler-profile "31.1" cpu)"), HasSubstr("version '31.1'"));
  EXPECT_THAT(error_of(emacs_log("[a nil] 1").substr(0, 70)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(emacs_log("[a nil] many")), HasSubstr("at offset 68: expected a count"));
}

using EmacsCommands = Shell;

TEST_F(EmacsCommands, DiffFollowsClosuresByTheirOwner) {
  write("a", emacs_log(R"(["#<compiled 0x1>" mapcar f nil] 100 ["#<compiled 0x2>" mapcar g nil] 200)"));
  write("b", emacs_log(R"(["#<compiled 0x2>" mapcar f nil] 900 ["#<compiled -0x7>" mapcar g nil] 200)"));
  const std::string rows = output_of("profkit diff --format csv a b");
  EXPECT_THAT(rows, HasSubstr("#<lambda in f>,,,100,900"));
  EXPECT_THAT(rows, HasSubstr("#<lambda in g>,,,200,200"));
}

TEST_F(EmacsCommands, EmacsOpensWhatWeWrite) {
  if (!has_program("emacs")) GTEST_SKIP();
  write("in", "main;\"odd\" (name) [1];-1.5 7\nmain;#<compiled 0x1> 3\nmain;#<compiled 0x1>;? 10\n");
  output_of("profkit convert in -o out.profile");
  write("show.el", R"((require 'profiler)
      (profiler-find-profile "out.profile")
      (goto-char (point-min))
      (profiler-report-expand-entry t)
      (princ (replace-regexp-in-string " +" " " (buffer-string))))");
  const std::string report = output_of("emacs -Q --batch -l show.el");
  for (const char* line :
       {"20 100% - main", "13 65% - #<compiled 0x1>", "10 50% ?", "7 35% - \"odd\" (name) [1]", "7 35% -1.5"})
    EXPECT_THAT(report, HasSubstr(line));
}

TEST(Guile, TheThreeOutputsOfOneRunAgree) {
  const Profile list = load_testdata("guile/call-tree.sexp");
  EXPECT_EQ(stacks(load_testdata("guile/tree.txt")), stacks(list));
  EXPECT_EQ(stacks(after(list, "--root-at ^main$ --preset guile")), text(R"(
      main;alloc 19
      main;fib 6
      main;map1;spin 9
      main;ping;pong;ping;spin 8
      main;spin 18)"));
  EXPECT_THAT(costs(list), HasSubstr("0x558f58b59f48 19 19\n"));
  const Profile flat = load_testdata("guile/flat.txt");
  EXPECT_EQ(flat.totals()[0], 60);
  for (const char* row : {"spin 35 ~35\n", "make-list 19 ~19\n", "fib 6 ~6\n"})
    EXPECT_THAT(costs(flat), HasSubstr(row));
  EXPECT_EQ(row_of_function(flat, "fib").file, row_of_function(list, "fib").file);
}

TEST(Guile, MatchesStatprof) {
  const std::string tree = costs(load_testdata("guile/statprof-tree.txt"));
  for (const char* row : {"main 0 63\n", "spin 35 35\n", "alloc 0 22\n", "0x55eb606f5f48 21 22\n", "fib 6 6\n"})
    EXPECT_THAT(tree, HasSubstr(row));
  const Profile counted = load_testdata("guile/statprof-calls.txt");
  EXPECT_EQ(row_of_function(counted, "fib").self, 3);
  EXPECT_EQ(row_of_function(counted, "fib").calls, 150049);
}

TEST(Guile, ProceduresOfOneNameStayApart) {
  EXPECT_EQ(stacks(parse(R"((#t 4 ("lp at a.scm:1:2" 3 ("lp at a.scm:9:2" 2 ("\u03bb at a.scm:3:0" 1)))))")), text(R"(
      [no stack] 1
      lp a.scm:1:2 1
      lp a.scm:1:2;lp a.scm:9:2 1
      lp a.scm:1:2;lp a.scm:9:2;λ 1)"));
}

TEST(Guile, CoarsePercentagesKeepTheTotalAndAreMarked) {
  const std::string tree = "66.7% a at a.scm:1:0\n  66.7% b at a.scm:2:0\n33.4% c at a.scm:3:0\n";
  EXPECT_EQ(costs(parse(tree + "---\nSample count: 30000\n")), "a ~0 ~19990\nb ~19990 ~19990\nc ~10010 ~10010\n");
  EXPECT_THAT(error_of(tree), HasSubstr("cut off"));
}

TEST(Guile, AFlatReportThatLacksRowsIsRefused) {
  EXPECT_THAT(error_of(text(R"(
      %     cumulative   self
      time   seconds     seconds  procedure
       50.00      0.50      0.50  a.scm:1:0:f
       20.00      0.20      0.20  a.scm:2:0:g
      ---
      Sample count: 100
      Total time: 1.0 seconds (0.3 seconds in GC))")),
              HasSubstr("its rows add up to only 70%"));
}

}  // namespace
}  // namespace profkit
