// Programs that are compiled and recorded here, and then read with their binaries.

#include <fmt/format.h>

#include <set>

#include "formats/requests/runner.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/names/short_names.h"
#include "tests/support/profiles.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

using testing::Contains;
using testing::ContainsRegex;

class Built : public Shell {
 protected:
  Built() { output_of("cp testdata/programs/inlined.cpp shop.cpp"); }

  /// valgrind 3.19 cannot read Clang's DWARF 5.
  void build(const std::string& compiler = "g++", const std::string& options = "") const {
    output_of(fmt::format("{} -O2 -gdwarf-4 -fno-tree-vectorize -Wl,--build-id,-z,now {} shop.cpp -o shop", compiler,
                          options));
  }

  Profile record(const std::string& options = "--dump-instr=yes", const std::string& file = "out.cg") const {
    output_of(fmt::format("valgrind -q --tool=callgrind --callgrind-out-file={} {} ./shop", file, options));
    return load_file(file);
  }

  std::string line_of(const std::string& comment) const {
    return output_of("grep -n '// " + comment + "$' shop.cpp | cut -d: -f1 | tr -d '\\n'");
  }

  /// Leaves the debug information in `shop.debug`, which nothing names yet.
  void strip() const { output_of("objcopy --only-keep-debug shop shop.debug && strip shop"); }
  void link_debug_file() const { output_of("objcopy --add-gnu-debuglink=shop.debug shop"); }

  static std::set<std::string> names_in(const Profile& profile) {
    std::set<std::string> names;
    for (const TopRow& row : top(profile).rows) names.insert(bare_name(row.name));
    return names;
  }

  static TopRow row_like(const Profile& profile, std::string_view bare) {
    for (const TopRow& row : top(profile).rows) {
      if (bare_name(row.name) == bare) return row;
    }
    ADD_FAILURE() << "there is no " << bare;
    return {};
  }
};

using Inlined = Built;

TEST_F(Inlined, FunctionsOfAGraphHaveQualifiedNamesAndTheirOwnFiles) {
  for (const std::string compiler : {"g++", "clang++"}) {
    SCOPED_TRACE(compiler);
    build(compiler);
    const Profile profile = record();
    EXPECT_THAT(std::string(row_like(profile, "std::sort").file), testing::EndsWith("stl_algo.h"));
    EXPECT_EQ(row_like(profile, "std::sort").calls, std::nullopt);
    for (const char* name :
         {"shop::price_of", "shop::total", compiler == "g++" ? "shop::order::{lambda#1}" : "shop::order::$_0"})
      EXPECT_EQ(row_like(profile, name).file, path("shop.cpp")) << name;
    EXPECT_EQ(row_like(profile, "shop::total").calls, 1);
  }
}

TEST_F(Inlined, CostGoesToTheLineOfTheCallExactly) {
  build();
  const Profile profile = after(record(), "--preset system,cxx-std");
  const TopRow function = row_like(profile, "shop::count_found");
  const TopReport lines = top(profile, {.by = GroupBy::line});
  const auto is_find = [&](const TopRow& row) {
    return std::to_string(row.line) == line_of("find") && row.name == function.name;
  };
  const auto line = std::find_if(lines.rows.begin(), lines.rows.end(), is_find);
  ASSERT_NE(line, lines.rows.end());
  EXPECT_GT(line->self, function.inclusive * 99 / 100);
  EXPECT_FALSE(line->is_self_estimated);
  for (const TopRow& row : lines.rows) EXPECT_THAT(std::string(row.file), Not(HasSubstr("/c++/")));
  EXPECT_THAT(output_of("profkit annotate count_found --preset cxx-std out.cg"), HasSubstr("hidden: std::find "));
}

TEST_F(Inlined, HidingThemAllGivesWhatWasRecorded) {
  build();
  const Profile profile = record("--dump-instr=yes --collect-jumps=yes --toggle-collect=main");
  const Profile recorded = load(path("out.cg"), {.read = {.inlines = false}});
  const std::string expected = arcs(after(recorded, "--root-at ^main$"));
  EXPECT_EQ(arcs(after(profile, "--hide-inlined --root-at ^main$")), expected);
  EXPECT_EQ(costs(load(path("out.cg"), {.read = {kFunctionsOnly}})), costs(profile));
  for (const char* format : {"callgrind", "db"}) {
    EXPECT_EQ(costs(round_trip(profile, format)), costs(profile)) << format;
    EXPECT_EQ(arcs(after(round_trip(profile, format), "--hide-inlined --root-at ^main$")), expected) << format;
  }
  output_of("profkit convert -j 1 out.cg -o one.cg && profkit convert -j 4 out.cg -o four.cg && cmp one.cg four.cg");
}

TEST_F(Inlined, UnmarkedFiguresEqualThoseFromWholeContexts) {
  build();
  const Profile graph = record("--dump-instr=yes --toggle-collect=main");
  const Profile truth =
      record("--dump-instr=yes --toggle-collect=main --separate-callers=100 --separate-recs=100", "whole.cg");
  for (const char* passes :
       {"", "--preset cxx-std", "--hide-function price_of", "--focus lambda", "--prune std::sort<"}) {
    const Profile ours = after(graph, passes), whole = after(expanded(truth), passes);
    int compared = 0;
    for (const TopRow& row : top(ours).rows) {
      if (row.is_self_estimated || row.is_inclusive_estimated || row.inclusive == 0 || row.name.starts_with("(below"))
        continue;
      const TopRow right = row_of_function(whole, row.name);
      EXPECT_EQ(std::pair(row.self, row.inclusive), std::pair(right.self, right.inclusive))
          << passes << ": " << row.name;
      ++compared;
    }
    EXPECT_GT(compared, 3) << passes;
  }
}

TEST_F(Inlined, ComeOnlyFromTheRecordedBuild) {
  build();
  record();
  for (const char* edit : {"1i // This moves every line, and no code.", "s/% 97/% 97 + item \\/ 7/"}) {
    output_of(fmt::format("sed '{}' testdata/programs/inlined.cpp > shop.cpp", edit));
    build();
    const Result result = run("profkit top -n 0 out.cg");
    EXPECT_THAT(result.out, Not(HasSubstr("shop::price_of"))) << edit;
    EXPECT_THAT(result.err, HasSubstr("shop: the file there does not fit")) << edit;
  }
}

TEST_F(Inlined, AreLeftOutOfADiffIfOneSideHasLostItsBinary) {
  build();
  record("--dump-instr=yes --toggle-collect=main", "base.cg");
  output_of("sed -i '1i // A new first line.' shop.cpp");
  build();
  record("--dump-instr=yes --toggle-collect=main", "new.cg");
  const Result result = run("profkit diff base.cg new.cg");
  EXPECT_THAT(result.out, HasSubstr("No self cost changed."));
  EXPECT_THAT(result.err, HasSubstr("not every run has them"));
}

TEST_F(Built, WithoutInstructionsHiddenLinesGoToAGuessedLineOfTheirFunction) {
  build();
  const Profile profile = after(record(""), "--show-only-file shop.cpp");
  EXPECT_EQ(row_like(profile, "shop::total").file, path("shop.cpp"));
  EXPECT_FALSE(row_like(profile, "shop::count_found").is_self_estimated);
  for (const TopRow& row : top(profile, {.by = GroupBy::line}).rows) {
    if (bare_name(row.name) != "shop::count_found") continue;
    EXPECT_EQ(row.file, path("shop.cpp"));
    EXPECT_TRUE(row.line > 0 && row.is_self_estimated);
  }
}

TEST_F(Built, InstructionsHaveTheirCostAndJumps) {
  build();
  const Profile profile = record("--dump-instr=yes --collect-jumps=yes");
  const view::Lines view{.function = "shop::total", .instructions = true};
  const profkit::Result result = Runner().run({{Files{{path("out.cg")}}}, "", view});
  Cost sum = 0;
  std::vector<std::pair<std::int64_t, std::int64_t>> loops;
  for (const InstructionRow& row : std::get<Disassembly>(result.report).instructions) {
    sum += row.columns.front().self.cost;
    if (row.jump && row.jump->taken > 1) loops.emplace_back(row.jump->taken, row.jump->executed);
  }
  EXPECT_EQ(sum, row_like(profile, "shop::total").inclusive);
  EXPECT_THAT(loops, ElementsAre(std::pair(1999, 2000)));
  const std::string text = output_of("profkit annotate --asm shop::clear out.cg");
  EXPECT_THAT(text, HasSubstr("shop.cpp:" + line_of("memset") + "  std::memset("));
  EXPECT_THAT(text, ContainsRegex("(callq?|bl) +#?0x[0-9a-f]+ <memset@plt>"));
  EXPECT_EQ(output_of("profkit sql --format csv \"SELECT sum(taken) AS most FROM jumps WHERE name LIKE 'shop::total%' "
                      "AND target < address\" out.cg"),
            "most\n1999\n");

  output_of("rm shop");
  const Result bare = run("profkit annotate --asm shop::total out.cg");
  EXPECT_THAT(bare.out, HasSubstr("taken 1,999 of 2,000"));
  EXPECT_THAT(bare.err, HasSubstr("it is missing"));
}

using Nameless = Built;

TEST_F(Nameless, FunctionsOfAGraphAreNamedByADebugFileThatFits) {
  build();
  strip();
  EXPECT_THAT(names_in(record("")), Not(Contains("shop::order")));
  link_debug_file();
  EXPECT_EQ(row_like(load_file("out.cg"), "shop::order").file, path("shop.cpp"));
  EXPECT_THAT(output_of("profkit top -n 0 --no-symbolize out.cg"), Not(HasSubstr("shop::order")));
  output_of("mkdir root && mv shop shop.debug root");
  EXPECT_THAT(output_of("profkit top -n 0 --symfs root out.cg"), HasSubstr("shop::order"));
  build("g++", "-O1");
  EXPECT_THAT(names_in(load_file("out.cg")), Not(Contains("main")));
}

TEST_F(Nameless, AStrayAddressDoesNotDiscreditTheBinary) {
  build();
  const std::string start = output_of("nm shop | awk '$3 == \"main\" { printf $1 }'");
  write("run.perf",
        fmt::format("shop 1 1.0: 1 cpu-clock:\n\t{1} main ({0})\n\t7fffff [unknown] ({0})\n\n", path("shop"), start));
  EXPECT_EQ(run("profkit top run.perf").err, "");
}

TEST_F(Nameless, StubsOfEveryKindAreNamed) {
  for (const char* options : {"-fcf-protection -Wl,-z,ibtplt", "-fcf-protection -Wl,-z,ibtplt -no-pie"}) {
    if (!contains(output_of("uname -m"), "x86_64")) break;
    build("g++", options);
    const Profile profile = record("");
    EXPECT_EQ(row_like(profile, "memset@plt").object, path("shop")) << options;
    EXPECT_THAT(names_in(after(profile, "--preset system")), Not(Contains("memset@plt")));
  }

  write("lib.c",
        "void first(void), second(void);\nvoid f(void) { first(); second(); }\nvoid* g(void) { return first; }\n");
  for (const char* options : {"--target=x86_64-linux-gnu", "--target=x86_64-linux-gnu -fcf-protection -Wl,-z,force-ibt",
                              "--target=aarch64-linux-gnu", "--target=aarch64-linux-gnu -Wl,-z,pac-plt"}) {
    output_of(fmt::format("clang {} -O1 -fPIC -shared -nostdlib -fuse-ld=lld lib.c -o lib.so", options));
    const std::string start = output_of("llvm-nm lib.so | awk '$3 == \"f\" { printf $1 }'");
    write("f.cg", fmt::format("positions: instr\nevents: Ir\nob={}\nfn=f\n0x{} 1\n", path("lib.so"), start));
    const std::string text = output_of("profkit annotate --asm --symfs / --context 20 f f.cg");
    EXPECT_THAT(text, ContainsRegex("(callq?|bl) +#?0x[0-9a-f]+ <first@plt>")) << options;
    EXPECT_THAT(text, ContainsRegex("(callq?|bl) +#?0x[0-9a-f]+ <second@plt>")) << options;
  }
}

TEST_F(Nameless, FramesOfSamplyAreNamedByTheDebugFileAlone) {
  build("g++", "-no-pie");
  const std::string id = output_of("readelf -n shop | awk '/Build ID/ { printf $3 }'");
  const std::uint64_t base =
      std::stoull(output_of("readelf -lW shop | awk '$1 == \"LOAD\" { print $3; exit }'"), nullptr, 16);
  const std::uint64_t address =
      std::stoull(output_of("nm -C shop | grep 'shop::order(.*)$' | grep -v lambda"), nullptr, 16) - base;
  write("profile.json", fmt::format(R"({{"meta": {{"preprocessedProfileVersion": 49}},
      "libs": [{{"path": "/gone/shop", "breakpadId": "1", "codeId": "{0}"}}],
      "threads": [{{"stringArray": ["{1:#x}"], "samples": {{"stack": [0], "time": [0]}},
                    "stackTable": {{"frame": [0], "prefix": [null]}}, "frameTable": {{"func": [0], "address": [{1}]}},
                    "funcTable": {{"name": [0], "resource": [0]}}, "resourceTable": {{"lib": [0]}}}}]}})",
                                    id, address));
  strip();
  output_of(fmt::format("mkdir -p {0} && mv shop.debug {0}/{1}.debug",
                        "root/usr/lib/debug/.build-id/" + id.substr(0, 2), id.substr(2)));
  EXPECT_THAT(output_of("profkit top --symfs root profile.json"), HasSubstr("shop::order"));
}

/// These need the kernel's leave to profile.
class Sampled : public Built {
 protected:
  void SetUp() override {
    if (run("HOME=$PWD perf record -e cpu-clock -e context-switches -o probe true").status != 0)
      GTEST_SKIP() << "perf cannot record here";
  }
  void sample(const std::string& options) const {
    output_of("HOME=$PWD perf record -q -N --call-graph dwarf " + options);
  }
};

TEST_F(Sampled, TextAndPprofGetTheNamesThatPerfDataGets) {
  for (const char* options : {"", "-fuse-ld=lld"}) {
    SCOPED_TRACE(options);
    build("g++", options);
    strip();
    sample("-e cpu-clock:u ./shop long");
    output_of("HOME=$PWD perf script --no-inline > text && profkit convert --no-symbolize perf.data -o bare.pb.gz");
    link_debug_file();
    // Only perf.data tells that a stack was cut off, so the placeholders may differ.
    const std::string own = " --symfs / --format csv --sort name -n 0 --show-only-function ^shop:: | grep shop::";
    const std::string expected = output_of("profkit top perf.data" + own);
    EXPECT_THAT(expected, HasSubstr("shop::price_of"));
    EXPECT_EQ(output_of("profkit top text" + own), expected);
    EXPECT_EQ(output_of("profkit top bare.pb.gz" + own), expected);
    EXPECT_THAT(output_of("profkit top -n 0 text"), HasSubstr("shop::price_of"));

    build("g++", "-O1");
    for (const std::string file : {"text", "bare.pb.gz"})
      EXPECT_THAT(output_of("profkit top -n 0 " + file), Not(HasSubstr("shop::")));
  }
}

TEST_F(Sampled, TimeOffTheCpuGoesToTheStackThatSlept) {
  output_of("cc -O1 -g testdata/programs/naps.c -o naps");
  constexpr Cost kSlept = 200'000'000;
  sample("-e cpu-clock -e context-switches/period=1/ --switch-events ./naps");
  const TopRow nap = row_of_function(load_file("perf.data"), "nap", "offcpu-time");
  EXPECT_GE(nap.inclusive, kSlept * 9 / 10);
  EXPECT_FALSE(nap.is_inclusive_estimated);

  sample("-e cpu-clock --switch-events ./naps");
  const TopRow guess = row_of_function(load_file("perf.data"), "main", "offcpu-time-estimated");
  EXPECT_TRUE(guess.is_inclusive_estimated);
}

}  // namespace
}  // namespace profkit
