#include <fmt/format.h>

#include "formats/store/query.h"
#include "libanalysis/support/text.h"
#include "tests/support/random_run.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

void expect_lossless(const Profile& profile) {
  const Profile copy = round_trip(profile, "db");
  for (const Format& format : formats()) {
    if (format.read == nullptr || format.write == nullptr || (profile.stacks() == nullptr && format.needs_stacks))
      continue;
    // This numbers things in the order of the stack table, which is not kept.
    if (format.name == "db" || (profile.stacks() != nullptr && format.name == "callgrind")) continue;
    EXPECT_TRUE(written(copy, format.name) == written(profile, format.name)) << format.name;
  }
}

TEST(DatabaseFormat, LosesNothing) {
  for (const char* name :
       {"writer.perf.zst", "pprof/gocpu.pb.gz", "xdebug/cachegrind.out.work", "perf-script/group.txt"}) {
    expect_lossless(load_testdata(name));
  }
  expect_lossless(
      parse("positions: instr line\nevent: All = A + 2 B : Both\nevents: A B\nthread: "
            "3\nfn=bad\xff\n0xffffffff81000000 1 5 -1\njcnd=1/2 +4 2\n* *"));
  for (unsigned seed = 0; seed < 20; ++seed) {
    const RandomRun run(seed, 10, 2);
    expect_lossless(run.contexts);
    expect_lossless(after(run.graph, "--focus f[12] --hide lib1.so"));
  }
}

TEST(DatabaseFormat, Version1FilesStillOpenWhole) {
  const auto stored = [](const std::string& name) { return load(testdata_path("version1.profdb:" + name)); };
  EXPECT_EQ(written(stored("graph"), "callgrind"),
            written(load_testdata("callgrind/callgrind.out.callers2"), "callgrind"));
  EXPECT_EQ(written(stored("stacks"), "perf-script"),
            written(load_testdata("perf-script/dwarf-srcline.txt"), "perf-script"));
  EXPECT_THAT(costs(stored("folded")), HasSubstr("a ~8026 88039\n"));
}

std::string rows(const Profile& profile, const std::string& sql) {
  const DataTable table = Query(sql).run({{&profile, "p"}});
  std::string result;
  for (std::size_t cell = 0; cell < table.cells.size(); ++cell) {
    const auto* number = std::get_if<std::int64_t>(&table.cells[cell]);
    result += number != nullptr ? std::to_string(*number) : std::string(std::get<std::string_view>(table.cells[cell]));
    result += (cell + 1) % table.columns.size() == 0 ? '\n' : ' ';
  }
  return result;
}

TEST(Sql, TheViewsAgreeWithTopAndWithEachOther) {
  const RandomRun run(7, 10, 2);
  const std::string selves = rows(run.stacks, "SELECT name, self FROM functions WHERE metric = 'm0' ORDER BY 1");
  for (const Profile* profile : {&run.stacks, &run.graph}) {
    EXPECT_EQ(rows(*profile, "SELECT name, self, inclusive FROM functions WHERE metric = 'm1' ORDER BY 1"),
              costs(*profile, {.metric = "m1"}));
    EXPECT_EQ(rows(*profile, "SELECT name, sum(self) FROM lines WHERE metric = 'm0' GROUP BY 1"), selves);
    EXPECT_EQ(rows(*profile, "SELECT total FROM metrics WHERE is_default"),
              fmt::format("{}\n", profile->totals().front()));
  }
  EXPECT_EQ(rows(run.stacks,
                 "SELECT name, sum(value) FROM samples JOIN stacks USING (profile, stack) WHERE is_leaf AND metric = "
                 "'m0' GROUP BY 1"),
            selves);
  EXPECT_EQ(
      rows(run.graph, "SELECT caller, '->', callee, calls || 'x', cost FROM calls WHERE metric = 'm0' ORDER BY 1, 3"),
      arcs(run.graph));
}

TEST(Sql, HasRegexpAndKeepsNamesAsText) {
  EXPECT_EQ(rows(parse("x');--drop 1\nother 2"), "SELECT name FROM functions WHERE name REGEXP '^x|--' ORDER BY 1"),
            "--drop\nx')\n");
  EXPECT_THROW(rows(parse("a 1"), "SELECT 1 FROM functions WHERE name REGEXP '('"), Error);
}

TEST(Sql, OnlyReads) {
  for (const char* sql :
       {"DELETE FROM profile_rows", "DROP VIEW functions", "ATTACH 'other' AS other", "VACUUM INTO 'copy'",
        "PRAGMA user_version = 2", "SELECT 1; SELECT 2", "", "SELECT * FROM missing"}) {
    EXPECT_THROW(Query{sql}, Error) << sql;
  }
}

class Database : public Shell {
 protected:
  Database() {
    write("a.folded", "main;work 10\n");
    write("b.folded", "main;work 3000\nmain;libc.so!free 5\n");
    output_of(
        "profkit import runs.profdb a.folded --name v1 && profkit import runs.profdb b.folded --hide libc.so --name "
        "v2");
  }

  std::string names() const {
    return output_of(
        "profkit sql 'SELECT name FROM profiles ORDER BY id' runs.profdb --format csv | tail -n +2 | xargs");
  }
  void expect_intact() const { EXPECT_EQ(output_of("sqlite3 runs.profdb 'PRAGMA integrity_check'"), "ok\n"); }
};

TEST_F(Database, HoldsNamedProfilesThatEveryCommandCanPick) {
  EXPECT_THAT(output_of("profkit list runs.profdb"),
              testing::ContainsRegex("v2 .* folded +samples +3005 +b.folded +--hide libc.so"));
  EXPECT_EQ(output_of("profkit convert runs.profdb:v2 --to folded"), "main 5\nmain;work 3000\n");
  EXPECT_EQ(run("profkit diff runs.profdb:v1 runs.profdb:v2 --fail-above 2%").status, 1);
  EXPECT_THAT(run("profkit top runs.profdb").err, HasSubstr("pick one as FILE:NAME: v1, v2"));
  EXPECT_EQ(
      output_of("profkit sql --format csv --hide-function work 'SELECT profile, self FROM functions' runs.profdb"),
      "profile,self\nv1,10\nv2,3005\n");
  EXPECT_EQ(output_of("profkit remove runs.profdb v1 && gzip <runs.profdb | profkit convert - --to folded"),
            "main 5\nmain;work 3000\n");
}

TEST_F(Database, ItsViewsWorkInTheStockShell) {
  EXPECT_EQ(output_of("sqlite3 runs.profdb \"SELECT profile, self, inclusive FROM functions WHERE name = 'main'\""),
            "v1|0|10\nv2|5|3005\n");
  for (const char* view : {"metrics", "calls", "stacks", "samples", "lines"}) {
    EXPECT_THAT(output_of(fmt::format("sqlite3 runs.profdb 'SELECT * FROM {}'", view)), HasSubstr("v2|"));
  }
}

TEST_F(Database, NeverLosesAProfileByAccident) {
  EXPECT_THAT(run("profkit import runs.profdb b.folded --name v1").err, HasSubstr("has a profile 'v1' already"));
  EXPECT_THAT(run("profkit remove runs.profdb v1 v3").err, HasSubstr("no profile 'v3'"));
  EXPECT_THAT(run("profkit convert a.folded -o runs.profdb").err, HasSubstr("would be lost"));
  EXPECT_THAT(run("profkit import a.folded b.folded").err, HasSubstr("a.folded: it is not a profkit database"));
  EXPECT_EQ(names(), "v1 v2\n");
  output_of("profkit import runs.profdb b.folded --name v1 --replace");
  EXPECT_EQ(names(), "v2 v1\n");
}

TEST_F(Database, NoCommandWritesOverIt) {
  output_of("gzip -k runs.profdb && ln -s runs.profdb link");
  for (const char* command :
       {"top a.folded", "info a.folded", "tree a.folded", "callers main a.folded", "list runs.profdb",
        "diff a.folded b.folded", "sql 'SELECT 1' runs.profdb", "merge a.folded", "generate man"}) {
    for (const char* target : {"runs.profdb", "runs.profdb.gz", "link"})
      EXPECT_THAT(run(fmt::format("profkit {} -o {}", command, target)).err, HasSubstr("would be lost")) << command;
  }
  EXPECT_EQ(names(), "v1 v2\n");
}

TEST_F(Database, OneOfVersion1IsUpgradedByAnImport) {
  const std::string everything = " \"SELECT * FROM functions WHERE profile != 'a.folded'\" old";
  output_of("cp testdata/version1.profdb old && chmod u+w old");
  const std::string before = output_of("profkit sql --format csv" + everything);
  EXPECT_EQ(output_of("sqlite3 old 'PRAGMA user_version'"), "1\n");
  output_of("profkit import old a.folded && profkit top old:a.folded");
  EXPECT_EQ(output_of("sqlite3 old 'PRAGMA user_version'"), "3\n");
  EXPECT_EQ(output_of("profkit sql --format csv" + everything), before);
  for (const std::string name : {"graph", "stacks", "folded"})
    EXPECT_EQ(output_of("profkit convert --to callgrind old:" + name),
              output_of("profkit convert --to callgrind testdata/version1.profdb:" + name));
}

TEST_F(Database, OneOfVersion2OpensAndIsUpgraded) {
  output_of("zstd -qd testdata/version2.profdb.zst -o old && chmod u+w old");
  const std::string same = "profkit top --format csv --hide libmid.so testdata/callgrind/callgrind.out.plain";
  const std::string hidden = "profkit sql --format csv 'SELECT count(*) > 0 AS any FROM hidden_calls' old";
  EXPECT_EQ(output_of("profkit top --format csv old:folded"), output_of(same));
  EXPECT_EQ(output_of(hidden), "any\n0\n");
  output_of("profkit import old --hide libmid.so testdata/callgrind/callgrind.out.plain --name again");
  EXPECT_EQ(output_of("profkit top --format csv old:folded"), output_of(same));
  EXPECT_EQ(output_of(hidden), "any\n1\n");
  EXPECT_THAT(output_of("profkit callers a old:again"), testing::ContainsRegex("hidden .* mid"));
  output_of("profkit remove old again");
  EXPECT_EQ(output_of(hidden), "any\n0\n");
}

TEST_F(Database, RefusesForeignNewerAndDamagedFiles) {
  output_of(
      "sqlite3 other.db 'CREATE TABLE t (x)' && cp runs.profdb newer && sqlite3 newer 'PRAGMA user_version = 4' && "
      "head -c 30000 runs.profdb > cut && cp runs.profdb edited && sqlite3 edited 'UPDATE frame_rows SET function = "
      "99'");
  EXPECT_THAT(run("profkit top other.db").err, HasSubstr("of another program"));
  EXPECT_THAT(run("profkit import other.db a.folded").err, HasSubstr("of another program"));
  EXPECT_THAT(run("profkit import newer a.folded").err, HasSubstr("format version 4"));
  EXPECT_THAT(run("profkit top cut:v1").err, HasSubstr("cut off or damaged"));
  EXPECT_THAT(run("profkit top edited:v1").err, HasSubstr("damaged"));
}

TEST_F(Database, AFullDiskLeavesItAsItWas) {
  EXPECT_EQ(run("ulimit -f 2000; profkit import runs.profdb a.folded testdata/writer.cg.zst").status, 2);
  EXPECT_EQ(names(), "v1 v2\n");
  expect_intact();
}

TEST_F(Database, AnImportThatIsKilledLeavesAllOfItOrNone) {
  // The kill comes once the file has grown, and so holds pages of the open transaction.
  run("size=$(stat -c %s runs.profdb); profkit import runs.profdb testdata/writer.cg.zst --name big & "
      "while kill -0 $! && (($(stat -c %s runs.profdb) == size)); do :; done; kill -9 $!; wait");
  const std::string left = names();
  EXPECT_THAT(left, testing::AnyOf("v1 v2\n", "v1 v2 big\n"));
  if (contains(left, "big")) {
    EXPECT_EQ(load(path("runs.profdb:big")).totals().front(), 3093825638);
  }
  expect_intact();
}

TEST_F(Database, ImportsAtOnceAllLand) {
  output_of("rm runs.profdb; seq 6 | xargs -P 6 -n 1 profkit import runs.profdb testdata/pprof/gocpu.pb.gz --name");
  EXPECT_EQ(output_of("sqlite3 runs.profdb \"SELECT sum(self) FROM functions WHERE metric = 'samples'\""),
            fmt::format("{}\n", 6 * 7875));
}

TEST_F(Database, EveryQueryInTheDocsAnswers) {
  output_of(
      "profkit import runs.profdb testdata/callgrind/callgrind.out.plain --name calls && "
      "profkit import runs.profdb testdata/writer.perf.zst --name run");
  const std::string page = read_file(testdata_path("../docs/database.md"));
  int count = 0;
  for (std::size_t start = 0; (start = page.find("```sql\n", start)) != std::string::npos; ++count) {
    start += 7;
    const std::string sql = page.substr(start, page.find("```", start) - start);
    EXPECT_GT(Query(sql).run(path("runs.profdb")).size(), 0) << sql;
  }
  EXPECT_EQ(count, 10);
}

}  // namespace
}  // namespace profkit
