#include "libanalysis/names/names.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

constexpr std::string_view kApp = R"(
    main;parse;libc.so!malloc;libc.so!sbrk 1
    main;parse 2
    main;draw;libc.so!qsort;compare 4
    main;draw;libc.so!malloc 8)";

std::string app_after(std::string_view options) { return stacks(after(parse(kApp), options)); }

TEST(ShowOnly, KeepsWhatAnyOfItsNeighboursMatches) {
  EXPECT_EQ(app_after("--show-only-function main --show-only libc.so"), text(R"(
      main 2
      main;libc.so!malloc 8
      main;libc.so!malloc;libc.so!sbrk 1
      main;libc.so!qsort 4)"));
}

TEST(Collapse, MakesOneFunctionOfALibrary) {
  EXPECT_EQ(app_after("--collapse libc.so"), text(R"(
      main;draw;[libc.so] 8
      main;draw;[libc.so];compare 4
      main;parse 2
      main;parse;[libc.so] 1)"));
}

TEST(Focus, KeepsStacksThroughAFunctionAndSaysWhatItDrops) {
  Messages log;
  EXPECT_EQ(stacks(after(parse(kApp), "--focus malloc --focus parse", log)),
            "main;parse;libc.so!malloc;libc.so!sbrk 1\n");
  EXPECT_THAT(log.notes, HasSubstr("--focus malloc drops 6 of 15 samples (40.0%)"));
}

TEST(Ignore, DropsStacksThroughAFunction) { EXPECT_EQ(app_after("--ignore-object libc.so"), "main;parse 2\n"); }
TEST(Prune, ChargesAllBelowAFunctionToIt) {
  EXPECT_EQ(app_after("--prune draw|parse"), "main;draw 12\nmain;parse 3\n");
}
TEST(RootAt, StartsAtTheOutermostMatch) {
  EXPECT_EQ(stacks(after(parse("a;f;b;f 1\na 2"), "--root-at f")), "f;b;f 1\n");
}

TEST(Threshold, ChargesCheapFunctionsToTheirCallers) {
  EXPECT_EQ(app_after("--threshold 50%"), "main 2\nmain;draw 4\nmain;draw;libc.so!malloc 8\nmain;libc.so!malloc 1\n");
  EXPECT_EQ(app_after("--threshold 10"), "main 3\nmain;draw 12\n");
}

TEST(FoldRecursion, JoinsDirectCallsOrWholeCycles) {
  const Profile profile = parse("f;f;g;f;h 1");
  EXPECT_EQ(stacks(after(profile, "--fold-recursion")), "f;g;f;h 1\n");
  EXPECT_EQ(stacks(after(profile, "--fold-cycles")), "f;h 1\n");
  EXPECT_EQ(stacks(after(parse("a;b;c;a;d;c 1\na;b;c;e;b 2\na;b;c;e;c 4\na;d;b 8"), "--fold-cycles")),
            "a;b 2\na;b;c 4\na;d;b 8\na;d;c 1\n");
  EXPECT_THAT(arcs(after(load_testdata("callgrind/callgrind.out.recs3"), "--fold-recursion")),
              Not(HasSubstr("rec -> rec")));
}

TEST(Passes, RunInTheOrderGiven) {
  EXPECT_EQ(app_after("--focus qsort --hide libc.so"), "main;draw;compare 4\n");
  EXPECT_EQ(app_after("--hide libc.so --focus qsort"), "");
}

constexpr std::string_view kThreads =
    "app 10/10 100.0: cycles:\n\t1 inl (inlined)\n\t1 main (/bin/app)\n\n"
    "worker 10/11 101.0: cycles:\n\t2 schedule ([kernel.kallsyms])\n\t3 work (/bin/app)\n\n"
    "java 20/20 102.5: cycles:\n\t4 run (/tmp/perf-20.map)\n\t5 call_stub (/lib/libjvm.so)\n";

std::string threads_after(std::string_view options) { return stacks(after(parse(kThreads), options)); }

TEST(HideFrames, ByInliningAndKind) {
  EXPECT_EQ(threads_after("--hide-inlined --hide-kind kernel,interpreted"),
            "app;main 1\njava;call_stub 1\nworker;work 1\n");
}

TEST(SelectSamples, ByProcessThreadLabelAndTime) {
  EXPECT_EQ(threads_after("--process 10"), "app;main;inl 1\nworker;work;schedule 1\n");
  EXPECT_EQ(threads_after("--thread 20 --thread w*"), "java;call_stub;run 1\nworker;work;schedule 1\n");
  EXPECT_EQ(threads_after("--label comm=app"), "app;main;inl 1\n");
  EXPECT_EQ(threads_after("--process 10 --time 500ms.."), "worker;work;schedule 1\n");
  EXPECT_EQ(threads_after("--time ..@101"), "app;main;inl 1\n");
  EXPECT_THAT(error_after(parse(kThreads), "--label user=x"), HasSubstr("no label 'user', only comm, pid, tid"));
  EXPECT_THAT(error_after(parse(kApp), "--time 1..2"), HasSubstr("without a time"));
}

TEST(SelectSamples, ByThreadInAGraph) {
  const Profile profile =
      parse("thread: 1\nevents: Ir\nfn=a\n0 5\nthread: 2\nfn=a\n0 1\ncfn=b\ncalls=3 0\n0 6\nfn=b\n0 6");
  EXPECT_EQ(costs(after(profile, "--thread 2")), "a 1 7\nb 6 6\n");
  EXPECT_EQ(arcs(after(profile, "--thread 2")), "a -> b 3x 6\n");
}

TEST(Passes, SayWhyAGraphCannotSupportThem) {
  const Profile graph = RandomRun(1).graph;
  EXPECT_EQ(error_after(graph, "--time 1..2"), "--time 1..2: a call graph has no times");
  EXPECT_THAT(error_after(graph, "--fold-cycles"), HasSubstr("does not tell"));
  EXPECT_THAT(error_after(graph, "--thread 1"), HasSubstr("--separate-threads"));
}

TEST(Rename, MergesFunctionsThatGetOneName) {
  EXPECT_EQ(costs(after(parse("job1;job2 3\njob2 4"), R"(--rename (job)\d=>\1s)")), "jobs 7 7\n");
  EXPECT_THAT(error_after(parse(kApp), R"(--rename a=>\2)"), HasSubstr("bad replacement"));
  const std::string everywhere = "--rename =>" + std::string(1000, 'x');
  EXPECT_THAT(error_after(parse(kApp), everywhere + " " + everywhere), HasSubstr("limit of 1 MB"));
}

TEST(Names, LoseWhatChangesBetweenBuilds) {
  const std::pair<const char*, const char*> cases[] = {
      {"f.isra.0.constprop.12.cold", "f"},
      {"f(int) [clone .part.0] [clone .cold]", "f(int)"},
      {"f.llvm.8231746", "f"},
      {"memcpy@@GLIBC_2.14", "memcpy"},
      {"memcpy@plt", "memcpy@plt"},
      {"core::fmt::write::h0123456789abcdef", "core::fmt::write"},
      {"main::{lambda(int)#12}::operator()", "main::{lambda(int)}::operator()"},
      {"f()::$_3::operator()", "f()::$_::operator()"},
      {"App$$Lambda$14/0x0000000800c03000.run", "App$$Lambda.run"},
      {"main.main.func2.1", "main.main.func"},
      {"pkg.part", "pkg.part"},
  };
  for (const auto& [name, plain] : cases) EXPECT_EQ(normalized_name(name), plain);
}

TEST(Names, LoseTheirTemplateArguments) {
  const std::pair<const char*, const char*> cases[] = {
      {"std::map<int, std::vector<int> >::at(std::pair<a, b>)", "std::map<>::at(std::pair<>)"},
      {"A<int>::operator<<(B<int>)", "A<>::operator<<(B<>)"},
      {"bool operator< <int>(A)", "bool operator< <>(A)"},
      {"<Vec<T> as Drop>::drop", "<Vec<> as Drop>::drop"},
      {"call<fn() -> u8>", "call<>"},
      {"slices.Sort[go.shape.[]int]", "slices.Sort[...]"},
      {"cut<off", "cut<off"},
  };
  for (const auto& [name, plain] : cases) EXPECT_EQ(without_template_arguments(name), plain);
}

TEST(Names, AreDemangled) {
  EXPECT_EQ(stacks(after(parse("f;_ZN1a1bEi@plt;_Z1 1"), "--demangle")), "f;a::b(int)@plt;_Z1 1\n");
}

TEST(Presets, HideLibraryTemplatesButNotFunctionsThatReturnLibraryTypes) {
  const Profile profile = parse(R"(
      main;void std::sort<std::pair<int, int>*>(int);std::vector<int, std::allocator<int> >::~vector() 1
      main;std::vector<int> mine<int>(std::string);std::ostream::operator<<(int) 2
      main;Box<std::string>::open(int, std::string);unsigned long* std::copy<long>(long) 4)");
  EXPECT_EQ(stacks(after(profile, "--preset cxx-std")), text(R"(
      main 1
      main;Box<std::string>::open(int, std::string) 4
      main;std::vector<int> mine<int>(std::string) 2)"));
}

TEST(Presets, WarnOnlyIfNothingInThemMatches) {
  for (const Preset& preset : presets()) {
    Messages log;
    after(parse("main_[j] 1"), "--preset " + std::string(preset.name), log);
    EXPECT_EQ(log.warnings, "the preset '" + std::string(preset.name) + "' matches nothing\n");
  }
  Messages log;
  EXPECT_EQ(stacks(after(parse(kApp), "--preset system", log)), "main;draw 8\nmain;draw;compare 4\nmain;parse 3\n");
  EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(FoldRecursion, ACallStaysOneWhenItsInlinedCopyJoinsIt) {
  for (const std::string pass : {"--fold-recursion", "--fold-cycles"})
    EXPECT_EQ(stacks(after(parse("main;f;f_[i] 70"), pass + " --hide-inlined")), "main;f 70\n");
}

TEST(ShortenTemplates, ANameThatEndsInOperatorIsNoOperator) {
  EXPECT_EQ(stacks(after(parse("std::vector<unary_operator<int>, A>::at(long) 1"), "--shorten-templates")),
            "std::vector<>::at(long) 1\n");
}

}  // namespace
}  // namespace profkit
