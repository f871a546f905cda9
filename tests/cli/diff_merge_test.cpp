#include "libanalysis/flow/scale.h"
#include "tests/support/random_run.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

class DiffCommand : public Shell {
 protected:
  DiffCommand() {
    write("a.folded", "main;work.isra.0 1000\nmain;rest 4000\n");
    write("b.folded", "main;work.isra.1 2000\nmain;rest 4010\n");
  }
};

TEST_F(DiffCommand, PrintsTotalsCausesAndChanges) {
  EXPECT_EQ(output_of("profkit diff a.folded b.folded"), text(R"(
      total     base    new  change  noise       %
      samples  5,000  6,010  +1,010   ±206  +20.2%

      Where the change comes from
      +1,000 (+20.0% of the base) in the last function itself
            main
          > work.isra.1

      Changes in self cost
        self  noise   of own  of total  inclusive  function
      +1,000   ±107  +100.0%    +20.0%     +1,000  work.isra.1

      Within the noise
      self  noise  of own  of total  inclusive  function
       +10   ±175  +0.25%    +0.20%        +10  rest

      Noise is the 95% interval. One run a side covers sampling error only: repeat runs with --base and --new.)"));
}

TEST_F(DiffCommand, ExitsWithOneWhenALimitIsExceeded) {
  EXPECT_EQ(run("profkit diff a.folded b.folded --fail-above 2%").status, 1);
  EXPECT_EQ(run("profkit diff b.folded a.folded --fail-above 2%").status, 0);
  EXPECT_EQ(run("profkit diff a.folded --fail-above 2%").status, 2);
  write("ci.rules", "fail-above 50%@work\n");
  EXPECT_EQ(run("profkit diff --rules ci.rules --base a.folded a.folded --new b.folded b.folded --format json").status,
            1);
  EXPECT_EQ(run("profkit top --rules ci.rules a.folded").status, 0);
}

TEST_F(DiffCommand, WritesJsonAndProfiles) {
  const std::string json = output_of("profkit diff a.folded b.folded --format json");
  EXPECT_THAT(json, HasSubstr("\"base_total\": 5000,\n  \"new_total\": 6010"));
  EXPECT_THAT(json, HasSubstr(R"("base_self": 1000, "new_self": 2000, "base_inclusive": 1000, "new_inclusive": 2000)"));
  EXPECT_EQ(output_of("profkit diff a.folded b.folded --to folded"),
            "main;rest 4000 4010\nmain;work.isra.1 1000 2000\n");
  output_of("profkit diff b.folded a.folded -o change.pb.gz");
  EXPECT_EQ(stacks(load_file("change.pb.gz")), "main;rest -10\nmain;work.isra.0 -1000\n");
}

TEST_F(DiffCommand, NamesStayTextInMarkdown) {
  write("odd.folded", "</code><img src=x>|`a`[b](c)@all 9000\n");
  EXPECT_THAT(output_of("profkit diff a.folded odd.folded --format markdown"),
              HasSubstr("<code>&#60;/code&#62;&#60;img src=x&#62;&#124;&#96;a&#96;&#91;b&#93;(c)&#64;all</code>"));
}

TEST_F(DiffCommand, MarkdownLeadsWithTheVerdictAndFitsAComment) {
  output_of("seq -f 'main;a_function_with_a_rather_long_name<number_%.0f> 900' 5000 > many.folded");
  const std::string comment = output_of("profkit diff a.folded many.folded --format markdown --limit 0");
  EXPECT_THAT(comment, testing::StartsWith("**`samples` changed by +"));
  EXPECT_THAT(comment, HasSubstr("`a_function_with_a_rather_long_name<number_1000>`"));
  EXPECT_THAT(comment, testing::EndsWith("has it all.\n\n</details>\n"));
  EXPECT_THAT(comment, Not(HasSubstr("&#")));
  EXPECT_LT(comment.size(), 65'536);
}

/// Three runs a side of `work`, among 200 functions that only vary.
class DiffOfRuns : public Shell {
 protected:
  std::string report_for(const std::array<int, 6>& costs) const {
    for (std::size_t run = 0; run < costs.size(); ++run) {
      std::string stacks = "main;work " + std::to_string(costs[run]) + '\n';
      for (int other = 0; other < 200; ++other)
        stacks += "main;other" + std::to_string(other) + ' ' + std::to_string(91 + run % 3) + '\n';
      write(std::to_string(run), stacks);
    }
    return output_of("profkit diff --base 0 1 2 --new 3 4 5");
  }
};

TEST_F(DiffOfRuns, FindsALargeAndSteadyChange) {
  EXPECT_THAT(report_for({740, 660, 660, 120, 120, 130}),
              testing::ContainsRegex("Changes in self cost\n[^\n]*\n *-563 [^\n]* work\n"));
}

TEST_F(DiffOfRuns, SaysHowManyMoreWouldDecide) {
  const std::string report = report_for({10'000, 10'300, 10'600, 11'200, 11'500, 11'800});
  EXPECT_THAT(report, testing::ContainsRegex("Undecided\n[^\n]*\n *\\+1,200 [^\n]* work\n"));
  EXPECT_THAT(report, HasSubstr("About 3 more runs a side would decide"));
  EXPECT_THAT(report, Not(HasSubstr("No self cost changed")));
}

TEST_F(DiffCommand, ALimitMatchesAFunctionWithoutItsParametersAndNamesTheNearest) {
  write("old.folded", "main;checksum(char const*, int) 1001\n");
  write("new.folded", "main;checksum(char const*, int) 2003\n");
  EXPECT_EQ(run("profkit diff old.folded new.folded --fail-above '5%@^checksum$'").status, 1);
  EXPECT_THAT(run("profkit diff old.folded new.folded --fail-above '5%@^cheksum$'").err,
              HasSubstr("nearest: 'checksum(char const*, int)'"));
}

TEST_F(DiffCommand, UsesColourOnlyOnATerminalThatWantsIt) {
  const std::string command = "script -qec 'profkit diff a.folded b.folded' /dev/null";
  EXPECT_THAT(output_of("TERM=xterm NO_COLOR= " + command), HasSubstr("\x1b[31m"));
  EXPECT_THAT(output_of("TERM=xterm NO_COLOR=1 " + command), Not(HasSubstr("\x1b")));
}

TEST_F(DiffCommand, RanksAPlantedSlowdownFirstAcrossRebuilds) {
  const auto record = [&](const std::string& job) {
    output_of("J=" + job +
              "; mkdir $J && cc -O1 -g -DSLOW=$J testdata/programs/workload.c -o $J/app && "
              "valgrind -q --tool=callgrind --callgrind-out-file=$J.cg $J/app");
  };
  record("0");
  for (const auto& [job, name] : {std::pair("2", "checksum"), {"5", "divide"}, {"6", "descend"}}) {
    record(job);
    EXPECT_THAT(output_of(std::string("profkit diff --format csv 0.cg ") + job + ".cg | sed -n 2p"),
                testing::StartsWith(name));
  }
}

using Merge = Shell;

TEST_F(Merge, TakesFoldersAndListsInAnyOrder) {
  output_of("mkdir -p runs/more");
  write("runs/1", "main;a 1\n");
  write("runs/more/2", "main;b 2\nmain;a 4\n");
  write("runs/.hidden", "junk\n");
  EXPECT_EQ(output_of("profkit merge runs"), "main;a 5\nmain;b 2\n");
  EXPECT_EQ(output_of("printf 'runs/more/2\\r\\nruns/1' | profkit merge --list - --to pprof -j 3"),
            output_of("profkit merge runs --to pprof -j 1"));
  EXPECT_EQ(output_of("profkit merge runs -o runs/all && profkit merge runs -o runs/all && cat runs/all"),
            "main;a 5\nmain;b 2\n");
}

TEST_F(Merge, StopsAtAnUnreadableFileUnlessAskedToSkip) {
  write("1", "main;a 10\n");
  write("2", "main;a 20\n");
  write("3", "junk\n");
  const Result stopped = run("profkit merge 1 2 3 -o out");
  EXPECT_EQ(stopped.status, 2);
  EXPECT_THAT(stopped.err, HasSubstr("3:1: this is no profile"));
  const Result skipped = run("profkit merge --skip-unreadable --average 1 2 3");
  EXPECT_EQ(skipped.out, "main;a 15\n");
  EXPECT_THAT(skipped.err, HasSubstr("skipped"));
}

TEST_F(Merge, EveryInputMustHaveTheChosenMetric) {
  write("1", "events: Ir Dr\nfn=a\n1 5 2\n");
  write("2", "events: Ir\nfn=a\n1 5\n");
  EXPECT_THAT(run("profkit top 1 2").err, HasSubstr("not every input has these metrics: Dr"));
  EXPECT_EQ(run("profkit top 1 2 --metric Dr").status, 2);
}

TEST_F(Merge, DoesNotGrowWithProcessesOrTimes) {
  write("1", "app 10/10 1.0: 5 cycles:\n\t10 main (/bin/app)\n\n");
  write("2", "app 20/20 2.0: 6 cycles:\n\t10 main (/bin/app)\n\n");
  EXPECT_EQ(merge({path("1"), path("2")}).stacks()->samples.size(), 1);
  EXPECT_EQ(merge({path("1"), path("2")}, {.keeps_threads = true}).stacks()->samples.size(), 2);
}

TEST(AverageProperty, RoundsTheTotalAndKeepsAGraphBalanced) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    RandomRun run(seed, 12, 2);
    const std::vector<Cost> totals = run.stacks.totals();
    for (Profile* profile : {&run.stacks, &run.graph}) {
      divide_costs(*profile, 7);
      EXPECT_THAT(profile->totals(), ElementsAre((totals[0] + 3) / 7, (totals[1] + 3) / 7));
    }
    const CostMatrix entering = entering_costs(*run.graph.graph());
    for (std::size_t node = 1; node < entering.size(); ++node) EXPECT_FALSE(any_cost(entering[node])) << seed;
  }
}

}  // namespace
}  // namespace profkit
