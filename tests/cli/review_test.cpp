#include <fmt/format.h>

#include <random>

#include "tests/support/shell.h"

namespace profkit {
namespace {

class Review : public Shell {
 protected:
  Review() {
    write("a.c", "int sum(void) {\n  for (;;) a |= `b` <i>;\n}\n");
    write("old.cg", "events: Ir\nfl=a.c\nfn=sum\n5 10\n6 100\n7 20\n");
    write("new.cg", "events: Ir\nfl=a.c\nfn=sum\n1 10\n2 400\n3 20\n");
  }

  /// Imports folded stacks of counted cost as the next version.
  void add_version(const std::string& stacks) {
    import_profiles(path("runs.profdb"), {{&kept_.emplace_back(counted(stacks)), fmt::format("v{}", ++versions_)}});
  }

 private:
  std::deque<Profile> kept_;
  int versions_ = 0;
};

TEST_F(Review, ACauseQuotesItsLine) {
  EXPECT_THAT(output_of("profkit diff old.cg new.cg"), HasSubstr("+300  a.c:2  for (;;) a |= `b` <i>;"));
  EXPECT_THAT(output_of("profkit diff old.cg new.cg --format markdown"),
              HasSubstr("+300 at `a.c:2` <code>for (;;) a &#124;= &#96;b&#96; &#60;i&#62;;</code>"));
  EXPECT_THAT(output_of("profkit diff old.cg new.cg --format json"),
              HasSubstr(R"("file": "a.c", "line": 2, "source")"));
}

TEST_F(Review, ALineOfTheBaseGetsNoTextFromTheNewSource) {
  write("base.cg", "events: Ir\nfl=a.c\nfn=sum\n1 10\n2 400\n3 20\n");
  write("next.cg", "events: Ir\nfl=a.c\nfn=sum\n1 10\n2 20\n");
  EXPECT_THAT(output_of("profkit diff base.cg next.cg"), HasSubstr("-400  a.c:2 (base)\n"));
}

TEST_F(Review, AnnotateShowsTheChangeBesideEachLine) {
  EXPECT_THAT(output_of("profkit annotate sum --base old.cg --new new.cg"), HasSubstr(text(R"(
      base  new  change  inclusive  was  line
        10   10                       5     1  int sum(void) {
       100  400    +300       +300    6     2    for (;;) a |= `b` <i>;
        20   20                       7     3  })")));
}

TEST_F(Review, TrendFindsAStepAndACreepThatNoGateSaw) {
  for (int version = 0; version < 16; ++version)
    add_version(fmt::format("main;lex {}\nmain;save {}", 50'000 + 500 * std::clamp(version - 2, 0, 10),
                            version < 14 ? 50'000 : 60'000));
  EXPECT_EQ(run("profkit diff runs.profdb:v5 runs.profdb:v6 --fail-above 1%").status, 0);
  const std::string report = output_of("profkit trend runs.profdb");
  EXPECT_THAT(report, HasSubstr(text(R"(
      Creep from v3 to v13, in 10 steps: +5,000 (+5.0%)
      +5,000 (+5.0% of the base) in the last function itself
            main
          > lex

      Step at v15: +10,000 (+9.5%))")));
  EXPECT_THAT(output_of("profkit trend runs.profdb --format json"),
              HasSubstr(R"({"kind": "creep", "base": "v3", "new": "v13")"));
}

TEST_F(Review, TrendSeesAFunctionStepUnderAFlatTotalButNoRename) {
  for (const char* stacks : {"main;a 100\nmain;b 900", "main;<x> 100\nmain;b 900", "main;<x> 400\nmain;b 600"})
    add_version(stacks);
  const std::string report = output_of("profkit trend runs.profdb");
  EXPECT_THAT(report, HasSubstr("with 1 step and 0 creeps"));
  EXPECT_THAT(report, HasSubstr("Step at v3: +300 in <x>, while the total has no clear change"));
  EXPECT_THAT(output_of("profkit trend runs.profdb --function a"), HasSubstr("went from 100 to 400"));
  output_of("profkit trend runs.profdb -o trend.html");
  EXPECT_THAT(read_file(path("trend.html")),
              testing::AllOf(HasSubstr("<polyline"), HasSubstr("&lt;x&gt;"), Not(HasSubstr("<x>"))));
}

/// The shifts in 40 points with 1% of noise, as "step 20 creep 35".
std::string shifts_in_noise(unsigned seed, const std::function<double(int)>& level) {
  std::mt19937 random(seed);
  std::vector<Observation> series(40);
  for (std::size_t point = 0; point < series.size(); ++point)
    series[point].cost = level(static_cast<int>(point)) * std::normal_distribution(1.0, 0.01)(random);
  std::string result;
  for (const Shift& shift : find_shifts(series, {1, true}, true))
    result += shift.kind == Shift::Kind::step ? fmt::format("step {} ", shift.to) : "creep ";
  return result;
}

TEST(Shifts, StandOutFromNoiseAndSpikes) {
  int alarms = 0, steps = 0, slopes = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    alarms += shifts_in_noise(seed, [](int point) { return point == 9 ? 150 : 100; }).empty() ? 0 : 1;
    steps += shifts_in_noise(seed, [](int point) { return point < 20 ? 100 : 108; }) == "step 20 " ? 1 : 0;
    slopes +=
        shifts_in_noise(seed, [](int point) { return 100 + 0.5 * std::clamp(point - 15, 0, 10); }).empty() ? 0 : 1;
  }
  EXPECT_LE(alarms, 5);
  EXPECT_GE(steps, 85);
  EXPECT_GE(slopes, 95);
}

}  // namespace
}  // namespace profkit
