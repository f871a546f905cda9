#include "tests/support/profiles.h"

namespace profkit {
namespace {

Profile loaded_at(std::uint64_t start) {
  Profile profile = parse("libz.so!inflate 5");
  Symbols& symbols = profile.symbols;
  const MappingId mapping = symbols.mappings.intern({.object = symbols.objects.intern("libz.so"),
                                                     .build_id = symbols.strings.intern("c0ffee"),
                                                     .start = start,
                                                     .limit = start + 0x9000,
                                                     .file_offset = 0x1000});
  StackRow& row = profile.stacks()->table.back();
  row.frame = symbols.frames.intern({symbols.frames[row.frame].function, mapping, {.address = 0x1234}});
  return round_trip(profile, "pprof");
}

std::string answer(const std::string& sql, const Profile& profile) {
  return std::string(std::get<std::string_view>(Query(sql).run({{&profile, "p"}}).cells.at(0)));
}

TEST(Addresses, AreTheSameWhereverTheObjectWasLoaded) {
  ProfileSum sum;
  sum.add(loaded_at(0x7f000000));
  sum.add(loaded_at(0x55000000));
  const Profile both = std::move(sum).finish();
  for (const char* format : {"db", "pprof", "perf-script", "callgrind"})
    EXPECT_EQ(answer("SELECT group_concat(DISTINCT printf('%x', address)) FROM lines", round_trip(both, format)),
              "1234")
        << format;
}

TEST(Objects, HaveTheirBuildIds) {
  const Profile profile = loaded_at(0x7f000000);
  EXPECT_EQ(answer("SELECT object || ' ' || build_id FROM objects", profile), "libz.so c0ffee");
  EXPECT_THAT(overview(profile).build_ids, ElementsAre(testing::Pair("libz.so", "c0ffee")));
}

TEST(Version1, AnswersTodaysViewsWithoutBeingChanged) {
  const std::string path = testdata_path("version1.profdb");
  const std::string before = read_file(path);
  const DataTable stored = list_profiles(path);
  for (std::size_t row = 0; row < stored.size(); ++row) {
    const std::string name(std::get<std::string_view>(stored[row].front()));
    const Query query("SELECT caller, callee, metric, cost, inclusive FROM calls WHERE profile = '" + name +
                      "' ORDER BY 1, 2, 3, 4");
    const Profile profile = load(path + ':' + name);
    const DataTable from_file = query.run(path);
    const DataTable from_memory = query.run({{&profile, name}});
    EXPECT_GT(from_file.size(), 0);
    EXPECT_TRUE(from_file.cells == from_memory.cells) << name;
  }
  EXPECT_TRUE(read_file(path) == before);
}

}  // namespace
}  // namespace profkit
