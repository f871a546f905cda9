// One table of requests, as C++, the command line and Python put them.

#include <filesystem>

#include "formats/io/json_writer.h"
#include "libanalysis/support/overloaded.h"
#include "tests/support/json.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

struct FrontEndCase {
  std::vector<Setting> passes;
  std::string metric;
  View view;
  std::string command;
  std::string python;  ///< An expression on the loaded profile `p`.
  std::string input = "testdata/callgrind/callgrind.out.plain";
};

const std::string kGoProfile = "testdata/pprof/gocpu.pb.gz";

view::Diff against_threshold(std::optional<view::Write> write = {}) {
  return {.base = {{Files{{"base.folded"}}}}, .next = {{Files{{"new.folded"}}}}, .write = std::move(write)};
}

const std::vector<FrontEndCase> kFrontEndCases = {
    {{{"hide", "libmid.so"}},
     "",
     view::Top{.has_bounds = true},
     "top -n 0 --bounds --hide libmid.so",
     "p.hide('libmid.so').top(0, bounds=True)"},
    {{{"show-only", "main"}, {"show-only", "libmid.so"}},
     "",
     view::Top{.by = GroupBy::object},
     "top -n 0 --by object --show-only main --show-only libmid.so",
     "p.show_only('main').show_only('libmid.so').top(0, by='object')"},
    {{{"root-at", "^main$"}, {"root-at", "^a$"}},
     "",
     view::Tree{},
     "tree --root-at '^main$' --root-at '^a$'",
     "p.root_at('^main$').root_at('^a$').tree()"},
    {{{"threshold", "1000000000"}},
     "cpu",
     view::Top{},
     "top -n 0 --threshold 1000000000 --metric cpu",
     "p.threshold(10**9).top(0, metric='cpu')",
     kGoProfile},
    {{{"threshold", "samples=100"}},
     "cpu",
     view::Top{.has_margins = true},
     "top -n 0 --error --threshold samples=100 --metric cpu",
     "p.threshold(100, 'samples').top(0, metric='cpu', error=True)",
     kGoProfile},
    {{{"focus", "^a$"}},
     "",
     view::Callers{"(?exactly)/srv/job/cg/main|/srv/job/cg/main.c|a"},
     "callers --focus '^a$' '(?exactly)/srv/job/cg/main|/srv/job/cg/main.c|a'",
     "p.focus('^a$').callers(profkit.Function('a', '/srv/job/cg/main', '/srv/job/cg/main.c'))"},
    {{},
     "",
     view::Lines{.function = "^[ab]$", .sources = {.folders = {"src"}}},
     "annotate --source-dir src '^[ab]$'",
     "p.lines('^[ab]$', source_dirs=['src'])"},
    {{{"hide", "libmid.so"}}, "", view::Callers{"a"}, "callers --hide libmid.so a", "p.hide('libmid.so').callers('a')"},
    {{{"hide", "libmid.so"}},
     "",
     view::Sql{"SELECT caller, line, callee, cost FROM hidden_calls"},
     "sql --hide libmid.so 'SELECT caller, line, callee, cost FROM hidden_calls'",
     "p.hide('libmid.so').sql('SELECT caller, line, callee, cost FROM hidden_calls')"},
    {{{"preset", "go-runtime"}},
     "",
     view::Top{.by = GroupBy::line, .limit = 9},
     "top -n 9 --by line --preset go-runtime",
     "p.preset('go-runtime').top(9, by='line')",
     kGoProfile},
    {{},
     "",
     view::Top{.by = GroupBy::label, .label = "comm"},
     "top -n 0 --by label:comm",
     "p.top(0, by='label:comm')",
     "testdata/writer.perf.zst"},
    {{{"prune", "^a$"}},
     "",
     view::Sql{"SELECT caller, inclusive FROM calls"},
     "sql --prune '^a$' 'SELECT caller, inclusive FROM calls'",
     "p.prune('^a$').sql('SELECT caller, inclusive FROM calls')"},
    {{{"preset", "go-runtime"}},
     "samples",
     view::Write{.format = "svg", .inverted = true},
     "convert --preset go-runtime --metric samples --inverted --to svg - <",
     "p.preset('go-runtime').to_bytes('svg', metric='samples', inverted=True)",
     kGoProfile},
    {{{"threshold", "100"}},
     "",
     against_threshold(),
     "diff -n 0 --threshold 100 base.folded",
     "profkit.diff(profkit.load('base.folded').threshold(100), p.threshold(100)).functions",
     "new.folded"},
    {{},
     "",
     against_threshold(view::Write{.format = "svg"}),
     "diff --to svg base.folded",
     "profkit.diff(profkit.load('base.folded'), p).to_bytes('svg')",
     "new.folded"},
};

class FrontEnds : public Shell, public testing::WithParamInterface<std::size_t> {
 protected:
  FrontEnds() {
    write("base.folded", "main;f 99\nmain;g 500\nmain;h 5\n");
    write("new.folded", "main;f 101\nmain;g 400\nmain;h 6\n");
    output_of("mkdir src && seq 100 > src/main.c");
  }

  /// The rows as JSON, or the bytes that were written.
  std::string by_library(const FrontEndCase& own) const {
    const std::filesystem::path before = std::filesystem::current_path();
    std::filesystem::current_path(path(""));
    Request request{{Files{{own.input}}, own.passes}, own.metric, own.view};
    // As from standard input, since a picture's title would name a file.
    if (std::holds_alternative<view::Write>(own.view))
      request.source.input = std::make_shared<HeldProfile>(load(own.input));
    const profkit::Result result = Runner().run(request);
    std::filesystem::current_path(before);
    if (const auto* written = std::get_if<Written>(&result.report)) return written->bytes;
    if (const auto* diff = std::get_if<DiffResult>(&result.report); diff != nullptr && diff->written)
      return diff->written->bytes;
    const ResultData data = data_of(result);
    const auto* fields = std::get_if<DataFields>(&data);
    return as_json(fields != nullptr ? std::get<DataTable>(fields->back().second) : std::get<DataTable>(data));
  }

  static std::string as_json(const DataTable& table) {
    std::string text;
    Output out = Output::to_string(text);
    JsonWriter json(out);
    const auto write_texts = [&](const std::vector<std::string>& texts) {
      json.begin_array();
      for (const std::string& item : texts) json.value(item);
      json.end_array();
    };
    const Overloaded write_cell{[&](std::monostate) { json.value(std::nullopt); }, write_texts,
                                [&](auto value) { json.value(value); }};
    json.begin_array();
    for (std::size_t row = 0; row < table.size(); ++row) {
      json.begin_object();
      for (std::size_t column = 0; column < table.columns.size(); ++column) {
        json.key(table.columns[column]);
        std::visit(write_cell, table[row][column]);
      }
      json.end_object();
    }
    json.end_array();
    out.commit();
    return json_at(text);
  }

  const FrontEndCase case_ = kFrontEndCases[GetParam()];
  const bool is_written_ = contains(case_.command, "--to ");
};

TEST_P(FrontEnds, TheCommandLineAgreesWithTheLibrary) {
  const std::string output =
      output_of("profkit " + case_.command + ' ' + case_.input + (is_written_ ? "" : " --format json"));
  const std::string expected = by_library(case_);
  EXPECT_GT(expected.size(), 100);
  EXPECT_EQ(is_written_ ? output : json_at(output, output.starts_with('{') ? "/functions" : ""), expected);
}

#ifdef PROFKIT_PYTHON_COMMAND
TEST_P(FrontEnds, PythonAgreesWithTheLibrary) {
  write("case.py", "import json, sys, profkit\np = profkit.load('" + case_.input + "')\nresult = " + case_.python +
                       (is_written_ ? "\nsys.stdout.buffer.write(result)\n"
                                    : "\nprint(json.dumps([row._asdict() for row in result]))\n"));
  const std::string output = output_of(PROFKIT_PYTHON_COMMAND " -B case.py");
  EXPECT_EQ(is_written_ ? output : json_at(output), by_library(case_));
}
#endif

INSTANTIATE_TEST_SUITE_P(Table, FrontEnds, testing::Range<std::size_t>(0, kFrontEndCases.size()));

}  // namespace
}  // namespace profkit
