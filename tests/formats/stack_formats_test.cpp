#include "libanalysis/model/builder.h"
#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

using namespace std::string_literals;

TEST(Folded, TakesOnlyTheLastWordAsTheCount) {
  EXPECT_EQ(costs(parse("main;Thread 1 20")), "Thread 1 20 20\nmain 0 20\n");
}

TEST(Folded, AddsUpAndSortsItsLines) { EXPECT_EQ(stacks(parse("b;c 1\na 2\nb;c 3\nb -1")), "a 2\nb -1\nb;c 4\n"); }

TEST(Folded, ScalesFractionsAndSaysSo) {
  Messages log;
  EXPECT_EQ(stacks(parse("a 2\nb 0.25", log)), "a 200\nb 25\n");
  EXPECT_THAT(log.warnings, HasSubstr("multiplied by 1e2"));
}

TEST(Folded, RefusesAStackWithoutACount) {
  EXPECT_THAT(error_of("a;b 1\na;c\na;d 1\n"), HasSubstr("in:2: this stack lacks a count"));
  EXPECT_THAT(error_of("a;b 1\na;c"), HasSubstr("in:2: the file is cut off"));
}

TEST(Folded, ReplacesSemicolonsInNames) {
  EXPECT_EQ(stacks(parse("java 1 1.0: 3 cycles:\n\t10 Ljava/util/Map;::get (/tmp/perf-1.map)\n")),
            "java;Ljava/util/Map:::get 3\n");
}

TEST(Folded, ACountMayBeAsWideAsAnAddress) {
  EXPECT_THAT(parse("main;a 1111111111111111\nmain;b 12").totals(), ElementsAre(1111111111111123));
}

TEST(Folded, RefusesTheTwoCountsOfADifference) {
  EXPECT_THAT(error_of("main;a 10 20\nmain;b 5 0\n"), HasSubstr("every stack has two counts"));
  EXPECT_EQ(costs(parse("Thread 1 20\nidle 5")), "Thread 1 20 20\nidle 5 5\n");
}

TEST(Folded, SaysWhatItsNumbersAre) {
  const Profile profile = parse("app 1 1.0: 5000 cpu-clock:\n\t10 work (/bin/app)\n");
  const std::string file = written(profile, "folded");
  EXPECT_EQ(file, "# profkit metric=cpu-clock unit=nanoseconds period=5000 root=command 0\napp;work 5000\n");
  EXPECT_EQ(written(parse(file), "folded"), file);
  EXPECT_THAT(error_of(file + written(counted("a 1"), "folded")),
              HasSubstr("in:3: it joins files of different metrics"));
}

TEST(Formats, BadLinesArePassedOverOnlyIfThatIsAllowed) {
  for (const char* file :
       {"main;a 3\nmain;b\nmain;a 4\n", "events: Ir\nfn=a\n1 3\n1 x\n\x01\ncfn=a\ncalls=? 1\n1 50\n1 4\n",
        "p 1 1.0: 3 c:\n\t1 a (/p)\n\np 1 2.0: 99999999999999999999 c:\n\t1 b (/p)\n\np 1 3.0: 4 c:\n\t1 a (/p)\n\n"}) {
    EXPECT_THAT(error_of(file), HasSubstr("--allow-partial"));
    Messages log;
    EXPECT_EQ(parse_bytes(file, {.input = {true, &log}}).totals().front(), 7) << file;
    EXPECT_THAT(log.warnings, HasSubstr("passed over"));
  }
}

TEST(Pprof, TheDefaultIsTheLastSampleType) {
  EXPECT_EQ(load_testdata("faults/heap-leak.pb.gz").metrics.find("").name, "inuse_space");
  EXPECT_THAT(top(load_testdata("pprof/gocpu.pb.gz")).other_metrics, ElementsAre("samples"));
}

TEST(Pprof, DropsFramesOnLoading) {
  Profile profile = parse("main;total;operator new(unsigned long);brk 70\nmain;malloc_trim 20\nmalloc;sbrk 5");
  profile.metadata.drop_frames = "operator new|malloc.*";
  profile.metadata.keep_frames = "malloc_trim";
  EXPECT_EQ(stacks(round_trip(profile, "pprof")), "main;malloc_trim 20\nmain;total 70\nmalloc;sbrk 5\n");
}

TEST(Pprof, PercentagesOfADifferenceAreOfItsBase) {
  const TopReport report = top(load(testdata_path("faults/diff-base.pb.gz"), {.read = {kFunctionsOnly}}));
  EXPECT_EQ(report.total, 10);
  EXPECT_EQ(report.whole, 1000);
}

TEST(Pprof, DemanglesNamesThatAreOnlySymbols) {
  EXPECT_THAT(costs(load_testdata("faults/mangled.pb.gz")), HasSubstr("shop::Cart::total("));
}

TEST(Pprof, OtherProducersThreadLabelsCanBeSelected) {
  ProfileBuilder builder({{"cpu", "ns"}});
  builder.add_stack({{"a"}}, {1}, {{"thread_id", 7}, {"thread name", "io"}});
  builder.add_stack({{"b"}}, {2}, {{"thread id", "8"}, {"thread name", "ui"}});
  const Profile profile = round_trip(std::move(builder).finish(), "pprof");
  EXPECT_EQ(costs(after(profile, "--thread 7")), "a 1 1\n");
  EXPECT_EQ(costs(after(profile, "--thread 8")), "b 2 2\n");
  EXPECT_EQ(costs(after(profile, "--thread ui")), "b 2 2\n");
}

TEST(Pprof, GetsUnitsThatItKnows) {
  const Profile profile = round_trip(parse("events: Time_(10ns)\nfn=main\n1 7"), "pprof");
  EXPECT_EQ(profile.metrics.find("").unit, "nanoseconds");
  EXPECT_THAT(profile.totals(), ElementsAre(70));
}

TEST(Pprof, KeepsColumnsFoldedCodeAndTheLinkToItsDocumentation) {
  Profile profile = parse("a 1");
  Frame frame = *profile.symbols.frames.begin();
  frame.is_folded = true;
  frame.column = 9;
  profile.stacks()->table.back().frame = profile.symbols.frames.intern(frame);
  profile.metadata.doc_url = "https://example.com/heap";
  const Profile copy = round_trip(round_trip(round_trip(profile, "pprof"), "db"), "pprof");
  EXPECT_TRUE(copy.symbols.frames.begin()->is_folded);
  EXPECT_EQ(copy.symbols.frames.begin()->column, 9);
  EXPECT_EQ(copy.metadata.doc_url, profile.metadata.doc_url);
}

TEST(Pprof, ReadsAGoProfile) {
  const Profile profile = load_testdata("pprof/gocpu.pb.gz");
  EXPECT_THAT(profile.totals(), ElementsAre(7875, 78750000000));
  EXPECT_EQ(profile.metrics.stored[1].unit, "nanoseconds");
  const auto is_inlined = [](const Frame& frame) { return frame.inlined; };
  EXPECT_TRUE(std::any_of(profile.symbols.frames.begin(), profile.symbols.frames.end(), is_inlined));
  EXPECT_TRUE(written(round_trip(profile, "pprof"), "perf-script") == written(profile, "perf-script"));
}

// One sample type, a sample of 7 with a label, a mapping, a location without lines, and the strings.
const std::string kUnsymbolised =
    "\x0a\x04\x08\x01\x10\x02"
    "\x12\x0a\x08\x09\x10\x07\x1a\x04\x08\x04\x18\x05"
    "\x1a\x0a\x08\x01\x10\x40\x18\x7f\x20\x10\x28\x03"
    "\x22\x06\x08\x09\x10\x01\x18\x42"
    "\x32\x00\x32\x03"
    "cpu\x32\x02ns\x32\x03"
    "app\x32\x03tid"s;

TEST(Pprof, NamesALocationWithoutSymbolsByItsOffset) {
  for (const Profile& profile : {parse_bytes(kUnsymbolised), round_trip(parse_bytes(kUnsymbolised), "pprof")}) {
    EXPECT_EQ(costs(profile), "0x12 7 7\n");
    EXPECT_EQ(row_of_function(profile, "0x12").object, "app");
    EXPECT_EQ(profile.symbols.find_label(profile.stacks()->samples[0].labels, "tid").value_or(Label{}).number, 5);
  }
}

TEST(Pprof, ReportsCutOffAndJoinedFiles) {
  EXPECT_THAT(error_of(kUnsymbolised.substr(0, 25)), HasSubstr("at offset 18: the file is cut off"));
  EXPECT_THAT(error_of(kUnsymbolised + kUnsymbolised), HasSubstr("several profiles joined"));
}

TEST(Pprof, KeepsTheDefaultMetricAndAnEmptyProfile) {
  Profile profile = RandomRun(1, 5, 3).stacks;
  profile.metrics.default_name = "m1";
  profile.stacks()->samples.resize(0);
  EXPECT_EQ(round_trip(profile, "pprof").metrics.find("").name, "m1");
}

TEST(FormatsProperty, StacksSurviveEveryPairOfFormats) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Profile profile = RandomRun(seed, 10, 2).stacks;
    for (const char* first : {"pprof", "perf-script", "folded"}) {
      for (const char* second : {"pprof", "perf-script", "folded", "callgrind"}) {
        EXPECT_EQ(costs(round_trip(round_trip(profile, first), second)), costs(profile)) << first << ' ' << second;
      }
    }
  }
}

std::string replace_all(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char c : text) result += c == old ? replacement : std::string_view(&c, 1);
  return result;
}

TEST(Formats, HowAFileWasSavedChangesNothing) {
  for (const char* format : {"callgrind", "perf-script", "folded"}) {
    const std::string clean = written(RandomRun(3).stacks, format);
    std::string utf16 = "\xff\xfe";
    for (const char c : clean) (utf16 += c) += '\0';
    for (const std::string& variant :
         {replace_all(clean, '\n', "\r\n"), "\xef\xbb\xbf" + clean, "\n\n" + replace_all(clean, '\n', "\n\n"),
          clean.substr(0, clean.find_last_not_of('\n') + 1), replace_all(clean, '\t', "    "), utf16}) {
      EXPECT_EQ(costs(parse_bytes(variant)), costs(parse_bytes(clean))) << variant;
    }
  }
}

TEST(Formats, NamesWhatItCannotRead) {
  EXPECT_EQ(error_of(""), "in: the file is empty");
  EXPECT_THAT(error_of("{\"a\": 1,\n \"b\": [1, 2]}\n"), HasSubstr("no profile in a known format"));
  EXPECT_THAT(error_of("a;b 1\ra;c 2\r"), HasSubstr("CR alone"));
  EXPECT_THAT(error_of("BZh91AY"), HasSubstr("bzip2"));
}

TEST(Folded, ANameThatBeginsLikeACommentSurvivesARoundTrip) {
  const Profile profile = after(parse("one 50\ntwo 7\nmain;f 1"), "--rename one=>#<closure> --rename two=>//x");
  EXPECT_THAT(round_trip(profile, "folded").totals(), ElementsAre(58));
}

}  // namespace
}  // namespace profkit
