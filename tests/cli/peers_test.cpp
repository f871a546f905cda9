#include "libanalysis/measure/group_costs.h"
#include "libanalysis/support/text.h"
#include "tests/support/shell.h"

// Our results against those of programs that we did not write.
namespace profkit {
namespace {

class Peers : public Shell {
 protected:
  /// Records testdata/programs/sorter.c, whose functions `each` and `apply` call back into it.
  Profile record(const std::string& options, const std::string& file) const {
    output_of("test -e sorter || cc -O0 -g testdata/programs/sorter.c -o sorter -Wl,-z,now");
    output_of("valgrind -q --tool=callgrind --toggle-collect=main --callgrind-out-file=" + file + " " + options +
              " ./sorter");
    return load_file(file);
  }

  /// Flat and cumulative cost by function name.
  using Figures = std::map<std::string, std::pair<Cost, Cost>>;

  Figures pprof_top(const std::string& arguments) const {
    const std::string table =
        output_of("go tool pprof -symbolize=none -top -nodefraction=0 -unit=ns " + arguments + " | sed '1,/flat%/d'");
    Figures figures;
    for (std::string_view rest = table; !rest.empty();) {
      std::string_view line = take_until(rest, '\n');
      std::array<std::string_view, 5> words;
      for (std::string_view& word : words) word = take_word(line);
      line = trim(line.substr(0, std::min(line.rfind(" (inline)"), line.rfind(" (partial-inline)"))));
      figures[std::string(line)] = {std::stol(std::string(words[0])), std::stol(std::string(words[3]))};
    }
    return figures;
  }

  /// pprof takes functions of one name for the same, whatever their files.
  static Figures figures_of(const Profile& profile) {
    Groups names{.count = profile.symbols.strings.size()};
    for (const Function& function : profile.symbols.functions())
      names.of.push_back(static_cast<Groups::Id>(function.name));
    const GroupCosts costs = group_costs(profile, profile.metrics.find(""), names);
    Figures figures;
    for (const Groups::Id id : costs.ids()) {
      const std::string name(profile.symbols.strings[static_cast<StringId>(id)]);
      if (costs[id].is_present && !name.starts_with('[')) figures[name] = {costs[id].self, costs[id].inclusive};
    }
    return figures;
  }
};

TEST_F(Peers, HidingEqualsValgrindsFnSkip) {
  const Profile skipped = record("--fn-skip=each --fn-skip=apply", "skipped.cg");
  const Profile folded = after(record("--separate-callers=3", "plain.cg"), "--hide-function ^(each|apply)$");
  EXPECT_EQ(costs(folded), costs(skipped));
  EXPECT_EQ(arcs(folded), arcs(skipped));
}

TEST_F(Peers, FollowingTheAdviceOfExplainGivesTheExactResult) {
  const std::string hide = "--hide-function ^(each|apply|qsort|qsort_r|msort_with_tmp.*|descend)$";
  const Profile plain = record("", "plain.cg");
  const std::string exact = costs(after(record("--separate-callers=1000", "whole.cg"), hide));
  ASSERT_THAT(exact, Not(HasSubstr("~")));
  ASSERT_THAT(costs(after(plain, hide)), HasSubstr("~"));

  const std::string explanation = output_of("profkit fold --explain --valgrind-options all plain.cg --hide-function " +
                                            shell_quoted(hide.substr(16)));
  EXPECT_THAT(explanation, testing::ContainsRegex("[0-9]  +3  +1  sorter +each\n"));
  EXPECT_THAT(explanation, HasSubstr("profkit record --exact --like plain.cg --hide-function '^(each|"));
  EXPECT_THAT(read_file(path("all")), HasSubstr("--separate-callers2=apply\n"));
  EXPECT_THAT(read_file(path("all")), HasSubstr("--fn-skip=descend\n"));
  EXPECT_EQ(costs(after(record("$(cat all)", "advised.cg"), hide)), exact);
}

TEST_F(Peers, CallgrindAnnotateReadsOurFileWithoutAWarningAndAgrees) {
  record("--dump-instr=yes --collect-jumps=yes --cache-sim=yes", "all.cg");
  const std::string annotate = "callgrind_annotate --auto=no --threshold=100 ";
  const std::string rows = " | sed -n '/file:function/,$p' | sed 's/ \\[.*//' | sort";
  output_of("profkit convert --no-symbolize all.cg -o copy.cg && profkit fold --hide libc.so all.cg -o folded.cg");
  EXPECT_EQ(output_of(annotate + "copy.cg" + rows), output_of(annotate + "all.cg" + rows));
  const Result result = run(annotate + "folded.cg");
  EXPECT_THAT(result.err, IsEmpty());
  EXPECT_THAT(result.out, HasSubstr(with_commas(row_of_function(load_file("folded.cg"), "sort_numbers").self)));
}

TEST_F(Peers, KCachegrindReadsOurFilesWithoutAWarning) {
  if (!has_program("cgview")) GTEST_SKIP() << "cgview is not on PATH";
  record("--dump-instr=yes --collect-jumps=yes --cache-sim=yes", "all.cg");
  for (const std::string input : {"all.cg", "testdata/writer.perf.zst"}) {
    output_of("profkit fold --hide libc.so -o out.cg " + input);
    const Result result = run("cgview out.cg");
    EXPECT_EQ(result.err, "Loading \"./out.cg\"\nFile \"./out.cg\" loaded.\n");
    const std::string total = with_commas(load_file("out.cg").totals().front());
    EXPECT_THAT(result.out, HasSubstr(replace_each(total, ",", ' ')));
  }
}

TEST_F(Peers, InfernoFindsEveryFrameInOurPerfScript) {
  if (!has_program("inferno-collapse-perf")) GTEST_SKIP() << "inferno-collapse-perf is not on PATH";
  output_of("profkit convert testdata/pprof/gocpu.pb.gz -o out.perf");
  const Result result = run("inferno-collapse-perf out.perf | sed 's/^[^;]*;//'");
  EXPECT_THAT(result.err, Not(HasSubstr("Weird")));
  const Profile theirs = parse_bytes(result.out);
  const Profile ours = load_testdata("pprof/gocpu.pb.gz");
  EXPECT_EQ(top(theirs).total, top(ours).total);
  for (const char* name : {"runtime.mallocgc", "runtime.nextFreeFast", "main.main"})
    EXPECT_EQ(row_of_function(theirs, name).inclusive, row_of_function(ours, name).inclusive) << name;
}

TEST_F(Peers, PprofDropsTheSameFramesAndKnowsOurUnits) {
  if (!has_program("go")) GTEST_SKIP() << "go is not on PATH";
  Profile profile = load_testdata("pprof/gocpu.pb.gz");
  profile.metadata.drop_frames = "runtime[.](mallocgc|gc.*|main)";
  profile.metadata.keep_frames = "runtime[.]gcBgMarkWorker";
  save(profile, path("drops.pb.gz"));
  EXPECT_EQ(figures_of(load_file("drops.pb.gz")), pprof_top("drops.pb.gz"));
  output_of("profkit convert testdata/xdebug/cachegrind.out.work -o php.pb.gz");
  EXPECT_EQ(pprof_top("php.pb.gz")["{main}"].first,
            10 * row_of_function(load_testdata("xdebug/cachegrind.out.work"), "{main}").self);
}

TEST_F(Peers, PprofAgreesOnEveryFunction) {
  if (!has_program("go")) GTEST_SKIP() << "go is not on PATH";
  const Profile profile = load_testdata("pprof/gocpu.pb.gz");
  EXPECT_EQ(figures_of(profile), pprof_top("testdata/pprof/gocpu.pb.gz"));
  output_of("profkit fold --hide-function '^runtime\\.' testdata/pprof/gocpu.pb.gz -o out.pb.gz");
  Figures ours = pprof_top("out.pb.gz");
  EXPECT_EQ(ours.erase("[no visible caller]"), 1);  // pprof drops that cost
  EXPECT_EQ(ours, pprof_top("-hide='^runtime\\.' testdata/pprof/gocpu.pb.gz"));
  EXPECT_EQ(figures_of(after(profile, "--focus mallocgc")), pprof_top("-focus=mallocgc testdata/pprof/gocpu.pb.gz"));
  EXPECT_EQ(figures_of(after(profile, "--ignore ssa[.]Compile")),
            pprof_top("-ignore=ssa[.]Compile testdata/pprof/gocpu.pb.gz"));
}

}  // namespace
}  // namespace profkit
