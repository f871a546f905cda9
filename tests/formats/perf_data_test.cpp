#include <fmt/format.h>
#include <sys/stat.h>

#include <sstream>

#include "libanalysis/support/text.h"
#include "tests/support/recording.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

constexpr std::uint64_t kStart = 0x500000;
constexpr std::uint32_t kFinishedRound = 68;

class PerfData : public Shell {
 protected:
  /// Builds `app`, and a recording with one sample in its inlined function and one beside that.
  Recording recorded(const std::string& options = "") {
    std::istringstream(
        output_of("cc -O1 -g -Wl,--build-id " + options + " testdata/programs/native.c -o app && ./app")) >>
        in_inlined >> in_work >> in_main;
    id = output_of("readelf -n app | awk '/Build ID/ { printf $3 }'");
    Recording recording;
    recording.build_id(path("app"), id).name(1, 7, "app").map(2, 7, kStart, path("app"));
    return recording.sample(3, 7, {kStart + in_inlined - 1, kStart + in_main})
        .sample(4, 7, {kStart + in_work, kStart + in_main});
  }

  std::string folded(const Recording& recording, const std::string& options = "") {
    write("perf.data", recording.as_file());
    const Result result = run("HOME=$PWD profkit convert --to folded perf.data " + options);
    return without_legend(result.out) + result.err;
  }

  static constexpr std::string_view kWhole = "app;main;work 1000\napp;main;work;inlined 1000\n";
  std::uint64_t in_inlined = 0, in_work = 0, in_main = 0;
  std::string id;
};

TEST_F(PerfData, NamesInlinedFramesAndLines) {
  for (const char* options : {"", "-gz", "-gdwarf-4", "-gsplit-dwarf", "-no-pie", "-flto"})
    EXPECT_EQ(folded(recorded(options)), kWhole) << options;
  EXPECT_EQ(folded(recorded(), "--no-inline"), "app;main;work 2000\n");
  EXPECT_THAT(output_of("profkit annotate work perf.data"), testing::ContainsRegex("14 +inlined"));
}

TEST_F(PerfData, KeepsUnpackedDebugInformationForLaterRuns) {
  std::string variables;
  for (int i = 0; i < 40'000; ++i) variables += fmt::format("struct s{} {{ int a; }} v{};\n", i, i * 7919 % 1'000'003);
  write("large.c", variables);
  const Recording recording = recorded("-gz large.c");
  write("perf.data", recording.as_file());
  const std::string convert = " profkit convert --to folded perf.data | grep -v '^#'";
  EXPECT_EQ(output_of("PROFKIT_CACHE=cache" + convert), kWhole);
  EXPECT_THAT(output_of("ls cache"), HasSubstr(id));
  const std::string first = output_of("ls -i cache");
  EXPECT_EQ(output_of("PROFKIT_CACHE=cache" + convert), kWhole);
  EXPECT_EQ(output_of("ls -i cache"), first);

  // A damaged entry is made again. Old ones make room, but other files are left alone.
  output_of("truncate -s 100000 cache/* && truncate -s 2G cache/profkit-dwarf1-old cache/other");
  EXPECT_EQ(output_of("PROFKIT_CACHE=cache" + convert), kWhole);
  EXPECT_EQ(output_of("find cache -type f -size +100M"), "cache/other\n");
  EXPECT_EQ(output_of("find cache -type f -size -200k"), "");

  EXPECT_EQ(output_of("PROFKIT_CACHE=perf.data/impossible" + convert), kWhole);
  EXPECT_EQ(output_of("HOME=$PWD XDG_CACHE_HOME= PROFKIT_CACHE=" + convert + " && test ! -e .cache"), kWhole);
}

TEST_F(PerfData, FindsSeparateDebugFiles) {
  const Recording recording = recorded();
  output_of("objcopy --only-keep-debug app app.debug && strip app && objcopy --add-gnu-debuglink=app.debug app");
  EXPECT_EQ(folded(recording), kWhole);
  const std::string folder = "root/usr/lib/debug/.build-id/" + id.substr(0, 2);
  output_of(fmt::format("mkdir -p {0} && mv app.debug {0}/{1}.debug && mv app root", folder, id.substr(2)));
  EXPECT_EQ(folded(recording, "--symfs root"), kWhole);
}

TEST_F(PerfData, StrippedCodeIsGroupedByItsUnwindEntries) {
  const Recording recording = recorded();
  const auto start_of = [&](const std::string& name) {
    return std::stoull(output_of("nm app | grep ' " + name + "$'"), nullptr, 16);
  };
  const std::string expected = fmt::format("app;{:#x};{:#x} 2000\n", start_of("main"), start_of("work"));
  output_of("strip app");
  EXPECT_EQ(folded(recording), expected);
}

TEST_F(PerfData, NamesPltEntries) {
  Recording recording = recorded();
  recording.sample(5, 7, {kStart + 1 + std::stoull(output_of("objdump -d app | grep '<printf@plt>:'"), nullptr, 16)});
  EXPECT_THAT(folded(recording), HasSubstr("app;printf@plt 1000"));
}

TEST_F(PerfData, NeverUsesAnotherBuildButFindsTheCachedOne) {
  const Recording recording = recorded();
  const std::string cache = fmt::format(".debug/.build-id/{}/{}", id.substr(0, 2), id.substr(2));
  output_of("mv app old && cc -O0 testdata/programs/native.c -o app");
  EXPECT_THAT(folded(recording), HasSubstr("app: the file there is another build"));
  EXPECT_THAT(folded(recording), Not(HasSubstr("work")));
  output_of(fmt::format("mkdir -p {0} && mv old {0}/elf", cache));
  EXPECT_EQ(folded(recording), kWhole);
}

TEST_F(PerfData, WithoutIdsNeverUsesAFileThatChangedSince) {
  recorded();
  write("perf.data", Recording().map(2, 7, kStart, path("app")).sample(4, 7, {kStart + in_work}).as_pipe());
  EXPECT_THAT(output_of("profkit top perf.data"), HasSubstr("work"));
  output_of("sleep 0.02 && cp app copy && cat copy > app && touch -d 2020-01-01 app");
  for (const char* command : {"profkit top perf.data", "profkit top - <perf.data"}) {
    EXPECT_THAT(run(command).out, Not(HasSubstr("work")));
    EXPECT_THAT(run(command).err, HasSubstr("is not the recorded one"));
  }
  EXPECT_THAT(output_of("profkit top perf.data --symfs /"), HasSubstr("work"));
}

TEST_F(PerfData, WithoutIdsTheInodeAndTheArchitectureMustFit) {
  recorded();
  struct stat app {};
  ASSERT_EQ(stat(path("app").c_str(), &app), 0);
  const auto has_names = [&](const Inode& inode, Recording start = {}) {
    write("perf.data",
          start.map(2, 7, kStart, path("app"), inode).sample(4, 7, {kStart + in_work - inode.offset}).as_pipe());
    return contains(output_of("profkit top perf.data"), "work");
  };
  EXPECT_TRUE(has_names({app.st_dev, app.st_ino}));
  EXPECT_FALSE(has_names({app.st_dev, app.st_ino + 1}));
  EXPECT_FALSE(has_names({app.st_dev, app.st_ino}, Recording().feature(6, "s390x")));
  // In a container the device is another. Then only the place of the code can tell.
  EXPECT_TRUE(has_names({.device = app.st_dev + 1, .number = app.st_ino + 1, .offset = in_work & ~0xfffU}));
  EXPECT_FALSE(has_names({.device = app.st_dev + 1, .number = app.st_ino + 1, .offset = in_work - 1}));
}

TEST_F(PerfData, AnotherKernelGetsNoNamesOfOurs) {
  constexpr std::uint64_t kText = 0xffffffff81000000;
  for (const auto& [feature, value] : {std::pair(4U, "2.6.0-other"), {6U, "s390x"}}) {
    write("perf.data", Recording()
                           .feature(feature, value)
                           .kernel(kText)
                           .sample(1, 0, {PERF_CONTEXT_KERNEL, kText + 0x234567})
                           .as_pipe());
    for (const char* options : {"", "--symfs /"}) {
      const Result result = run(fmt::format("profkit convert --to folded perf.data {}", options));
      EXPECT_EQ(without_legend(result.out), "swapper;[kernel.kallsyms] 1000\n");
      EXPECT_THAT(result.err, HasSubstr("not the running kernel"));
    }
  }
}

TEST_F(PerfData, SelfCostGoesByTheSamplesOwnAddress) {
  constexpr std::uint64_t kText = 0xffffffff81000000;
  Recording recording = recorded();
  recording.kernel(kText).sample_at(kText + 1, true, 5, 7, {kStart + in_work, kStart + in_main});
  recording.sample_at(kStart + in_work, false, 6, 7, {kStart + in_inlined - 1, kStart + in_main});
  output_of("mkdir -p root/proc && cp app root");
  write("root/proc/kallsyms", "ffffffff81000000 T _text\n");
  EXPECT_EQ(folded(recording, "--symfs root"),
            "app;main;work 2000\napp;main;work;_text 1000\napp;main;work;inlined 1000\n");
}

TEST_F(PerfData, ReadsBpfProgramsOffCpuTimeAndKindsOfCore) {
  EXPECT_THAT(costs(load_testdata("faults/ksymbol.data")), HasSubstr("_count_packets 750000"));
  EXPECT_THAT(load_testdata("faults/offcpu-raw.data").totals(), ElementsAre(2'005'000'000, 2));
  EXPECT_EQ(top(load_testdata("faults/hybrid.data")).total, 100'000);
}

TEST_F(PerfData, StrippedFunctionsSurvivePprof) {
  Recording recording = recorded();
  output_of("strip app");
  write("perf.data", recording.as_file());
  EXPECT_EQ(costs(round_trip(load_file("perf.data"), "pprof")), costs(load_file("perf.data")));
}

TEST_F(PerfData, PprofFindsTheInstructionsOfAnyKindOfProgram) {
  if (run("HOME=$PWD perf record -e cpu-clock -o probe true").status != 0) GTEST_SKIP() << "perf cannot record here";
  if (!has_program("go")) GTEST_SKIP() << "go is not on PATH";
  // The pprof of Debian 12's Go cannot place position-independent code in any profile.
  const bool is_old = contains(output_of("go version"), "go1.19");
  for (const char* options : {"", "-no-pie", "-fuse-ld=lld", "-no-pie -fuse-ld=lld"}) {
    if (is_old && !contains(options, "-no-pie")) continue;
    recorded(options);
    output_of("perf record -q -N -e cpu-clock:u --sample-cpu ./app long && profkit convert perf.data -o out.pb.gz");
    EXPECT_THAT(output_of("go tool pprof -symbolize=none -disasm=work app out.pb.gz"),
                testing::ContainsRegex("[0-9]m?s +[0-9.]+m?s +[0-9a-f]+: "))
        << options;
    EXPECT_THAT(output_of("go tool pprof -symbolize=none -raw out.pb.gz"), HasSubstr("cpu:["));
  }
}

TEST_F(PerfData, ChargesTheTimeBetweenSwitches) {
  Recording recording = recorded();
  const auto switches = [&](std::uint64_t time, std::uint16_t direction) {
    recording.record(PERF_RECORD_SWITCH, Recording::words({std::uint64_t{7} << 32 | 7, time}), direction);
  };
  switches(10, PERF_RECORD_MISC_SWITCH_OUT);
  switches(40, 0);
  switches(50, PERF_RECORD_MISC_SWITCH_OUT);
  recording.name(51, 8, "other").sample(55, 8, {1});
  EXPECT_THAT(folded(recording, "--metric offcpu-time-estimated"), HasSubstr("app;main;work 35\n"));
  EXPECT_EQ(load_file("perf.data").metadata.duration, 55 - 3);
}

TEST_F(PerfData, ReadsTheCodeThatAJitDumpHadAtEachTime) {
  const auto words = Recording::words;
  const auto record = [&](std::uint64_t kind, std::uint64_t time, const std::string& body) {
    return words({(body.size() + 16) << 32 | kind, time}) + body;
  };
  const auto load_code = [&](std::uint64_t time, std::uint64_t number, const std::string& name) {
    return record(0, time, words({0, 0x7000, 0x7000, 16, number}) + name + '\0' + std::string(16, '\x90'));
  };
  constexpr std::uint64_t kClockLead = 900;
  const std::string header = words({std::uint64_t{1} << 32 | 0x4A695444, 40, 0, 100, 0});
  const std::string lines = record(2, 105, words({0x7000, 1, 0x7000, 42}) + "Cart.java" + '\0');
  const std::string move = record(1, 130, words({0, 0, 0x7000, 0x9000, 16, 2}));
  write("jit-7.dump", header + lines + load_code(110, 1, "first") + load_code(120, 2, "second") + move + "cut off");

  Recording recording;
  recording.name(1, 7, "vm").map(2, 7, 0x7000, "//anon").map(kClockLead + 100, 7, kStart, path("jit-7.dump"));
  recording.sample(kClockLead + 115, 7, {0x7004})
      .sample(kClockLead + 125, 7, {0x7004})
      .sample(kClockLead + 135, 7, {0x9004});
  EXPECT_EQ(folded(recording), "vm;first 1000\nvm;second 2000\n");
  EXPECT_THAT(output_of("profkit top --by line perf.data"), HasSubstr("Cart.java:42"));
}

TEST_F(PerfData, FollowsProcessesInTheOrderOfTime) {
  Recording recording = recorded();
  recording.sample(11, 8, {kStart + in_main}).sample(21, 8, {kStart + 0x12}).record(kFinishedRound);
  recording.fork(10, 8, 7)
      .name(20, 8, "script")
      .map(20, 8, kStart, "//anon")
      .sample(22, 7, {kStart + in_main})
      .record(kFinishedRound);
  output_of(
      "mkdir -p root/tmp && cp app root && printf '500000 100 old\\n500000 100 compiled code\\n' > "
      "root/tmp/perf-8.map");
  EXPECT_EQ(folded(recording, "--symfs root"), fmt::format("app;main 2000\n{}script;compiled code 1000\n", kWhole));
}

TEST_F(PerfData, KernelSymbolsFollowTheKernelsPlace) {
  constexpr std::uint64_t kText = 0xffffffff90000000;
  Recording recording;
  recording.kernel(kText);
  recording.sample(1, 0, {PERF_CONTEXT_KERNEL, kText + 0x100, kText + 0x100, kText + 0x250});
  output_of("mkdir -p root/proc");
  write("root/proc/kallsyms",
        "ffffffff81000000 T _text\nffffffff81000080 t idle\nffffffff81000100 T halt\nffffffff81000200 T "
        "start\nffffffff81000210 D data\n");
  EXPECT_EQ(folded(recording, "--symfs root"), "swapper;start;idle;halt 1000\n");
}

TEST_F(PerfData, PipesAndCompressionChangeNothing) {
  const Recording recording = recorded();
  write("records", recording.records());
  write("file", recording.as_file());
  write("pipe", recording.as_pipe());
  const std::string packed = output_of("zstd -c records");
  write("packed", Recording()
                      .record(81, packed.substr(0, 50))
                      .record(83, Recording::words({packed.size() - 50}) + packed.substr(50) + "pad")
                      .as_file());
  for (const char* source : {"cat pipe", "gzip <file", "cat packed"})
    EXPECT_EQ(without_legend(output_of(std::string(source) + " | profkit convert --to folded -")), kWhole);
}

TEST_F(PerfData, ReportsWhatIsLostCutOffOrNotDecoded) {
  EXPECT_THAT(folded(recorded().record(PERF_RECORD_LOST, Recording::words({0, 12, 0, 5}))),
              HasSubstr("perf lost 12 records"));
  EXPECT_THAT(folded(recorded().sample(5, 7, std::vector(127, kStart + in_work)), "--fold-recursion"),
              HasSubstr("app;[cut off];work 1000"));
  EXPECT_THAT(error_of(Recording().record(70, Recording::words({1})).as_pipe()),
              HasSubstr("an Intel PT trace, which profkit does not decode; read it with `perf script"));
  const std::string file = recorded().as_file();
  for (std::size_t size = 8; size < file.size(); size += 7)
    EXPECT_THAT(error_of(file.substr(0, size)), HasSubstr("cut off")) << size;
  EXPECT_THAT(error_of(Recording().record(PERF_RECORD_SAMPLE, Recording::words({1, 2, 3, 1ULL << 61})).as_pipe()),
              HasSubstr("the record at offset"));
}

TEST_F(PerfData, AgreesWithPerfScript) {
  recorded();
  if (run("HOME=$PWD perf record -e cpu-clock -o probe true").status != 0) GTEST_SKIP() << "perf cannot record here";
  for (const char* options :
       {"-e cpu-clock --call-graph dwarf", "-z -g -e cpu-clock,page-faults", "-e '{cpu-clock,page-faults}:S'"}) {
    SCOPED_TRACE(options);
    output_of(fmt::format("export HOME=$PWD; perf record -q {} ./app long && perf script --no-inline > text", options));
    const Profile ours = load(path("perf.data"), {.read = {.inlines = false}}), theirs = load_file("text");
    for (const Metric& metric : theirs.metrics.stored)
      EXPECT_EQ(ours.total(ours.metrics.find(metric.name)), theirs.total(metric));
    const std::string clock = ours.metrics.stored[0].name;
    for (const char* name : {"work", contains(options, "dwarf") ? "main" : "work"})
      EXPECT_EQ(row_of_function(ours, name, clock).inclusive, row_of_function(theirs, name, clock).inclusive);
  }
}

}  // namespace
}  // namespace profkit
