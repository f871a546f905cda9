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

}  // namespace
}  // namespace profkit
