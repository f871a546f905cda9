#include "libanalysis/passes/patterns.h"

#include "tests/support/profiles.h"

namespace profkit {
namespace {

/// The functions that a pass with this value takes away.
std::vector<FunctionId> hidden_by(const Profile& profile, const std::string& option, const std::string& value) {
  Profile result = profile;
  run_passes(result, parse_passes(parse_rules(rules_text(std::vector<Setting>{{option, value}}), "rules")));
  std::vector<FunctionId> gone;
  for (const FunctionId id : profile.symbols.functions().ids()) {
    if (profile.used_functions()[id] && !result.used_functions()[id]) gone.push_back(id);
  }
  return gone;
}

TEST(Patterns, PickJustOneFunctionObjectOrFileEvenThroughRules) {
  const std::vector<FunctionView> functions{
      {"get(int)", "/a/libx.so", "/a/x.c"},           {"get(long)", "/b/libx.so", "/b/x.c"},
      {"run", "/lib/[odd]*.so", "src/*.c"},           {"run", "/lib/with,comma.so", "src/a,b.c"},
      {"a # b \"c\" d", "/lib/it's.so", "it's # .c"}, {"bad\xff\x01", "/lib/bad\xff.so", "bad\xff.c"},
      {"operator[](int) --x", "[vdso]", "[x].c"}};
  std::string file = "events: Ir\n";
  for (const FunctionView& own : functions)
    file.append("ob=")
        .append(own.object)
        .append("\nfl=")
        .append(own.file)
        .append("\nfn=")
        .append(own.name)
        .append("\n1 1\n");
  const Profile profile = parse_bytes(file);
  const Symbols& symbols = profile.symbols;
  for (const FunctionView& own : functions) {
    const FunctionId id = find_exactly(symbols, exact_pattern(own)).value_or(FunctionId{});
    EXPECT_EQ(symbols.name(id), own.name);
    EXPECT_THAT(hidden_by(profile, "hide-function", function_pattern(symbols, own)), ElementsAre(id)) << own.name;
    EXPECT_THAT(hidden_by(profile, "hide", object_pattern(symbols, own.object)), ElementsAre(id)) << own.object;
    EXPECT_THAT(hidden_by(profile, "hide-file", file_pattern(symbols, own.file)), ElementsAre(id)) << own.file;
  }
}

TEST(Patterns, AreShortWhereThatIsEnough) {
  const Profile profile = parse("events: Ir\nob=/usr/lib/libx.so.1\nfl=src/x.c\nfn=app::get(int, long) const\n1 1\n");
  const FunctionView function{"app::get(int, long) const", "/usr/lib/libx.so.1", "src/x.c"};
  EXPECT_EQ(function_pattern(profile.symbols, function), R"(^app::get\()");
  EXPECT_EQ(object_pattern(profile.symbols, function.object), "libx.so.1");
  EXPECT_EQ(file_pattern(profile.symbols, function.file), "x.c");
}

TEST(Patterns, ASearchIsForTheTextItselfIfANameHoldsIt) {
  const std::string_view names[] = {"operator[](int)", "PDFExport", "write_pdf", "lex"};
  EXPECT_EQ(search_pattern("[](", names), R"(\[\]\()");
  EXPECT_EQ(search_pattern("pdf", names), "(?i)pdf");
  EXPECT_EQ(search_pattern("^(lex|parse)$", names), "^(lex|parse)$");
}

TEST(Patterns, OnlyPresetsThatFitAreOffered) {
  std::vector<std::string_view> names;
  for (const Preset& preset : presets_for(counted("main;libc.so.6!0x10 1\nmain;runtime.gcDrain 1")))
    names.push_back(preset.name);
  EXPECT_THAT(names, ElementsAre("system", "go-runtime"));
}

TEST(Patterns, ANameInBracketsIsNoCharacterClass) {
  const Profile profile = parse("events: Ir\nob=a.out\nfn=main\n1 3");
  EXPECT_EQ(costs(after(profile, "--hide [vsyscall]")), "main 3 3\n");
  EXPECT_EQ(costs(after(profile, "--preset system")), "main 3 3\n");
}

}  // namespace
}  // namespace profkit
