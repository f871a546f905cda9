#include <thread>

#include "libanalysis/model/call_order.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

class Requests : public Shell {
 protected:
  Requests() { write("in.folded", "main;a.so!f;g 7\nmain;b.so!f 3\n"); }

  Request request_with(const std::vector<Setting>& passes, const View& view = view::Top{}) const {
    return {.source = {Files{{path("in.folded")}}, passes}, .view = view};
  }
};

TEST_F(Requests, ARunnerWithACacheDoesTheWorkOnce) {
  Runner runner(4);
  const Request request = request_with({{"hide", "a.so"}});
  EXPECT_EQ(runner.run(request).profile, runner.run(request_with({{"hide", "a.so"}}, view::Tree{})).profile);
  EXPECT_NE(runner.run(request).profile, runner.run(request_with({{"hide", "b.so"}})).profile);
}

TEST_F(Requests, AnEffectIsThatOfTheLastPass) {
  const auto effect_of = [&](const std::vector<Setting>& passes) {
    const auto effect = std::get<PassEffect>(Runner().run(request_with(passes, view::Effect{})).report);
    return std::vector{effect.before, effect.moved, effect.dropped};
  };
  EXPECT_THAT(effect_of({{"hide", "b.so"}}), ElementsAre(10, 3, 0));
  EXPECT_THAT(effect_of({{"hide", "b.so"}, {"ignore", "g"}}), ElementsAre(10, 0, 7));
  EXPECT_THAT(effect_of({{"focus", "g"}, {"prune", "main"}}), ElementsAre(7, 7, 0));
}

TEST_F(Requests, AZoomedTreeKeepsWhatIsSmallOnlyBesideTheWhole) {
  write("in.folded", "main;big 100000\nmain;small;tiny 2\nmain;small 8\n");
  const auto names = [&](const std::vector<Setting>& passes, const std::vector<std::string>& zoom) {
    const profkit::Result result = Runner().run(request_with(passes, view::Tree{.zoom = zoom}));
    std::vector<std::string> all;
    for (const TreeNode& node : std::get<CallTree>(result.report).nodes)
      all.emplace_back(result.profile->symbols.name(node.function));
    return all;
  };
  const std::vector<std::string> to_small{exact_pattern({"main"}), exact_pattern({"small"})};
  EXPECT_THAT(names({}, {}), ElementsAre("main", "big"));
  EXPECT_THAT(names({}, to_small), ElementsAre("main", "small", "tiny"));
  EXPECT_THAT(names({{"hide-function", "main"}}, to_small), ElementsAre("small", "tiny"));
}

TEST_F(Requests, ATimelineHasAllSamplesAndThoseThatAreKept) {
  write("in.folded",
        "a 1/1 10.0: 5 cpu-clock:\n\t1 f (/a)\n\nb 1/2 11.0: 7 cpu-clock:\n\t1 f (/a)\n\na 1/1 13.5: 1 cpu-clock:\n\t1 "
        "f (/a)\n");
  const auto times =
      std::get<Timeline>(Runner().run(request_with({{"time", "0.5.."}}, view::Times{{.bins = 4}})).report);
  EXPECT_THAT(times.whole.bins, ElementsAre(5, 7, 0, 1));
  EXPECT_THAT(times.whole.kept_bins, ElementsAre(0, 7, 0, 1));
  EXPECT_EQ(times.threads.front().group.title, "b (2)");
  EXPECT_EQ(times.threads.front().first_bin, 1U);
  EXPECT_THAT(times.threads.front().bins, ElementsAre(7));
}

TEST(CallOrder, ChangesNoFigureOfALargeGraph) {
  constexpr int kFunctions = 200'000;
  Profile profile;
  profile.metrics.intern("Ir", "events");
  Graph& graph = profile.body.emplace<Graph>(1);
  // Each calls the one before it, so the root comes last.
  for (int number = 0; number < kFunctions; ++number) {
    const NodeId node = graph.nodes.push_back({profile.symbols.intern_function("", "", std::to_string(number % 3)),
                                               Node::kAnyLevel, static_cast<StringId>(number)});
    graph.self.add({node}).front() = 1;
    if (number > 0) graph.arcs.add({node, static_cast<NodeId>(number - 1)}).front() = number;
  }
  const std::string before = arcs(profile);
  put_in_call_order(graph);
  EXPECT_EQ(row_of(graph.nodes[NodeId{}].context), kFunctions - 1);
  EXPECT_EQ(arcs(profile), before);
}

TEST_F(Requests, AFileThatChangedIsReadAgain) {
  Runner runner(4);
  EXPECT_EQ(std::get<TopReport>(runner.run(request_with({})).report).total, 10);
  write("in.folded", "main 1234\n");
  EXPECT_EQ(std::get<TopReport>(runner.run(request_with({})).report).total, 1234);
}

TEST_F(Requests, ThreadsThatAskTheSameShareOneResult) {
  Runner runner(4);
  std::vector<std::shared_ptr<const Profile>> profiles(4);
  std::vector<std::jthread> threads;
  threads.reserve(profiles.size());
  for (auto& profile : profiles)
    threads.emplace_back([&] { profile = runner.run(request_with({{"hide", "a.so"}})).profile; });
  threads.clear();
  EXPECT_THAT(profiles, testing::Each(profiles.front()));
}

TEST_F(Requests, ACancelledOneThrowsAndLeavesNoTrace) {
  std::stop_source stop;
  const auto cancel = [&](const FunctionView& /*function*/) { return stop.request_stop(); };
  Request request = request_with(
      {{.option = "hide", .value = "cancel", .callback = std::make_shared<Callback>(Callback{cancel})}, {"prune", "f"}},
      view::Write{path("out.cg")});
  Runner runner(4);
  EXPECT_THROW(runner.run(request, Log::silent(), stop.get_token()), Cancelled);
  EXPECT_EQ(output_of("ls"), "in.folded\ntestdata\n");
  EXPECT_EQ(runner.run(request).profile->totals().front(), 10);
}

TEST_F(Requests, TheGraphBeforeEliminationComesOnRequest) {
  Request request{.source = {Files{{testdata_path("callgrind/callgrind.out.plain")}}, {{"hide", "libmid.so"}}}};
  EXPECT_EQ(Runner().run(request).pending, nullptr);
  request.keeps_pending_graph = true;
  const profkit::Result result = Runner().run(request);
  EXPECT_GT(result.pending->graph.nodes.size(), result.profile->graph()->nodes.size());
  EXPECT_THAT(result.provenance.estimated_by, ElementsAre("--hide libmid.so"));
}

TEST_F(Requests, ASelectorPicksExactlyOneOfTwoNamesakes) {
  Profile profile = load_file("in.folded");
  run_passes(profile, {focus(Selector::exactly({.name = "f", .object = "b.so"}))});
  EXPECT_EQ(stacks(profile), "main;b.so!f 3\n");
  EXPECT_EQ(output_of("profkit fold --hide-function '(?exactly)a.so||f' in.folded"), "main;b.so!f 3\nmain;g 7\n");
}

TEST_F(Requests, RootAtOptionsApplyInOrder) {
  EXPECT_EQ(output_of("profkit fold --root-at '^main$' --root-at '^g$' in.folded"), "g 7\n");
}

TEST_F(Requests, OneJobStartsNoThread) {
  if (!has_program("strace") || run("strace true").status != 0) GTEST_SKIP() << "strace cannot run";
  // LeakSanitizer would start one, and cannot be traced.
  const std::string traced =
      "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -qq -e trace=clone,clone3 -o calls profkit ";
  for (const std::string command : {"convert testdata/pprof/gocpu.pb.gz -o out.html",
                                    "convert testdata/pprof/gocpu.pb.gz -o out.profdb", "diff in.folded in.folded"}) {
    EXPECT_EQ(output_of(traced + command + " -j 1 >/dev/null && cat calls"), "") << command;
    EXPECT_THAT(output_of(traced + command + " -j 2 >/dev/null && cat calls"), HasSubstr("clone")) << command;
  }
}

}  // namespace
}  // namespace profkit
