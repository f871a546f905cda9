#include <fmt/format.h>

#include "formats/io/json_slabs.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(CpuProfile, MatchesTheFilesOwnCounts) {
  const Profile profile = load_testdata("cpuprofile/work.cpuprofile");
  EXPECT_THAT(profile.totals(), ElementsAre(349775, 312));  // from the first sample on
  for (const char* row :
       {"spin 193 193\n", "(idle) 30 30\n", "(garbage collector) 28 28\n", " 236\n", "(anonymous) work.js:1:1 0 236\n"})
    EXPECT_THAT(costs(profile, {.metric = "samples"}), HasSubstr(row));
  const Profile other = load_testdata("cpuprofile/work-noinline.cpuprofile");
  EXPECT_THAT(other.totals(), ElementsAre(354184, 309));
  EXPECT_EQ(row_of_function(other, "spin", "samples").self, 190);
  EXPECT_EQ(row_of_function(other, "main", "samples").inclusive, 233);
  EXPECT_THAT(costs(profile), HasSubstr("Module._load"));
  EXPECT_THAT(costs(after(profile, "--preset node")), Not(HasSubstr("Module._load")));
}

TEST(CpuProfile, SamplesOutOfOrderCostNoNegativeTime) {
  const std::string file = R"json({"nodes": [{"id": 7, "callFrame": {"functionName": "(root)"}, "children": [3]},
                                  {"id": 3, "callFrame": {"functionName": "f"}}],
                        "startTime": 0, "samples": [3, 7, 7], "timeDeltas": [10, -2, 7]})json";
  EXPECT_EQ(stacks(parse(file)), "[no stack] 5\nf 5\n");
  EXPECT_THAT(error_of(replaced(file, "[3, 7, 7]", "[3, 7, 8]")), HasSubstr("node 8"));
  EXPECT_THAT(error_of(replaced(file, "\"f\"}", "\"f\"}, \"children\": [7]")), HasSubstr("cycle"));
  EXPECT_THAT(error_of(file.substr(0, 90)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(replaced(file, "0,", "0;")), HasSubstr("bad JSON at offset"));
}

constexpr std::string_view kRaw = R"json({"meta": {"version": 27, "startTime": 1000},
  "libs": [{"start": 18446744073709500000, "end": 18446744073709510000, "offset": 16, "path": "/lib/libxul.so"}],
  "threads": [{"name": "GeckoMain", "pid": 1, "tid": 2,
    "stringTable": ["(root)", "XRE_main (in libxul.so) + 12", "Paint (https://a.org/)", "draw (a.js -> https://a.org/b.js:3:9)[0]", "0xffffffffffff3670"],
    "frameTable": {"schema": {"line": 1, "location": 0}, "data": [[0], [1], [2], [3, 5], [4]]},
    "stackTable": {"schema": {"frame": 0, "prefix": 1}, "data": [[0, null], [1, 0], [2, 1], [3, 2], [4, 3]]},
    "samples": {"schema": {"time": 0, "stack": 1}, "data": [[0, 4], [1, 4], [2, null]]}}],
  "processes": [{"meta": {"version": 27, "startTime": 3000}, "threads": [{"name": "Web", "pid": 3, "stringTable": ["idle"],
    "frameTable": {"schema": {"location": 0}, "data": [[0]]},
    "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0]]},
    "samples": {"schema": {"stack": 0, "time": 1}, "data": [[0, 0.5]]}}]}]})json";

TEST(Firefox, RawFramesAreToldApartByTheirText) {
  const Profile profile = parse(kRaw);
  EXPECT_EQ(stacks(profile), text(R"(
      GeckoMain;(root);XRE_main;Paint (https://a.org/);draw;0x20 2
      GeckoMain;[no stack] 1
      Web;idle 1)"));
  EXPECT_EQ(row_of_function(profile, "draw").file, "https://a.org/b.js");
  EXPECT_THAT(stacks(after(profile, "--hide-kind native")),
              HasSubstr("GeckoMain;(root);Paint (https://a.org/);draw 2"));
  EXPECT_THAT(stacks(after(profile, "--hide-kind label,interpreted")), HasSubstr("GeckoMain;XRE_main;0x20 2"));
  EXPECT_EQ(stacks(after(profile, "--time 2..3")), "Web;idle 1\n");
  EXPECT_THAT(error_of(replaced(std::string(kRaw), "27", "2")), HasSubstr("raw Firefox profile of version 2"));
  EXPECT_THAT(error_of(replaced(std::string(kRaw), "[4, 3]", "[4, 4]")), HasSubstr("stack 4"));
}

constexpr std::string_view kProcessed =
    R"json({"meta": {"preprocessedProfileVersion": 70, "sampleUnits": {"threadCPUDelta": "µs"}},
  "libs": [{"name": "app", "path": "/bin/app", "debugName": "app", "breakpadId": "F635824E318B3F0C842CC369737F2B680"}],
  "shared": {"stringArray": ["0x1234", "run", "a.js", "Layout"], "sources": {"filename": [2]},
    "funcTable": {"name": [0, 1, 3], "isJS": [false, true, false], "resource": [-1, -1, -1], "source": [null, 0, null]},
    "frameTable": {"func": [0, 1, 2], "lib": [0, -1, -1], "address": [4660, -1, -1]},
    "stackTable": {"frame": [0, 1, 2], "prefixOffset": [0, 1, 2]}},
  "threads": [{"name": "main", "pid": "5.1", "samples": {"stack": [1, 2], "timeDeltas": [1, 1], "weight": [3, 4], "threadCPUDelta": [null, 9]}}]})json";

TEST(Firefox, ProcessedProfilesHaveWeightsAndSharedTables) {
  const Profile profile = parse(kProcessed);
  EXPECT_EQ(stacks(after(profile, "--process 5")), "main;0x1234;Layout 4\nmain;0x1234;run 3\n");
  EXPECT_THAT(profile.totals(), ElementsAre(7, 9000));
  EXPECT_EQ(costs(after(profile, "--hide-kind native,label")), "[no visible caller] 4 4\nrun 3 3\n");
}

constexpr std::string_view kFlagged = R"json({"meta": {"preprocessedProfileVersion": 75},
  "libs": [{"name": "app", "path": "/bin/app"}],
  "shared": {"stringArray": ["a.js", "run", "copy", "Layout"], "sources": {"filename": [0]},
    "resourceTable": {"type": [1], "name": [2]},
    "funcTable": {"name": [1, 2, 3], "flags": [25, 4, 0], "resource": [0, 0, 0], "source": [0, 0, 0], "lineNumber": [4, 0, 0]},
    "frameTable": {"func": [0, 1, 2], "flags": [16, 3, 0], "lib": [0, 0, 0], "address": [0, 4660, 0], "line": [5, 0, 0]},
    "stackTable": {"frame": [0, 1, 2], "prefixOffset": [0, 1, 2]}},
  "threads": [{"name": "main", "samples": {"stack": [1, 2], "time": [1, 2], "weight": [3, 4]}}]})json";

TEST(Firefox, FlagsSayWhichFieldsHaveAValue) {
  const Profile profile = parse(kFlagged);
  EXPECT_EQ(row_of_function(profile, "run").file, "a.js");
  EXPECT_EQ(row_of_function(profile, "run").object, "");
  EXPECT_EQ(row_of_function(profile, "copy").file, "");
  EXPECT_EQ(row_of_function(profile, "copy").object, "/bin/app");
  EXPECT_EQ(stacks(after(profile, "--hide-inlined --hide-kind label")), "main;run 7\n");
}

TEST(Firefox, ANewerVersionIsReadIfItsTablesAreKnown) {
  const std::string newer = replaced(std::string(kFlagged), "75", "90");
  EXPECT_EQ(stacks(parse(newer)), stacks(parse(kFlagged)));
  EXPECT_THAT(error_of(replaced(newer, "prefixOffset", "parent")), HasSubstr("version 90, whose stackTable has no"));
  EXPECT_THAT(error_of(replaced(newer, "\"stack\"", "\"stackDeltas\"")), HasSubstr("table of samples has no 'stack'"));
}

template <typename Number>
std::string packed(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

/// The first slab is the root.
std::string container(const std::vector<std::pair<Slab::Type, std::string>>& slabs) {
  const auto count = static_cast<std::uint32_t>(slabs.size());
  std::string table = std::string("\xdc\xdfJSLB\x01\x00", 8) + packed<std::uint32_t>({1, count, 0});
  std::string data;
  for (const auto& [type, bytes] : slabs) {
    const auto offset = static_cast<std::uint32_t>(20 + 12 * slabs.size() + data.size());
    table += packed({static_cast<std::uint32_t>(type), offset, static_cast<std::uint32_t>(bytes.size())});
    data += bytes;
  }
  return table + data;
}

TEST(Firefox, ReadsTheJslbContainer) {
  using enum Slab::Type;
  std::string root = replaced(std::string(kFlagged), "[0, 1, 2], \"prefixOffset\"", R"({"$s": 1}, "prefixOffset")");
  root = replaced(root, R"({"stack": [1, 2], "time": [1, 2], "weight": [3, 4]})", R"({"$s": 2})");
  const std::string file = container({{json, root},
                                      {i32, packed<std::int32_t>({0, 1, 2})},
                                      {json, R"({"stack": [1, 2], "time": {"$s": 3}, "weight": {"$s": 4}})"},
                                      {f64, packed({1.0, 2.0})},
                                      {u8, packed<std::uint8_t>({3, 4})}});
  EXPECT_EQ(stacks(parse_bytes(file)), stacks(parse(kFlagged)));
  EXPECT_THAT(error_of(file.substr(0, file.size() - 1)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(container({{json, R"({"$s": 0})"}})), HasSubstr("nests deeper"));
  EXPECT_THAT(error_of(container({{json, R"({"$s": 5})"}})), HasSubstr("slab 5"));
}

TEST(Firefox, TheFirstCpuDeltaOfAThreadMeansNothing) {
  EXPECT_THAT(parse(replaced(std::string(kProcessed), "[null, 9]", "[500000, 9]")).totals(), ElementsAre(7, 9000));
}

TEST(Firefox, AProfileWithoutSymbolsCanStillGetThemAfterWriting) {
  const std::string text = written(parse_bytes(std::string(kProcessed), {.read = {kFunctionsOnly}}), "firefox");
  EXPECT_THAT(text, HasSubstr(R"("symbolicated":false)"));
  EXPECT_THAT(text, HasSubstr(R"("breakpadId":"F635824E318B3F0C842CC369737F2B680")"));
  EXPECT_THAT(text, HasSubstr(R"("address":[4660,-1,-1])"));
}

TEST(Firefox, CommandsWithOneThreadIdStayApart) {
  const Profile profile = parse("sh 5 1.0: 6 cycles:\n\t10 a (/bin/sh)\n\nls 5 2.0: 4 cycles:\n\t10 b (/bin/ls)\n");
  EXPECT_EQ(stacks(round_trip(profile, "firefox")), "ls;b 4\nsh;a 6\n");
}

TEST(CpuProfile, ASampleLastsUntilTheNext) {
  const Profile profile =
      parse(R"json({"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
      {"id": 2, "callFrame": {"functionName": "total", "url": "file:///my%20dir/a.mjs"}},
      {"id": 3, "callFrame": {"functionName": "tax"}}], "samples": [2, 3, 3], "timeDeltas": [50000, 1000, 3000]})json");
  EXPECT_EQ(stacks(profile), "tax 5000\ntotal 1000\n");
  EXPECT_EQ(row_of_function(profile, "total").file, "/my dir/a.mjs");
}

TEST(Firefox, ReadsWhatWeWrite) {
  const Profile profile = load_testdata("writer.perf.zst");
  EXPECT_EQ(costs(round_trip(profile, "firefox")), costs(profile));
}

TEST(Firefox, TheOriginalFormatHasATableOfSymbols) {
  EXPECT_EQ(
      stacks(parse(
          R"json({"format": "profileJSONWithSymbolicationTable,1", "profileJSON": [{"frames": [7, 0]}, {"frames": []}],
      "symbolicationTable": {"0": "resource://a.js:12", "7": "main (in app.exe)"}})json")),
      "[no stack] 1\nmain;(anonymous) a.js:12:0 1\n");
}

using Samply = Shell;

TEST_F(Samply, SymbolsComeFromTheFileBesideIt) {
  write("profile.json", kProcessed);
  write("profile.json.syms.json", R"({"string_table": ["UNKNOWN", "work"], "data": [{"debug_name": "app",
      "debug_id": "f635824e-318b-3f0c-842c-c369737f2b68", "symbol_table": [{"rva": 4608, "symbol": 1}], "known_addresses": [[4660, 0]]}]})");
  EXPECT_THAT(output_of("gzip profile.json && profkit convert --to folded profile.json.gz"),
              HasSubstr("main;work;run 3"));
}

std::string instruments(std::string_view rows, std::string_view schema = "time-profile") {
  return fmt::format(
      R"(<?xml version="1.0"?><trace-query-result><node><schema name="{}"><col/></schema>{}</node></trace-query-result>)",
      schema, rows);
}

TEST(Xctrace, FollowsReferencesInEveryKindOfBacktrace) {
  const std::string file = instruments(R"xml(
      <row><thread id="1" fmt="Main Thread 0x1f (app, pid: 4)"><tid id="2">31</tid><process id="3"><pid id="4">4</pid></process></thread>
        <process ref="3"/><weight id="5">1000</weight>
        <backtrace id="6"><frame id="7" name="f&lt;T&gt;" addr="0x10"><binary id="8" path="/bin/app"/></frame>
                          <frame id="9" name="main"><binary ref="8"/><source line="3"><path id="10">a.c</path></source></frame></backtrace></row>
      <row><thread ref="1"/><weight ref="5"/><tagged-backtrace id="11"><backtrace ref="6"/></tagged-backtrace></row>
      <row><thread ref="1"/><weight ref="5"/><tagged-backtrace ref="11"/></row>
      <row><thread ref="1"/><weight id="12">7</weight><tagged-backtrace id="13"><frame ref="9"/></tagged-backtrace></row>
      <row><thread ref="1"/><weight ref="12"/><sentinel/></row>)xml");
  EXPECT_EQ(stacks(after(parse(file), "--process 4 --thread 31")), text(R"(
      Main Thread;[no stack] 7
      Main Thread;main 7
      Main Thread;main;f<T> 3000)"));
  EXPECT_THAT(error_of(replaced(file, "ref=\"9\"", "ref=\"5\"")), HasSubstr(":8: a <frame> refers to id '5'"));
  EXPECT_THAT(error_of(file.substr(0, file.size() - 40)), HasSubstr("cut off"));
  EXPECT_THAT(error_of(instruments("", "syscall")), HasSubstr("the table 'syscall'"));
}

}  // namespace
}  // namespace profkit
