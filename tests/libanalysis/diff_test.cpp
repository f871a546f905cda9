#include <fmt/format.h>

#include <random>

#include "libanalysis/diff/diff_profile.h"
#include "libanalysis/diff/gate.h"
#include "libanalysis/support/text.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

/// A callgrind profile from lines of "object file function cost".
Profile flat(std::string_view indented) {
  const std::string lines = text(indented);
  std::string file = "events: Ir\n";
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    for (const char* key : {"ob=", "fl=", "fn=", "0 "}) file += fmt::format("{}{}\n", key, take_word(line));
  }
  return parse(file);
}

std::string changes(const Profile& base, const Profile& next, const DiffOptions& options = {}) {
  std::string result;
  for (const DiffRow& row : Comparison({&base, 1}, {&next, 1}, options).report().rows) {
    if (row.self.delta() != 0) result += fmt::format("{} {:.0f} -> {:.0f}\n", row.name, row.self.base, row.self.next);
  }
  return result;
}

std::string causes(const Profile& base, const Profile& next) {
  const DiffReport report = Comparison({&base, 1}, {&next, 1}).report();
  std::string result;
  for (const Cause& cause : report.causes) {
    for (const std::size_t row : cause.path) result += report.rows[row].name + ' ';
    result += fmt::format("{:+.0f}\n", cause.change);
  }
  return result;
}

TEST(Diff, ListsTheLargestSelfChangeFirst) {
  EXPECT_EQ(changes(counted("m;a 10\nm;b 50\nm;gone 3"), counted("m;a 15\nm;b 20\nm;added 4")), text(R"(
      b 50 -> 20
      a 10 -> 15
      added 0 -> 4
      gone 3 -> 0)"));
}

TEST(Diff, MatchesAcrossFoldersVersionsAndClones) {
  const Profile base = flat(R"(
      /old/libz-1.2.so.1 /old/src/z.c pack.isra.0 10
      /old/libz-1.2.so.1 /old/src/z.c pack.cold 1
      /old/app_v1 /old/main.rs app::run::h0123456789abcdef 20)");
  const Profile next = flat(R"(
      /new/libz-1.3.so.2 /new/src/z.c pack.constprop.1 11
      /new/renamed /new/main.rs app::run::h0123456789abcdef 5
      /new/renamed /new/main.rs app::run::hfedcba9876543210 16)");
  EXPECT_EQ(changes(base, next), "app::run 20 -> 21\n");
  EXPECT_THAT(changes(base, next, {.exact_names = true}), HasSubstr("pack.isra.0 10 -> 0"));
  EXPECT_EQ(changes(base, next, {.by = GroupBy::file}), "/new/main.rs 20 -> 21\n");
}

TEST(Diff, KeepsFunctionsOfOneNameApart) {
  EXPECT_EQ(changes(flat("app /1/a/x.c init 10\napp /1/b/x.c init 20\nlib /1/c.c init 5"),
                    flat("app /2/a/x.c init 30\napp /2/b/x.c init 1\nlib /2/c.c init 5")),
            "init 10 -> 30\ninit 20 -> 1\n");
}

TEST(Diff, FollowsRenumberedLambdas) {
  EXPECT_EQ(changes(counted("f::{lambda()#1} 100\nf::{lambda()#2} 900"),
                    counted("f::{lambda()#1} 7\nf::{lambda()#2} 100\nf::{lambda()#3} 950")),
            "f::{lambda()#3} 900 -> 950\nf::{lambda()#1} 0 -> 7\n");
}

TEST(Diff, MatchesNamelessFunctionsByTheirNeighbours) {
  EXPECT_EQ(changes(counted("main;0x10 5\nmain;0x10;read 1\nmain;0x20 70\nmain;0x20;0x30 9\nmain;0x20;write 1"),
                    counted("main;0x20 5\nmain;0x20;read 1\nmain;0x30 70\nmain;0x30;0x40 19\nmain;0x30;write 1")),
            "0x40 9 -> 19\n");
  EXPECT_EQ(changes(counted("main;0x10 5\nmain;0x20 6"), counted("main;0x30 7\nmain;0x40 8")),
            "0x40 0 -> 8\n0x30 0 -> 7\n0x20 6 -> 0\n0x10 5 -> 0\n");
}

TEST(Diff, MatchesAFunctionThatOnlyOneSideHasANameFor) {
  EXPECT_EQ(changes(counted("main;0x10 5\nmain;0x10;read 1\nmain;0x20 70\nmain;0x20;write 1"),
                    counted("main;load 5\nmain;load;read 1\nmain;store 90\nmain;store;write 1")),
            "store 70 -> 90\n");
}

TEST(Diff, ConvertsUnitsBetweenFormats) {
  const Profile php = parse("events: Time_(10ns)\nfn=work\n0 300");
  const Profile perf = parse("app 1 1.0: 5000 cpu-clock:\n\t10 work (/bin/app)\n");
  EXPECT_EQ(changes(php, perf), "work 3000 -> 5000\n");
  EXPECT_THAT([&] { changes(counted("a 1"), perf); },
              testing::ThrowsMessage<Error>(
                  HasSubstr("The base has Ir (events); the new profile has cpu-clock (nanoseconds)")));
}

TEST(Diff, NormalizesRunsOfDifferentLength) {
  EXPECT_EQ(changes(counted("a 10\nb 30"), counted("a 200\nb 200"), {.normalize = true}), "a 10 -> 20\nb 30 -> 20\n");
}

TEST(Diff, TellsMoreCallsFromDearerCalls) {
  const auto run = [](int calls, int cost) {
    return parse(fmt::format("events: Ir\nfn=main\ncfn=f\ncalls={0} 0\n0 {1}\nfn=f\n0 {1}", calls, cost));
  };
  const auto reason = [&](const Profile& next) {
    const Profile base = run(10, 100);
    return Comparison({&base, 1}, {&next, 1}).report().rows.front().reason;
  };
  EXPECT_EQ(reason(run(20, 200)), DiffRow::Reason::calls);
  EXPECT_EQ(reason(run(10, 200)), DiffRow::Reason::cost_per_call);
  EXPECT_EQ(reason(run(20, 400)), DiffRow::Reason::both);
}

TEST(DiffCauses, EndAtTheDeepestFunctionThatAccountsForTheChange) {
  const std::string rest = "main;idle 500\nmain;load;parse 10\n";
  EXPECT_EQ(causes(counted(rest + "main;load;parse;lex 100\nmain;save 80"),
                   counted(rest + "main;load;parse;lex 300\nmain;save 20")),
            "main load parse lex +200\nmain save -60\n");
}

TEST(DiffCauses, NameANewFunctionAndNotWhatItCalls) {
  const std::string rest = "main;copy 10\nmain;alloc 10\n";
  EXPECT_EQ(causes(counted(rest), counted(rest + "main;check;copy 50\nmain;check;alloc 50")), "main check +100\n");
}

TEST(DiffCauses, NameAFunctionThatChangedALittleOnManyPaths) {
  const auto run = [](int cost) {
    std::string stacks = fmt::format("main;caller0;hash {}\n", cost);
    for (int caller = 0; caller < 49; ++caller) stacks += fmt::format("main;caller{};hash {}\n", caller, cost);
    return counted(stacks);
  };
  EXPECT_EQ(causes(run(10), run(12)), "main caller0 hash +100\n");
}

TEST(DiffNoise, ComesFromSampleCountsAndNotFromPeriods) {
  const auto run = [](int samples) {
    std::string file;
    for (int sample = 0; sample < samples; ++sample) file += "app 1 1.0: 1000000 cycles:\n\t10 work (/bin/app)\n\n";
    return parse_bytes(file);
  };
  const auto change = [&](const Profile& next) {
    const Profile base = run(100);
    return Comparison({&base, 1}, {&next, 1}).report().rows.front().self;
  };
  EXPECT_NEAR(change(run(110)).margin.value_or(0), 1.96 * std::sqrt(210) * 1e6, 1e5);
  EXPECT_FALSE(change(run(110)).is_real);
  EXPECT_TRUE(change(run(160)).is_real);
}

/// Five runs of 50 functions on a machine whose speed varies by 5%, in which f0 takes `factor` times as long.
std::vector<Profile> noisy_runs(std::mt19937& random, double factor) {
  std::vector<Profile> runs;
  for (int run = 0; run < 5; ++run) {
    const double speed = std::normal_distribution(1.0, 0.05)(random);
    std::string stacks;
    for (int f = 0; f < 50; ++f) {
      stacks += fmt::format("main;f{} {}\n", f,
                            std::poisson_distribution(speed * (f == 0 ? factor : 1) * 5000 / (f + 1))(random));
    }
    runs.push_back(parse(stacks));
  }
  return runs;
}

TEST(DiffNoise, RepeatedRunsRarelyRaiseAFalseAlarmAndFindASlowdown) {
  std::mt19937 random(1);
  const auto is_real = [](const DiffRow& row) { return row.self.is_real; };
  int alarms = 0;
  int found = 0;
  for (int comparison = 0; comparison < 60; ++comparison) {
    const std::vector<Profile> base = noisy_runs(random, 1);
    const std::vector<Profile> same = noisy_runs(random, 1);
    const std::vector<Profile> slower = noisy_runs(random, 1.6);
    const DiffReport report = Comparison(base, same).report();
    alarms += std::any_of(report.rows.begin(), report.rows.end(), is_real) ? 1 : 0;
    found += is_real(Comparison(base, slower).report().rows.front()) ? 1 : 0;
  }
  EXPECT_LE(alarms, 3);
  EXPECT_GE(found, 54);
}

TEST(DiffProperty, TheChangesAddUpAndTheSignedProfileHoldsThem) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Profile base = RandomRun(seed, 12).stacks;
    const RandomRun next(seed + 1000, 12);
    const Comparison comparison({&base, 1}, {&next.stacks, 1}, {.exact_names = true});
    const Profile difference = round_trip(signed_profile(comparison), "pprof");
    double sum = 0;
    for (const DiffRow& row : comparison.report().rows) {
      EXPECT_EQ(row_of_function(difference, row.name).self, row.self.delta());
      sum += row.self.delta();
    }
    EXPECT_EQ(sum, next.stacks.totals().front() - base.totals().front());
    EXPECT_EQ(changes(base, next.graph, {.exact_names = true}), changes(base, next.stacks, {.exact_names = true}));
  }
}

}  // namespace
}  // namespace profkit
