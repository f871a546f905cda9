#include <fmt/format.h>

#include "libanalysis/reports/change_words.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

/// The rows that changed or were refactored, and then the causes.
std::string review(const Profile& base, const Profile& next) {
  const DiffReport report = Comparison({&base, 1}, {&next, 1}).report();
  std::string result;
  for (const DiffRow& row : report.rows) {
    const std::string how = how_refactored(row);
    if (row.self.delta() == 0 && how.empty()) continue;
    result += fmt::format("{}{} {:+.0f}{}\n", former_name(row).empty() ? "" : former_name(row) + " -> ", row.name,
                          row.self.delta(), how.empty() ? "" : ": " + how);
  }
  for (const Cause& cause : report.causes) {
    result += fmt::format("cause {} {:+.0f}", report.rows[cause.path.back()].name, cause.change);
    for (const ChangedLine& line : cause.lines) result += fmt::format(" {}:{}", line.shown().file, line.shown().number);
    result += '\n';
  }
  return result;
}

/// `main` calls a function 100 times at line 50. `lines` are that function's, and cost `cost` in all.
Profile calling(std::string_view name, std::string_view lines, int cost, std::string_view file = "a.c") {
  return parse(
      fmt::format("events: Ir\nfl=a.c\nfn=main\n49 1000\ncfi={3}\ncfn={0}\ncalls=100 0\n50 {2}\nfl={3}\nfn={0}\n{1}",
                  name, lines, cost, file));
}

TEST(Renames, AreNoChange) {
  EXPECT_EQ(review(counted("main;checksum 190\nmain;rest 810"), counted("main;digest 190\nmain;rest 810")),
            "checksum -> digest +0: renamed\n");
}

TEST(Renames, AreFoundWhenTheFunctionAlsoGotSlowerAndMoved) {
  EXPECT_EQ(review(calling("checksum", "10 100\n11 700\n13 200", 1000),
                   calling("digest", "30 100\n31 700\n32 5000\n34 200", 6000)),
            text(R"(
      checksum -> digest +5000: renamed
      cause digest +5000 a.c:32)"));
}

TEST(Renames, CoverSignaturesClassesAndFiles) {
  const Profile base = calling("Table::find(int)", "10 300", 300);
  EXPECT_THAT(review(base, calling("Table::find(long)", "20 900", 900)),
              HasSubstr("Table::find(int) -> Table::find(long) +600: new signature"));
  EXPECT_THAT(review(base, calling("Index::find(int)", "20 900", 900, "b.c")),
              HasSubstr("-> Index::find(int) +600: renamed; moved from a.c"));
}

TEST(Renames, GoOnBelowARenamedCaller) {
  EXPECT_EQ(
      review(counted("main;a 10\nmain;a;b 200\nmain;a;b;c 3000"), counted("main;x 10\nmain;x;y 200\nmain;x;y;z 3000")),
      "c -> z +0: renamed\nb -> y +0: renamed\na -> x +0: renamed\n");
}

TEST(Renames, AreNotSeenInAnotherFunctionAtTheSameCall) {
  EXPECT_THAT(review(calling("checksum", "10 100\n11 700\n13 200", 1000),
                     calling("validate", "20 30\n24 4000\n25 50\n29 20", 4100)),
              Not(HasSubstr("renamed")));
}

TEST(Renames, AreNotGuessedAmongEquals) {
  EXPECT_THAT(review(counted("main;a 100\nmain;b 100"), counted("main;x 100\nmain;y 100")), Not(HasSubstr("renamed")));
}

TEST(Renames, AreNotSeenInAFewSamples) {
  EXPECT_THAT(review(parse("main;a 2\nmain;b 900"), parse("main;x 2\nmain;b 900")), Not(HasSubstr("renamed")));
}

TEST(Renames, TakeALimitAlong) {
  const Profile base = calling("checksum", "10 100\n11 700\n13 200", 1000);
  const Profile next = calling("digest", "10 100\n11 1400\n13 200", 1700);
  const Comparison comparison({&base, 1}, {&next, 1});
  EXPECT_TRUE(Gate("50%@^checksum$").check(comparison).trips());
  EXPECT_FALSE(Gate("80%@^checksum$").check(comparison).trips());
}

TEST(Parts, AnInlinedHelperMakesItsCallerCheaper) {
  EXPECT_EQ(review(counted("main;work 300\nmain;work;helper 250\nmain;work;helper;read 90"),
                   counted("main;work 500\nmain;work;read 90")),
            text(R"(
      work -50: helper inlined
      cause work -50)"));
}

TEST(Parts, AreFoundInAnotherBuildFolder) {
  const Profile base = parse("events: Ir\nob=/a/app\nfn=work\n0 300\ncfn=helper\ncalls=5 0\n0 200\nfn=helper\n0 200");
  EXPECT_EQ(review(base, parse("events: Ir\nob=/b/app\nfn=work\n0 500")), "work +0: helper inlined\n");
}

TEST(Parts, AHelperIsDividedAmongItsCallers) {
  EXPECT_EQ(review(counted("main;a 10\nmain;a;helper 100\nmain;b 10\nmain;b;helper 300\nmain;c;helper 50"),
                   counted("main;a 110\nmain;b 310\nmain;c;helper 50")),
            "b +0: helper inlined\na +0: helper inlined\n");
}

TEST(Parts, NewWorkIsNotTakenForOutlinedCode) {
  EXPECT_EQ(review(counted("main;work 500"), counted("main;work 300\nmain;work;helper 200\nmain;work;audit 700")),
            text(R"(
      audit +700
      work +0: helper outlined
      cause audit +700)"));
}

TEST(Parts, ASplitFunctionIsComparedWithItsPieces) {
  const Profile whole = counted("main;load 1000\nmain;idle 77");
  const Profile pieces = counted("main;open 600\nmain;fill 410\nmain;idle 77");
  EXPECT_THAT(review(whole, pieces), testing::StartsWith("load -> open +10: renamed; fill split off\n"));
  EXPECT_THAT(review(pieces, whole), testing::StartsWith("open -> load -10: renamed; fill joined in\n"));
}

TEST(Parts, ARemovedFunctionIsNotTakenForANeighboursGrowth) {
  EXPECT_THAT(review(counted("main;parse;lex 30\nmain;draw 55"), counted("main;parse;lex 85")),
              testing::StartsWith("lex +55\ndraw -55\ncause"));
}

TEST(CauseLines, NameTheCallOfAFunctionThatIsCalledMoreOften) {
  const auto run = [](int calls) {
    return parse(fmt::format("events: Ir\nfl=a.c\nfn=main\ncfn=f\ncalls=1 0\n7 10\ncfn=f\ncalls={} 0\n9 {}\nfn=f\n2 {}",
                             calls, 10 * calls, 10 * calls + 10));
  };
  EXPECT_THAT(review(run(10), run(50)), HasSubstr("cause f +400 a.c:9\n"));
}

TEST(CauseLines, JoinAFunctionWithTheLibraryThatItNewlyCalls) {
  const std::string start = "events: Ir\nfl=a.c\nfn=main\n1 900\n";
  const Profile next = parse(start +
                             "2 250\ncob=/usr/lib/libc.so\ncfi=s.c\ncfn=strlen\ncalls=9 0\n2 "
                             "750\nob=/usr/lib/libc.so\nfl=s.c\nfn=strlen\n7 750");
  EXPECT_THAT(review(parse(start), next), testing::EndsWith("+250\ncause main +1000 a.c:2\n"));
}

TEST(ChangedLines, ThatOnlyMovedAreAligned) {
  const Profile base = calling("f", "10 100\n11 700\n12 50\n20 33\n21 44", 927);
  const Profile next = calling("f", "14 100\n15 2100\n16 50\n17 9\n30 33", 2292);
  const Comparison comparison({&base, 1}, {&next, 1});
  std::string pairs;
  const LineChanges changes = line_changes(comparison, comparison.report(), "f", 0);
  for (const ChangedLine& line : changes.functions.front().lines)
    pairs += fmt::format("{}>{} ", line.base ? line.base->number : 0, line.next ? line.next->number : 0);
  EXPECT_EQ(pairs, "10>14 11>15 12>16 0>17 20>30 21>0 ");
}

TEST(RefactoringProperty, NoCostIsLostWhateverIsInlined) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const RandomRun run(seed, 12);
    const Profile base = seed % 2 == 0 ? run.graph : run.stacks;
    const Profile next = after(run.stacks, fmt::format("--hide-function [{}{}]$", seed % 10, seed % 7));
    const DiffReport report = Comparison({&base, 1}, {&next, 1}).report();
    double before = 0, now = 0;
    for (const DiffRow& row : report.rows) {
      before += row.self.base;
      now += row.self.next;
    }
    EXPECT_NEAR(before, report.totals.front().change.base, 0.1) << seed;
    EXPECT_NEAR(now, report.totals.front().change.next, 0.1) << seed;
  }
}

}  // namespace
}  // namespace profkit
