// Real recordings of every format, against their own conversions.

#include "libanalysis/diff/gate.h"
#include "libanalysis/model/sum.h"
#include "libanalysis/support/text.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

constexpr const char* kWritten[] = {"callgrind", "pprof", "folded", "perf-script", "firefox", "emacs", "db"};

std::vector<std::string> changed_functions(const Profile& base, const Profile& next) {
  std::vector<std::string> names;
  for (const DiffRow& row : Comparison({&base, 1}, {&next, 1}).report().rows) {
    if (row.self.delta() != 0) names.push_back(row.name);
  }
  return names;
}

bool passes(const Profile& base, const Profile& next) {
  try {
    return !Gate("2%").check(Comparison({&base, 1}, {&next, 1})).trips();
  } catch (const Error&) {
    return false;
  }
}

class Conversions : public testing::TestWithParam<const char*> {
 protected:
  /// The profile, and then its conversions.
  static std::vector<Profile> in_every_format(const Profile& profile) {
    std::vector<Profile> all = {profile};
    for (const char* format : kWritten) all.push_back(round_trip(profile, format));
    return all;
  }

  Profile original = load_testdata(GetParam());
};

TEST_P(Conversions, ShowNoChangeAgainstEachOther) {
  const std::vector<Profile> all = in_every_format(original);
  for (const Profile& base : all) {
    for (const Profile& next : all) {
      SCOPED_TRACE(base.metadata.format + " against " + next.metadata.format);
      EXPECT_THAT(changed_functions(base, next), IsEmpty());
      EXPECT_TRUE(passes(base, next));
    }
  }
}

TEST_P(Conversions, NeverPassAgainstTwiceThemselves) {
  ProfileSum sum;
  sum.add(original);
  sum.add(original);
  const std::vector<Profile> doubled = in_every_format(std::move(sum).finish());
  for (const Profile& base : in_every_format(original)) {
    for (const Profile& next : doubled)
      EXPECT_FALSE(passes(base, next)) << base.metadata.format << " against " << next.metadata.format;
  }
}

constexpr const char* kRecordings[] = {
    "callgrind/callgrind.out.plain",
    "xdebug/cachegrind.out.work",
    "pprof/mutex.pb.gz",
    "perf-script/dwarf-srcline.txt",
    "perf-script/multi.txt",
    "perf-script/noperiod.txt",
    "folded/py-spy.folded",
    "emacs/emacs30-cpu.profile",
    "emacs/emacs28-mem.profile",
    "firefox/samply.json",
    "cpuprofile/work.cpuprofile",
    "guile/call-tree.sexp",
    "gprof/gprof-full.txt",
    "seeds/xctrace/tagged.xml",
#ifdef PROFKIT_ELFUTILS
    "faults/hybrid.data",
#endif
};

INSTANTIATE_TEST_SUITE_P(Recordings, Conversions, testing::ValuesIn(kRecordings),
                         [](const auto& test) { return replace_each(test.param, "/.-", '_'); });

}  // namespace
}  // namespace profkit
