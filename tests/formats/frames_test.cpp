// Frames that spell out their place, object, offset or tier.

#include <fmt/format.h>

#include "libanalysis/support/text.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

/// "name|object|file|kind" for each function, by name.
std::string fields(const Profile& profile) {
  std::vector<std::string> rows;
  const FunctionSet used = profile.used_functions();
  for (const FunctionId id : used.ids()) {
    const auto [name, object, file, kind] = profile.symbols.view(id);
    if (used[id]) rows.push_back(fmt::format("{}|{}|{}|{}", name, object, file, kKindNames[row_of(kind)]));
  }
  std::sort(rows.begin(), rows.end());
  return join(rows, "\n");
}

std::string folded(const Profile& profile, bool has_lines) {
  std::string text;
  save(profile, Output::to_string(text), format_named("folded"), {.lines = has_lines});
  return without_legend(text);
}

TEST(Frames, EachSamplersSpellingGivesOneFunction) {
  const std::pair<const char*, const char*> cases[] = {
      {"total (shop.py:11) 1\ntotal (shop.py:12) 1\ntotal (shop.py) 1", "total||shop.py|interpreted"},
      {"<module> (<frozen os>:3) 1", "<module>||<frozen os>|interpreted"},
      {"total (C:\\Program Files (x86)\\shop.py:11) 1", "total||C:\\Program Files (x86)\\shop.py|interpreted"},
      {"memcpy (libc.so.6) 1\nlibc.so.6`memcpy+0x1c 1\nlibc.so.6!memcpy 1", "memcpy|libc.so.6||native"},
      {"P1;T0:2;/srv/shop.py:Cart.total:3 1\nP1;T0:3;/srv/shop.py:Cart.total:4 1",
       "Cart.total||/srv/shop.py|interpreted"},
      {"tid:7;shop.py:total:3 1\ntid:8;shop.py:total:4 1", "total||shop.py|interpreted"},
      {"block in total - shop.rb:3 1", "block in total||shop.rb|interpreted"},
      {"Shop.total_[i] 1\nShop.total_[j] 1\nShop.total_[0] 1\nShop.total:12_[1] 1", "Shop.total|||interpreted"},
      {"    shop::total+40 1\n    shop::total+44 1", "shop::total|||native"},
      {"JS:~total /srv/a b.js:3:15 1\nJS:*'total /srv/a b.js:3:15_[j] 1", "total||/srv/a b.js|interpreted"},
      {"write;write_[k] 1", "write|[kernel.kallsyms]||kernel\nwrite|||native"},
      {"Lshop/Cart;::total;Lshop/Tax;::total 1", "Lshop/Cart;::total|||native\nLshop/Tax;::total|||native"},
  };
  for (const auto& [file, expected] : cases) EXPECT_EQ(fields(parse(file)), expected);
}

TEST(Frames, OtherNamesStayWhole) {
  for (const std::string name :
       {"f (int)", "operator+", "1+1", "std::vector<int>::at", "vec!", "a - b", "py::cast", "run (java.lang.String)",
        "-[Cart add:count:]", "Function::call", "P1", "thread (123)"})
    EXPECT_EQ(fields(parse(name + " 1")), name + "|||native");
}

TEST(Frames, FoldedStacksGiveTheLinesBack) {
  const std::string file =
      "<module> (shop.py:30);total (shop.py:11) 20\n<module> (shop.py:30);total "
      "(shop.py:12);libc.so.6!read;vfs_read_[k] 5\n";
  EXPECT_EQ(stacks(parse(file)), file);
  EXPECT_EQ(folded(after(parse(file), "--hide-kind native,kernel"), false), "<module>_[j];total_[j] 25\n");
  EXPECT_EQ(folded(parse("app 1 1.0: 5 cycles:\n\t10 work (/bin/app)\n  a.c:7\n"), true), "app;work (a.c:7) 5\n");
}

TEST(Frames, ANameThatOnlyLooksSpelledOutSurvivesFoldedStacks) {
  const Profile profile = parse("events: Ir\nfn=total (shop.py:11)\n1 5\nfn=a+1\n1 2");
  EXPECT_EQ(costs(round_trip(profile, "folded")), costs(profile));
}

TEST(Frames, TheTiersOfCompiledCodeAreOneFunctionInPerfScript) {
  std::string file;
  for (const char* symbol : {"JS:~total /srv/shop.js:3:15", "JS:^total /srv/shop.js:3:15",
                             "LazyCompile:*total /srv/shop.js:3:15", "JS:* /srv/shop.js:9:1", "py::tax:/srv/shop.py",
                             "void [S] A::B()[QuickJitted]", "void [S] A::B()[OptimizedTier1]"})
    file += fmt::format("node 7 1.0: 1 cycles:\n\t30 {}+0x10 (/tmp/perf-7.map)\n\n", symbol);
  EXPECT_EQ(costs(parse_bytes(file)), "(anonymous) shop.js:9:1 1 1\ntax 1 1\ntotal 3 3\nvoid [S] A::B() 2 2\n");
  EXPECT_EQ(row_of_function(parse_bytes(file), "total").file, "/srv/shop.js");
}

TEST(Frames, AustinsNumbersAreTimes) {
  const Profile profile = parse("# austin: 3.6.0\n# interval: 100\n# mode: wall\n\nP1;T0:2;a.py:f:3 1500\n");
  EXPECT_EQ(profile.metrics.find("wall").unit, "microseconds");
  EXPECT_EQ(costs(after(profile, "--thread 2")), "f 1500 1500\n");
}

}  // namespace
}  // namespace profkit
