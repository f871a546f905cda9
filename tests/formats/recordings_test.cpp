#include <filesystem>

#include "tests/support/exercise.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

TEST(Recordings, ValgrindsOptionsChangeNoFigure) {
  const Profile profile = load_testdata("callgrind/threads-parts");
  EXPECT_THAT(profile.totals(), ElementsAre(21169 + 44924 + 72991));
  EXPECT_EQ(row_of_function(profile, "sort").inclusive, profile.totals()[0]);
  EXPECT_THAT(after(profile, "--thread 2").totals(), ElementsAre(72991));
  for (const std::string name : {"no-lines", "instr-only", "uncompressed"})
    EXPECT_EQ(costs(load_testdata("callgrind/" + name)), costs(profile)) << name;
}

TEST(Recordings, GoPySpyAndSamplyGiveTheirOwnTotals) {
  EXPECT_THAT(load_testdata("pprof/block.pb.gz").totals(), ElementsAre(9, 32'688'988));
  EXPECT_THAT(load_testdata("pprof/mutex.pb.gz").totals(), ElementsAre(4, 22'876'977));
  EXPECT_EQ(row_of_function(load_testdata("pprof/goroutine.pb.gz"), "main.worker").inclusive, 5);
  EXPECT_THAT(load_testdata("folded/py-spy.folded").totals(), ElementsAre(38));
  EXPECT_EQ(row_of_function(load_testdata("folded/py-spy.folded"), "größe").inclusive, 36);
  EXPECT_EQ(load_testdata("firefox/samply.json").totals()[0], 11);
}

TEST(Recordings, HowTextWasSavedChangesNothing) {
  for (const char* name :
       {"callgrind/threads-parts", "xdebug/cachegrind.out.work", "perf-script/dwarf-srcline.txt",
        "folded/py-spy.folded", "emacs/emacs30-cpu.profile", "guile/call-tree.sexp", "guile/tree.txt", "guile/flat.txt",
        "gprof/gprof-full.txt", "cpuprofile/work.cpuprofile", "seeds/firefox/raw.json", "seeds/xctrace/tagged.xml"}) {
    SCOPED_TRACE(name);
    const std::string clean = read_file(testdata_path(name));
    std::string windows = "\xef\xbb\xbf\r\n";
    for (const char c : clean) windows += c == '\n' ? "\r\n" : std::string(1, c);
    for (const std::string& saved : {windows, clean + "\n\n", clean.substr(0, clean.find_last_not_of('\n') + 1)})
      EXPECT_EQ(costs(parse_bytes(saved)), costs(parse_bytes(clean)));
  }
}

// Under the sanitizers, this fails as the fuzzer did.
TEST(Recordings, WhatTheFuzzerFoundIsHandled) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(testdata_path("fuzz"))) {
    if (!entry.is_regular_file()) continue;
    EXPECT_NO_THROW(exercise(entry.path().parent_path().filename(), read_file(entry.path()))) << entry.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace profkit
