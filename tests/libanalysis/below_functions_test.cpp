// Lines, threads, several metrics, and what hidden cost consists of.

#include <fmt/format.h>

#include "libanalysis/names/demangle.h"
#include "libanalysis/reports/tables.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

/// "function file:line self" for each line, with ~ before an estimate.
std::string line_rows(const Profile& profile) {
  std::string result;
  for (const TopRow& row : top(profile, {.by = GroupBy::line, .sort = SortBy::name}).rows)
    result += fmt::format("{} {}:{} {}{}\n", row.name, row.file, row.line, row.is_self_estimated ? "~" : "", row.self);
  return result;
}

Profile with_hidden_costs(Profile profile, std::string_view options) {
  run_passes(profile, passes_of(options), {.keeps_hidden_costs = true});
  return profile;
}

std::string hidden_behind(const Profile& profile, std::string_view name) {
  std::string result;
  const std::vector<Neighbourhood> found =
      neighbourhoods(profile, profile.metrics.find(""), find_functions(profile, name));
  for (const auto& [function, cost, is_estimated] : found.front().hidden)
    result += fmt::format("{} {}{}\n", profile.symbols.name(function), is_estimated ? "~" : "", cost);
  return result;
}

constexpr std::string_view kHeaderLines = R"(
    creator: callgrind-3.19.0
    events: Ir
    fl=/usr/include/c++/12/vector
    fn=sum(std::vector<int> const&)
    88 2
    fi=sum.cpp
    4 10
    fe=/usr/include/c++/12/vector
    90 30
    cfn=memmove
    cfi=move.S
    calls=1 1
    90 7
    fi=sum.cpp
    5 1
    fl=move.S
    fn=memmove
    1 7
    totals: 50)";

TEST(HiddenLines, GoToTheLineBeforeThemWithAMarkThatFilesKeep) {
  const Profile profile = after(parse(kHeaderLines), "--show-only-file sum.cpp");
  const std::string expected = text(R"(
      sum(std::vector<int> const&) sum.cpp:4 ~49
      sum(std::vector<int> const&) sum.cpp:5 ~1)");
  EXPECT_EQ(line_rows(profile), expected);
  EXPECT_EQ(costs(profile), "sum(std::vector<int> const&) 50 50\n");
  for (const char* format : {"callgrind", "db"}) EXPECT_EQ(line_rows(round_trip(profile, format)), expected) << format;
}

TEST(DefiningFile, OfATemplateIsNotThatOfTheCodeItWasGiven) {
  const Profile profile = parse(R"(
      creator: callgrind-3.19.0
      events: Ir
      fl=app.cpp
      fn=void std::sort<Less>(Less)
      7 1
      fi=/usr/include/c++/12/algorithm
      9 1
      fl=each.h
      fn=void app::each<Less>(Less)
      3 1
      fi=app.cpp
      7 1
      totals: 4)");
  EXPECT_EQ(row_of_function(profile, "void std::sort<Less>(Less)").file, "/usr/include/c++/12/algorithm");
  EXPECT_EQ(row_of_function(profile, "void app::each<Less>(Less)").file, "each.h");
}

TEST(Cachegrind, JoinsAFunctionsPartsAndKnowsTheCLibrary) {
  const Profile profile = parse(R"(
      desc: I1 cache: 32768 B
      cmd: app
      events: Ir
      fl=/usr/include/c++/12/vector
      fn=main
      9 5
      fl=app.cpp
      fn=main
      3 1
      fl=./malloc/./malloc/malloc.c
      fn=malloc
      7 2
      summary: 8)");
  EXPECT_EQ(costs(after(profile, "--preset system,cxx-std")), "[no visible caller] 2 2\nmain 6 6\n");
}

TEST(CodSpeed, NamesInlinedFunctions) {
  const Profile profile = parse(R"(
      creator: callgrind-3.26.0.codspeed
      events: Ir
      fl=main.rs
      fn=main
      3 1
      fi=iter.rs
      cfni=next
      80 10
      cfn=grow
      calls=2 5
      80 4
      fe=main.rs
      cfni=???
      4 2
      fi=iter.rs
      cfni=next
      80 20
      fl=iter.rs
      fn=grow
      5 4
      totals: 37)");
  EXPECT_EQ(costs(profile), "grow 4 4\nmain 3 37\nnext 30 34\n");
  EXPECT_EQ(line_rows(after(profile, "--hide-file iter.rs")), "main main.rs:3 ~15\nmain main.rs:4 ~22\n");
}

TEST(HiddenCallees, AreThoseThatAFunctionCalledItself) {
  const Profile profile = parse(R"(
      main;create;libc.so!memset 70
      main;create;libc.so!qsort;libc.so!swap 20
      main;create;libc.so!qsort;compare 5
      main;create 3
      main;other;libc.so!memset 9)");
  for (const Profile& body : {profile, round_trip(profile, "callgrind")}) {
    EXPECT_EQ(hidden_behind(with_hidden_costs(body, "--hide libc.so"), "create"), "memset 70\nqsort 20\n");
    EXPECT_EQ(hidden_behind(with_hidden_costs(body, "--hide libc.so --ignore swap|other"), "main"), "");
    EXPECT_EQ(hidden_behind(with_hidden_costs(body, "--hide libc.so --hide-function create"), "main"), "create 93\n");
  }
}

TEST(HiddenCallees, AddUpToWhatEachFunctionGainsAndAreTrueUnlessMarked) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomRun run(seed);
    const Profile truth = with_hidden_costs(run.stacks, "--hide lib1.so"),
                  graph = with_hidden_costs(run.graph, "--hide lib1.so");
    EXPECT_EQ(costs(graph), costs(after(run.graph, "--hide lib1.so")));
    for (const TopRow& row : top(graph).rows) {
      if (row.object.empty()) continue;
      const std::string name = '^' + std::string(row.name) + '$';
      Cost sum = row_of_function(run.graph, row.name).self;
      const std::vector<Neighbourhood> found =
          neighbourhoods(graph, graph.metrics.find(""), find_functions(graph, name));
      for (const auto& [function, cost, is_estimated] : found.front().hidden) {
        sum += cost;
        const std::string line = fmt::format("{} {}\n", graph.symbols.name(function), cost);
        EXPECT_TRUE(is_estimated || contains(hidden_behind(truth, name), line))
            << seed << ' ' << row.name << ": " << line;
      }
      EXPECT_EQ(sum, row.self) << seed;
    }
  }
}

constexpr std::string_view kCacheEvents = R"(
    events: Ir Dr D1mr Bcm
    fl=a.c
    fn=steady
    1 900 100 1 0
    2 100 300 3 2
    fn=missing
    7 50 10 5 0
    fn=idle
    9 60)";

TEST(Columns, DivideSumsAndSortByTheFirst) {
  const Profile profile = parse(kCacheEvents);
  const TopReport report = top(profile, {.metric = "D1mr/Dr, Ir + 10*Bcm,(Dr-D1mr)/(Ir+Dr),CEst"});
  std::string rows;
  for (const TopRow& row : report.rows) {
    rows += row.name;
    for (const ColumnFigures& column : row.columns) rows += fmt::format(" {:.4}", column.self.number().value_or(-1));
    rows += '\n';
  }
  EXPECT_EQ(rows, text(R"(
      missing 0.5 50 0.08333 100
      steady 0.01 1020 0.2829 1060
      idle -1 60 0 60)"));
  EXPECT_EQ(report.columns[1].title, "Ir + 10*Bcm");
  EXPECT_EQ(report.column_totals[0].number(), 9.0 / 410);
}

TEST(Columns, TakeNamesWithSignsAndRefuseWhatIsUnclear) {
  Metrics metrics;
  for (const char* name : {"cpu-clock", "cpu/event=0x3c,umask=0/", "cpu", "clock"}) metrics.intern(name, "events");
  metrics.intern("heap", "bytes");
  const std::vector<MetricColumn> columns =
      parse_metric_columns(metrics, "cpu-clock,cpu/event=0x3c,umask=0//cpu,bytes");
  EXPECT_EQ(columns.at(0).metric.name, "cpu-clock");
  EXPECT_EQ(columns.at(1).metric.name, "cpu/event=0x3c,umask=0/");
  EXPECT_EQ(columns.at(2).metric.name, "heap");
  for (const char* list :
       {"cpu+clock/cpu", "cpu+heap", "cpu,", "(cpu", "cpu/clock/cpu", "gpu", "99999999999999999999*cpu"})
    EXPECT_THROW(parse_metric_columns(metrics, list), Error) << list;
}

TEST(Threads, HaveTheirLastNameAndProcessesThatOfTheirFirst) {
  const Profile profile = parse(R"(
      perf-exec 7/7 1.0: 1 cycles: 10 f (app)
      app 7/7 2.0: 2 cycles: 10 f (app)
      worker 7/8 2.5: 4 cycles: 10 f (app)
      sh 9/9 3.5: 8 cycles: 10 f (app))");
  EXPECT_EQ(costs(profile, {.by = GroupBy::thread}), "app (7) 3 3\nsh (9) 8 8\nworker (8) 4 4\n");
  EXPECT_EQ(costs(profile, {.by = GroupBy::process}), "app (7) 7 7\nsh (9) 8 8\n");
  EXPECT_EQ(costs(profile, {.by = GroupBy::label, .label = "pid"}), "7 7 7\n9 8 8\n");
  EXPECT_EQ(overview(profile).threads.front().group.name, "sh");
  EXPECT_EQ(profile.metadata.duration, 2'500'000'000);
  EXPECT_THROW(top(profile, {.by = GroupBy::label, .label = "user"}), Error);
}

TEST(Names, OfRustAreDemangledInBothSchemes) {
  EXPECT_EQ(demangled("_RNvNtCs1234_4shop4cart5total"), "shop::cart::total");
  EXPECT_EQ(demangled("_ZN4shop4cart3tax17h0123456789abcdefE"), "shop::cart::tax");
  EXPECT_EQ(demangled("_ZN4shop4cart3tax17h0123456789abcdefE.llvm.77"), "shop::cart::tax");
  EXPECT_EQ(demangled("_$LT$shop..Cart$u20$as$u20$core..fmt..Debug$GT$::fmt::h0123456789abcdef"),
            "<shop::Cart as core::fmt::Debug>::fmt");
  for (const char* plain : {"app::hash", "_Run", "a::h"}) EXPECT_EQ(demangled(plain), plain);
}

TEST(Presets, HideRustsAndJavasLibrariesButNotTheirUsers) {
  const Profile rust = parse(R"(
      shop::main;<alloc::vec::Vec<u8> as shop::Priced>::price;<alloc::vec::Vec<u8>>::push 1
      shop::main;<T as core::convert::Into<U>>::into;<shop::Cart as core::fmt::Debug>::fmt;core::fmt::write 2)");
  EXPECT_EQ(stacks(after(rust, "--preset rust")), text(R"(
      shop::main;<alloc::vec::Vec<u8> as shop::Priced>::price 1
      shop::main;<shop::Cart as core::fmt::Debug>::fmt 2)"));
  const Profile java =
      parse("call_stub;Interpreter;java.lang.String Shop.name(int);void java.util.Map.put(int);java/io/File.read 1");
  EXPECT_EQ(stacks(after(java, "--preset jvm")), "java.lang.String Shop.name(int) 1\n");
}

}  // namespace
}  // namespace profkit
