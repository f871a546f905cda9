#include "tests/support/profiles.h"
#include "tests/support/random_run.h"

namespace profkit {
namespace {

constexpr std::string_view kEverything = R"(
    # callgrind format
    version: 1
    cmd: ./app --fast
    positions: instr line
    event: Ir : Instructions
    event: Cycles = Ir + 10 * Miss : Estimated cycles
    events: Ir Miss

    ob=(1) /bin/app
    fl=(1) main.c
    fn=(1) main
    0x1000 10 5 1
    +4 +1 2
    jcnd=3/4 +8 12
    * *
    fi=(2) inline.h
    +4 70 0x10
    cob=(2) /lib/libm.so
    cfi=(3) sin.c
    cfn=(2) sin
    calls=2 0x9000 100
    +2 -1 30 2
    fe=(1)
    jfi=(3)
    jump=1 0x9000 100
    +2 13

    ob=(2)
    fl=(3)
    fn=(2)
    0x9000 100 30 2)";

TEST(Callgrind, ReadsCompressedNamesAndPositions) {
  const Profile profile = parse(kEverything);
  EXPECT_EQ(costs(profile), "main 23 53\nsin 30 30\n");
  EXPECT_EQ(costs(profile, {.metric = "Cycles"}), "main 33 83\nsin 50 50\n");
  EXPECT_EQ(row_of_function(profile, "sin").object, "/lib/libm.so");
  const Arc& arc = profile.graph()->arcs[0];
  EXPECT_EQ(profile.symbols.files[arc.site.file], "inline.h");
  EXPECT_EQ(arc.site.line, 69);
  EXPECT_EQ(arc.site.address, 0x100a);
  EXPECT_EQ(arc.entry_address, 0x9000);
}

TEST(Callgrind, WritesEveryEventLineInstructionAndJump) {
  const std::string file = written(parse(kEverything), "callgrind");
  EXPECT_THAT(file, HasSubstr("event: Ir : Instructions\nevent: Cycles = 1 Ir + 10 Miss : Estimated cycles\n"));
  EXPECT_THAT(file, HasSubstr("0x1000 10 5 1\n+4 11 2\nfi=(3) inline.h\n+4 70 16\n"));
  EXPECT_THAT(file, HasSubstr("jcnd=3/4 +2 12\n0x1004 11\n"));
  EXPECT_EQ(written(parse(file), "callgrind"), file);
}

TEST(Callgrind, AddsUpPartsAndKeepsTheirThreads) {
  const Profile profile = parse(R"(
      pid: 7
      thread: 1
      events: Ir
      fn=(1) work
      0 5
      totals: 5
      thread: 2
      events: Dr Ir
      fn=(1)
      0 1 6
      totals: 1 6)");
  EXPECT_THAT(profile.totals(), ElementsAre(11, 1));
  EXPECT_EQ(profile.graph()->nodes.size(), 2);
  EXPECT_EQ(costs(profile), "work 11 11\n");
}

TEST(Callgrind, TellsContextsFromApostrophesInNames) {
  const Profile profile = parse(R"(
      events: Ir
      fn=main
      0 1
      fn=f'main
      0 2
      fn=f'2'f'main
      0 4
      fn=drop<Iter<'_, &'a str>>'main
      0 8
      fn=g::'lambda'(int)::operator()'f'main
      0 16
      fn=go'_info
      0 32
      fn={lambda()#1}
      0 64)");
  EXPECT_EQ(costs(profile), text(R"(
      drop<Iter<'_, &'a str>> 8 8
      f 6 6
      g::'lambda'(int)::operator() 16 16
      go'_info 32 32
      main 1 1
      {lambda()#1} 64 64)"));
}

TEST(Callgrind, FindsACalleeWhoseObjectIsNotGiven) {
  const Profile profile = parse("events: Ir\nob=app\nfn=main\ncfn=sin\ncalls=0 0\n0 9\nob=libm\nfn=sin\n0 9");
  EXPECT_EQ(costs(profile), "main 0 9\nsin 9 9\n");
  EXPECT_FALSE(profile.graph()->counts_known);
}

TEST(Callgrind, ReadsCachegrind) {
  const std::string file = "desc: I1 cache: 32768 B\ncmd: ./a\nevents: Ir Dr\nfl=a.c\nfn=main\n3 5 .\n4 . 2\n";
  EXPECT_THAT(parse(file + "summary: 5 2").totals(), ElementsAre(5, 2));
  EXPECT_THAT(error_of(file), HasSubstr("cut off"));
}

TEST(Callgrind, ReadsXdebugWithItsUnits) {
  const Profile profile = load_testdata("xdebug/cachegrind.out.work");
  EXPECT_THAT(profile.totals(), ElementsAre(2614442, 1053760));
  EXPECT_EQ(profile.metrics.stored.front().unit, "10ns");
  EXPECT_EQ(row_of_function(profile, "App\\spin").self, 2512547);
  EXPECT_EQ(costs(round_trip(profile, "callgrind")), costs(profile));
}

TEST(Callgrind, NamesTheLineAndCauseOfBadInput) {
  EXPECT_EQ(error_of("events: Ir\nfn=a\n1 2x\n"),
            "in:3: expected a whole number, in '1 2x' (--allow-partial passes over it)");
  EXPECT_THAT(error_of("events: Ir\nfn=a\n1 2 3\n"), HasSubstr("in:3: there are more costs than the 1 event"));
  EXPECT_THAT(error_of("events: Ir\nfn=(4)\n"), HasSubstr("in:2: the function id (4) was never given a name"));
  EXPECT_THAT(error_of("events: Ir\n1 2\n"), HasSubstr("before any fn= line"));
  EXPECT_THAT(error_of("events: Ir\nfn=a\ncfn=b\ncalls=-5 1\n1 2\n"), HasSubstr("in:4: a call count is negative"));
  EXPECT_THAT(error_of("events: Ir\nfn=a\ncfn=b\ncalls=5 1\nfn=b\n"), HasSubstr("lacks its cost line"));
  EXPECT_THAT(error_of("events: Ir\nfn=a\n1 99999999999999999999\n"), HasSubstr("does not fit 64 bits"));
}

TEST(Callgrind, NeverPassesACutOffFileAsWhole) {
  const std::string whole = read_file(testdata_path("callgrind/callgrind.out.plain"));
  for (std::size_t size = 1; size + 1 < whole.size(); ++size) {
    Messages log;
    try {
      parse_bytes(whole.substr(0, size), {.input = {.log = &log}});
      EXPECT_THAT(log.warnings, HasSubstr("cut off")) << size;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("in:"));
    }
  }
}

TEST(Callgrind, ReadsPartOfACutOffFileOnRequest) {
  Messages log;
  const std::string file = "creator: callgrind-3.19\nevents: Ir\nsummary: 9\nfn=a\n0 4\n";
  EXPECT_THAT(error_of(file), HasSubstr("in:5: the file is cut off"));
  EXPECT_THAT(parse_bytes(file, {.input = {.allow_partial = true, .log = &log}}).totals(), ElementsAre(4));
  EXPECT_THAT(log.warnings, HasSubstr("cut off"));
}

TEST(Callgrind, DropsHiddenFunctionsFromContexts) {
  const Profile result = after(load_testdata("callgrind/callgrind.out.callers2"), "--hide libmid.so");
  EXPECT_THAT(written(result, "callgrind"), HasSubstr("cb1'a\n"));
  EXPECT_EQ(costs(round_trip(result, "callgrind")), costs(result));
}

TEST(CallgrindProperty, RoundTripsKeepEveryFigure) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const RandomRun run(seed, 10, 3);
    for (const Profile* profile : {&run.graph, &run.contexts}) {
      const Profile copy = round_trip(*profile, "callgrind");
      EXPECT_EQ(arcs(copy), arcs(*profile));
      EXPECT_EQ(costs(copy, {.metric = "m2"}), costs(*profile, {.metric = "m2"}));
    }
  }
}

/// Far more than is parsed at once. Each part has another layout.
std::string with_many_parts(int parts, int lines) {
  std::string file;
  for (int part = 0; part < parts; ++part) {
    file += part % 2 == 0 ? "positions: line\nevents: A\n" : "positions: instr line\nevents: B A\n";
    file += "fn=main\n";
    const std::string costs = part % 2 == 0 ? "+1 1\n" : "+4 * 12345678901 1\n";
    for (int line = 0; line < lines; ++line)
      file += line % 7 == 0 ? "cfn=f\ncalls=1\n" + costs + "fn=f\n" + costs + "fn=main\n" : costs;
  }
  return file;
}

TEST(Callgrind, PartsMayChangeTheLayoutAnywhereInALargeFile) {
  const std::string file = with_many_parts(6, 14'000);
  for (const Detail detail : {Detail{}, kFunctionsOnly}) {
    for (const unsigned threads : {1U, 4U}) {
      const Profile profile = parse_bytes(file, {.read = {.detail = detail, .threads = threads}});
      EXPECT_THAT(profile.totals(), ElementsAre(84'000, 42'000 * 12'345'678'901));
      EXPECT_EQ(arcs(profile), "main -> f 12000x 12000\n");
    }
  }
}

TEST(Callgrind, NamesTheLineOfDamageFarIntoAFile) {
  const std::string file = with_many_parts(3, 14'000);
  const auto line = std::ranges::count(file, '\n') + 1;
  EXPECT_THAT(error_of(file + "1 2 3\n" + file), HasSubstr(':' + std::to_string(line) + ": there are more costs than"));
}

TEST(Callgrind, ABadHeaderLineChangesNothing) {
  const std::string file = "events: Ir\npositions: line line line line\nevents: Ir\nfn=f\n1 5\n";
  EXPECT_THAT(parse_bytes(file, {.input = {.allow_partial = true}}).totals(), ElementsAre(5));
  EXPECT_THAT(error_of("version: 7\nevents: Ir\nfn=f\n1 5"), HasSubstr("version '7'"));
}

}  // namespace
}  // namespace profkit
