#include <thread>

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
