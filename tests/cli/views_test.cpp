
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"
#include "tests/support/json.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

class Views : public Shell {
 protected:
  Views() {
    write("app.folded", "main;run;parse;alloc 30\nmain;run;parse 10\nmain;run;draw 55\nmain 5\n");
    write("odd.folded", "main;</script><img src=x> 4\nmain;\"a\"&b\\ 3\nmain;=1+1 2\nmain;bell\a\x1b[2J\xff 1\n");
  }
};

TEST_F(Views, TreeIndentsOnlyWhereItBranches) {
  EXPECT_EQ(output_of("profkit tree app.folded"), text(R"(
      samples: 100

      inclusive       %  self  function
            100  100.0%     5  main
             95   95.0%        ↓ run
             55   55.0%    55  ├ draw
             40   40.0%    10  └ parse
             30   30.0%    30    ↓ alloc)"));
}

TEST_F(Views, CallersShowsBothSidesWithCalls) {
  EXPECT_EQ(output_of("profkit callers mid testdata/callgrind/callgrind.out.plain"), text(R"(
      Ir: 96,966

                   cost      %  calls  object     function
      called by  88,029  90.8%      1  main       a
      called by   8,829   9.1%      1  main       b
      inclusive  96,858  99.9%      2  libmid.so  mid
      self       16,032  16.5%         libmid.so  mid
      calls      80,013  82.5%      1  main       cb1
      calls         813   0.8%      1  main       cb2)"));
}

TEST_F(Views, AnnotateFindsSourceUnderAnotherPath) {
  const std::string command = "profkit annotate a --context 0 testdata/callgrind/callgrind.out.plain ";
  EXPECT_THAT(output_of(command), HasSubstr("/srv/job/cg/main.c (not found"));
  for (const char* option : {"--source-map /srv/job/cg=testdata/callgrind", "--source-dir testdata/callgrind"}) {
    EXPECT_THAT(output_of(command + option), testing::ContainsRegex("10 +88,039 +90.8% +5  void a\\(void\\)"));
  }
}

TEST_F(Views, FitTheTerminal) {
  for (const std::string command : {"top", "tree", "callers LayoutText"}) {
    const std::string screen =
        output_of("NO_COLOR=1 script -qec 'stty cols 100; profkit " + command + " testdata/writer.cg.zst' /dev/null");
    for (std::string_view rest = screen; !rest.empty();)
      EXPECT_LE(display_width(take_until(rest, '\n')), 100) << command;
  }
}

TEST_F(Views, ControlCharactersNeverReachTheTerminal) {
  for (const std::string command : {"top", "tree", "callers main", "annotate bell", "diff app.folded",
                                    "sql 'SELECT name FROM functions'", "fold --to folded"}) {
    const std::string screen = output_of("NO_COLOR=1 script -qec \"profkit " + command + " odd.folded\" /dev/null");
    EXPECT_THAT(screen, HasSubstr("bell\\x07\\x1b[2J\\xff")) << command;
  }
}

TEST_F(Views, OddNamesGiveValidFiles) {
  for (const std::string command : {"convert", "diff app.folded"}) {
    for (const std::string file : {"g.svg", "g.graphml"}) {
      EXPECT_THAT(
          output_of("profkit " + command + " odd.folded -o " + file + " && xmllint --xpath 'string(/)' " + file),
          HasSubstr("\"a\"&b\\"));
    }
    const std::string drawn =
        output_of("profkit " + command + " odd.folded --to dot | dot -Tsvg | xmllint --nonet --xpath 'string(/)' -");
    EXPECT_THAT(drawn, testing::AllOf(HasSubstr("\"a\"&b\\\n"), HasSubstr("</script><img src=x>")));
    for (const std::string format : {"firefox", "speedscope"}) {
      EXPECT_NO_THROW(json_at(output_of("profkit " + command + " odd.folded --to " + format)));
    }
  }
}

TEST_F(Views, DotIsCutToWhatCanBeReadAndDashesEstimates) {
  const int nodes = std::stoi(output_of("profkit convert testdata/writer.cg.zst --to dot | grep -c fillcolor"));
  EXPECT_TRUE(nodes >= 20 && nodes <= 50) << nodes;
  EXPECT_EQ(
      output_of("profkit fold --hide libmid.so testdata/callgrind/callgrind.out.plain --to dot | grep -c style=dashed"),
      "2\n");
}

TEST_F(Views, AGraphConvertsToEveryFormat) {
  for (const Format& format : formats()) {
    if (format.write == nullptr) continue;
    output_of("profkit convert testdata/callgrind/callgrind.out.plain -o out --to " + std::string(format.name));
    if (format.read != nullptr) {
      EXPECT_THAT(load_file("out").totals(), testing::Contains(96966)) << format.name;
    }
  }
}

using Screens = Shell;

TEST_F(Screens, GiveNamesTheRoomAndLookAlikesTheirFiles) {
  write("in.cg",
        "events: Time_(ns)\nob=/lib/libwith-a-rather-long-name.so\nfl=a/util.c\nfn=init\n1 "
        "2500000000\nfl=b/util.c\nfn=init\n1 7000\n"
        "ob=app\nfn=bool document::layout::ParagraphBreaker<char>::find_opportunities(std::string const&, int)\n1 5\n");
  const std::string screen = output_of("NO_COLOR=1 script -qec 'stty cols 100; profkit top in.cg' /dev/null");
  EXPECT_THAT(screen, HasSubstr(" document::layout::ParagraphBreaker::find_opportunities\r"));
  EXPECT_THAT(screen, testing::ContainsRegex("2.50 s .* init \\(a/util.c\\)\r\n7.00 µs .* init \\(b/util.c\\)"));
  EXPECT_THAT(output_of("profkit --help"), testing::ContainsRegex("only read +[^(]*xctrace"));
}

}  // namespace
}  // namespace profkit
