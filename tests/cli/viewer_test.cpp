// The viewer's server, as any client sees it. tests/browser has the page.

#include <fmt/format.h>

#include "tests/support/shell.h"

namespace profkit {
namespace {

class Viewer : public Shell {
 protected:
  Viewer() { write("in.folded", "main;a.so!f;g 7\nmain 3\n"); }

  /// Runs a script while the viewer serves at $URL. In it, `ask JSON` prints an answer and `status ...` runs curl.
  std::string beside(const std::string& arguments, const std::string& script, const std::string& folder = ".") const {
    write("script.sh", fmt::format(R"(
      rm -f address && mkfifo address
      profkit view {} > address &
      trap "kill $! 2> /dev/null" EXIT
      read -r URL < address
      ask() {{ curl -s --noproxy '*' --data-binary "$1" "$URL"ask; }}
      status() {{ curl -s --noproxy '*' -o /dev/null -w '%{{http_code}} ' "$@"; }}
      {})",
                                   arguments, script));
    return output_of(fmt::format("cd {} && bash {}", folder, path("script.sh")));
  }
};

TEST_F(Viewer, PrintsItsAddressOpensItAndEndsOnCtrlC) {
  write("browser", "#!/bin/sh\necho \"$1\" > opened\n");
  output_of("chmod +x browser && mkfifo opened");
  setenv("BROWSER", "./browser", 1);
  EXPECT_THAT(
      beside("in.folded",
             R"(read -r opened < opened; [ "$opened" = "$URL" ] && echo "$URL"; kill -INT $!; wait $!; echo $?)"),
      testing::MatchesRegex("http://127.0.0.1:[0-9]+/[0-9a-f]{32}/\n0\n"));
  unsetenv("BROWSER");
}

TEST_F(Viewer, BadInputOrPassesEndItAtOnce) {
  EXPECT_THAT(run("profkit view --no-browser missing.cg").err, HasSubstr("missing.cg"));
  EXPECT_EQ(run("profkit view --no-browser --time 1..2 testdata/callgrind/callgrind.out.plain").status, 2);
  EXPECT_EQ(run("profkit view --no-browser --base in.folded").status, 2);
  EXPECT_THAT(
      beside("--no-browser in.folded", R"(port=${URL##*:}; profkit view --port "${port%%/*}" in.folded 2>&1 || true)"),
      HasSubstr("is the port in use?"));
}

TEST_F(Viewer, NeedsTheSecretAndItsOwnName) {
  EXPECT_EQ(beside("--no-browser in.folded", R"(
      root=${URL%/*/}
      status "$URL"; status -H 'Host: localhost:9000' "$URL"
      status "$root/"; status "${URL%?/}x/"; status -d '{"ask":"start"}' "$root/ask"
      status -H 'Host: example.invalid' "$URL"; status -H 'Host: localhost.example.invalid' "$URL"; status -H 'Host:' "$URL"
      status "$URL"in.folded; status -T in.folded "$URL"copy)"),
            "200 200 403 403 403 403 403 403 404 404 ");
}

TEST_F(Viewer, SaysWhatIsWrongWithAQuestionAndGoesOn) {
  const std::string text = beside("--no-browser in.folded", R"(
      ask '{'; ask '{"ask":"nothing"}'; ask '{"ask":"summary","input":4}'; ask '{"ask":"source","function":99}'
      ask '{"ask":"summary","passes":[["rules","in.folded"]]}'; ask '{"ask":"summary","passes":[["focus","g"]]}')");
  for (const char* part :
       {"the question", "no question 'nothing'", "no such input", "no such function", "no such option", R"("total":7)"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST_F(Viewer, ServesSourceOnlyFromTheFoldersThatItWasGiven) {
  output_of(
      "mkdir work other && echo 'int inside;' > work/a.c && echo 'int outside;' > other/b.c && ln -s ../other/b.c "
      "work/link.c");
  const auto source_of = [&](const std::string& file, const std::string& options = "") {
    write("work/in.cg", fmt::format("events: Ir\nfl={}\nfn=f\n1 5\n", file));
    return beside(fmt::format("--no-browser {} in.cg", options),
                  R"(ask '{"ask":"table","by":"function"}'; ask '{"ask":"source","function":0}')", "work");
  };
  EXPECT_THAT(source_of("a.c"), HasSubstr("int inside;"));
  EXPECT_THAT(source_of("/usr/include/stdio.h"), HasSubstr(R"("text")"));
  for (const std::string& file : {path("other/b.c"), std::string("../other/b.c"), std::string("link.c")})
    EXPECT_THAT(source_of(file), testing::AllOf(HasSubstr(R"("lines")"), Not(HasSubstr("outside")))) << file;
  EXPECT_THAT(source_of("/build/b.c", "--source-dir ../other"), HasSubstr("int outside;"));
  EXPECT_THAT(source_of("/build/b.c", "--source-map /build=../other"), HasSubstr("int outside;"));
}

TEST_F(Viewer, DownloadsWhatConvertWrites) {
  for (const char* format : {"pprof", "callgrind", "svg", "html"}) {
    beside("--no-browser in.folded",
           fmt::format(R"(ask '{{"ask":"download","text":"{}","passes":[["hide","a.so"]]}}' > got)", format));
    EXPECT_EQ(run(fmt::format("profkit convert --hide a.so --to {} in.folded | cmp - got", format)).status, 0)
        << format;
  }
}

TEST_F(Viewer, AnswersManyQuestionsAtOnce) {
  EXPECT_EQ(beside("--no-browser testdata/callgrind/callgrind.out.plain", R"(
      for kind in summary tree arcs table effect bounds advice presets; do
        for library in libc.so 'ld-*'; do
          ask '{"ask":"'$kind'","by":"function","passes":[["hide","'"$library"'"]]}' | grep -c '"functions"' &
        done
      done | sort | uniq -c | xargs)"),
            "16 1\n");
}

}  // namespace
}  // namespace profkit
