#include <fmt/format.h>

#include "tests/support/shell.h"

namespace profkit {
namespace {

/// Records testdata/programs/heap.c.
class HeapProfilers : public Shell {
 protected:
  HeapProfilers() {
    output_of("cc -O1 -g testdata/programs/heap.c -o heap && cc -O1 -g -DLEAK_MORE testdata/programs/heap.c -o leaky");
  }

  Profile heaptrack(const std::string& program) const {
    output_of(fmt::format("heaptrack -o raw ./{0} && mv raw.* {0}.ht", program));
    return load_file(program + ".ht");
  }

  /// The inclusive costs of leak, table and scratch.
  static std::vector<Cost> per_function(const Profile& profile, const std::string& metric) {
    std::vector<Cost> costs;
    for (const char* name : {"leak", "table", "scratch"})
      costs.push_back(row_of_function(profile, name, metric).inclusive);
    return costs;
  }

  static void expect_known_allocations(const Profile& profile) {
    EXPECT_THAT(per_function(profile, "alloc_space"), ElementsAre(1'000, 50'000, 30'000));
    EXPECT_THAT(per_function(profile, "alloc_objects"), ElementsAre(10, 1, 100));
    EXPECT_THAT(per_function(profile, "peak_space"), ElementsAre(1'000, 50'000, 0));
    EXPECT_THAT(per_function(profile, "inuse_space"), ElementsAre(1'000, 0, 0));
    const Profile own = after(profile, "--preset allocators --hide-inlined");
    EXPECT_EQ(row_of_function(own, "leak", "inuse_space").self, 1'000);
  }

  std::string pprof_totals(const std::string& file) const {
    output_of("go tool pprof -symbolize=none -proto " + file + " >theirs.pb.gz");
    return totals_of(load_file("theirs.pb.gz"));
  }

  static std::string totals_of(const Profile& profile) {
    std::string text;
    for (const Metric& metric : profile.metrics.stored)
      text += fmt::format("{} {}\n", metric.name, profile.total(metric));
    return text;
  }
};

TEST_F(HeapProfilers, HeaptrackIsExactAndAgreesWithItsOwnReport) {
  const Profile profile = heaptrack("heap");
  expect_known_allocations(profile);
  const std::string report = output_of("cp heap.ht heap.zst; heaptrack_print heap.zst");
  EXPECT_THAT(report, HasSubstr(fmt::format("temporary memory allocations: {} ",
                                            profile.total(profile.metrics.find("temporary_objects")))));
}

TEST_F(HeapProfilers, DhatIsExact) {
  output_of("valgrind -q --tool=dhat --dhat-out-file=dhat.json ./heap");
  expect_known_allocations(load_file("dhat.json"));
}

TEST_F(HeapProfilers, MassifHasThePeak) {
  output_of("valgrind -q --tool=massif --massif-out-file=massif.out ./heap");
  const Profile profile = load_file("massif.out");
  EXPECT_EQ(row_of_function(profile, "table").inclusive, 50'000);
  EXPECT_EQ(profile.total(profile.metrics.find("peak_space")), 51'000);
}

TEST_F(HeapProfilers, ADiffNamesTheLineOfALeak) {
  heaptrack("heap");
  heaptrack("leaky");
  EXPECT_THAT(output_of("profkit diff heap.ht leaky.ht --metric inuse_space"),
              HasSubstr("+7.00 kB  programs/heap.c:11  kept = malloc(7000);"));
  EXPECT_EQ(run("profkit diff heap.ht leaky.ht --fail-above peak_space=5000").status, 1);
}

TEST_F(HeapProfilers, GperftoolsAgreesWithPprof) {
  output_of("LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=tc ./heap");
  EXPECT_EQ(totals_of(load_file("tc.0001.heap")), pprof_totals("tc.0001.heap"));
  output_of(
      "cc -O1 testdata/programs/workload.c -o work && LD_PRELOAD=libprofiler.so.0 CPUPROFILE=cpu "
      "CPUPROFILE_FREQUENCY=1000 ./work 500");
  EXPECT_EQ(totals_of(load_file("cpu")), pprof_totals("cpu"));
  for (const std::string file : {"testdata/seeds/pprof-text/go-mutex", "testdata/seeds/gperftools/small"})
    EXPECT_EQ(totals_of(load_file(file)), pprof_totals(file));
}

#ifdef PROFKIT_ELFUTILS
TEST_F(HeapProfilers, JemallocsAddressesGetNames) {
  output_of(
      "LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:0,prof_accum:true ./heap && mv "
      "jeprof.* je");
  EXPECT_EQ(row_of_function(after(load_file("je"), "--preset allocators"), "scratch", "alloc_objects").self, 100);
}
#endif

TEST_F(HeapProfilers, PeaksAreNotPassedOffAsTheirSum) {
  const std::string twice = " testdata/seeds/heaptrack/small testdata/seeds/heaptrack/small";
  EXPECT_THAT(output_of("profkit top" + twice), testing::StartsWith("sum_of_peaks: 600 B"));
  EXPECT_THAT(run("profkit top --metric peak_space" + twice).err, HasSubstr("no common peak"));
  output_of("profkit merge -o sum.pb.gz" + twice + " && profkit merge --average -o mean.pb.gz" + twice);
  EXPECT_THAT(output_of("profkit top sum.pb.gz testdata/seeds/heaptrack/small"),
              testing::StartsWith("sum_of_peaks: 900 B"));
  EXPECT_THAT(output_of("profkit top mean.pb.gz"), testing::StartsWith("mean_of_peaks: 300 B"));
}

TEST(Heaptrack, HasInlinedFramesAndWhatWasLiveAtThePeak) {
  const Profile profile = load_testdata("seeds/heaptrack/small");
  EXPECT_EQ(stacks(profile), "main;[app] 200\nmain;load;fresh 100\n");
  EXPECT_THAT(profile.totals(), ElementsAre(300, 400, 3, 100, 1, 2));
}

TEST(Heaptrack, RefusesWhatIsCutOffOrRaw) {
  EXPECT_THAT(error_of("v 10400 3\nX app\na 8 0\n+ 0\n"), HasSubstr("cut off"));
  EXPECT_THAT(error_of("v 10400 3\nX app\n+ 5\n"), HasSubstr(":3: it refers to allocation 5"));
  EXPECT_THAT(error_of("v 10400 3\nx 3 app\n"), HasSubstr("heaptrack --interpret"));
}

TEST(Dhat, ReadsRustsFrames) {
  EXPECT_EQ(stacks(after(load_testdata("seeds/dhat/rust.json"), "--preset allocators --hide-inlined")),
            "app::main 96\n");
}

TEST(Massif, KeepsEachDetailedSnapshotWithItsTime) {
  const Profile profile = load_testdata("seeds/massif/small");
  EXPECT_EQ(stacks(profile), "[below threshold] 5\n[libz.so.1] 295\nmain;load(char const*) 600\n");
  EXPECT_THAT(after(profile, "--label snapshot=1").totals(), ElementsAre(0, 100, 100));
  EXPECT_EQ(profile.first_time(), 3'000'000);
}

TEST(PprofText, UndoesSampling) {
  // Three blocks of twice the sampling period: each had a chance of 1 - 1/e^2.
  for (const char* file : {"seeds/pprof-text/tcmalloc", "seeds/pprof-text/jemalloc"})
    EXPECT_EQ(stacks(load_testdata(file)), "0x1300;0x1234 3638089\n");
  EXPECT_EQ(stacks(load_testdata("seeds/pprof-text/go-mutex")), "main.main;sync.(*Mutex).Unlock 10000\n");
}

TEST(HeapProfile, IsATreeOfLiveBytes) {
  EXPECT_EQ(stacks(load_testdata("seeds/heapprofile/small")), "main 16\nmain;load 640\n");
}

}  // namespace
}  // namespace profkit
