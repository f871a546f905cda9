#include "apps/viewer/answers.h"

#include <fmt/format.h>

#include "apps/viewer/targets.h"
#include "formats/requests/request_text.h"
#include "formats/views/page_answers.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/passes/patterns.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit::viewer {
namespace {

/// Writes the fields of one answer. formats/views/page/answers.d.ts has their types.
class Answer {
 public:
  Answer(Session& session, const Question& question, JsonWriter& json)
      : session_(session), question_(question), json_(json) {}

  /// What is the same for the whole session.
  void start() {
    const Question& first = session_.first_question;
    json_.column("inputs", session_.inputs.names(), printable).field("input", first.input).field("base", first.base);
    json_.field("hasHistory", session_.inputs.database() && session_.inputs.names().size() > 1);
    json_.field("metric", first.metric).field("columns", join(session_.first_columns, ",")).key("passes").begin_array();
    for (const Setting& pass : first.passes) json_.begin_array().value(pass.option).value(pass.value).end_array();
    json_.end_array().key("options").begin_array();
    for (const PassOption& option : pass_options())
      json_.begin_object()
          .field("name", option.name)
          .field("value", option.value_name)
          .field("help", option.help)
          .end_object();
    json_.end_array();
  }

  /// What is the same for the chosen inputs, whatever the passes.
  void facts() {
    const Result input = inquiry_.show(view::Info{});
    const Profile& profile = *input.profile;
    const std::vector<std::string>& names = session_.inputs.names();
    json_.field("title", title_of(profile, {.origin = {names[question_.input]}}));
    json_.column("applied", profile.metadata.passes, printable).field("isGraph", profile.graph() != nullptr);
    std::vector<std::string> groupings(kFunctionGroupNames.begin(), kFunctionGroupNames.end());
    const auto& facts = std::get<Overview>(input.report);
    if (is_diff()) {
      const std::vector<DiffReport::Total> totals = report_of(inquiry_.compare()).totals;
      json_.column("metrics", totals, [](const DiffReport::Total& total) { return printable(total.metric); });
      json_.field("metric", printable(totals.front().metric));
      json_.column("sides", std::vector{names.at(question_.base.value_or(0)), names[question_.input]}, printable);
    } else {
      json_.column("metrics", facts.totals, [](const Overview::Total& total) { return printable(total.metric.name); });
      json_.field("metric", printable(input.metric.name)).field("hasTimes", profile.first_time() != Sample::kNoTime);
      groupings.emplace_back("line");
      if (!facts.threads.empty()) groupings.emplace_back("thread");
      if (LabelGroups(profile, GroupBy::process).is_known()) groupings.emplace_back("process");
      for (const std::string& key : facts.label_keys) groupings.push_back("label:" + key);
    }
    json_.column("groupings", groupings).key("formats").begin_array();
    for (const Format& format : formats()) {
      if (format.write == nullptr || (is_diff() && format.diff_form == DiffForm::none)) continue;
      json_.begin_object().field("name", format.name).field("ending", format.usual_ending()).end_object();
    }
    json_.end_array();
  }

  /// Those that would hide something.
  void fitting_presets() {
    const Result input = inquiry_.show(view::Itself{kFunctionsOnly});
    json_.key("presets").begin_array();
    for (const Preset& preset : presets_for(*input.profile))
      json_.begin_object().field("name", preset.name).field("help", preset.summary).end_object();
    json_.end_array();
  }

  void summary() {
    const Result result = after_passes();
    if (is_diff()) {
      page_.summary(report_of(result));
    } else {
      page_.summary(*result.profile, result.metric);
    }
    std::vector<std::string> warnings = result.warnings;
    for (const std::optional<std::size_t> input : {question_.base, std::optional(question_.input)}) {
      for (const std::string& warning : input ? session_.inputs.warnings(*input) : std::vector<std::string>())
        warnings.push_back(warning);
    }
    json_.column("warnings", warnings, printable);
  }

  void table() {
    constexpr std::size_t kMostRows = 200'000;  // a browser takes seconds to read more
    const auto [by, label] = parse_grouping(question_.by);
    if (is_diff()) {
      if (!groups_functions(by)) throw Error("a comparison is by function, object or file");
      return page_.table(report_of(inquiry_.compare({.by = by})), by);
    }
    const Result result = inquiry_.show(view::Top{.by = by, .limit = kMostRows, .label = label});
    page_.table(*result.profile, std::get<TopReport>(result.report));
  }

  void tree() {
    constexpr double kLeastPercent = 0.01;  // half a pixel on the widest screens
    constexpr std::size_t kMostNodes = 20'000;
    view::Tree view{.inverted = question_.inverted, .least = {kLeastPercent, true}, .limit = kMostNodes};
    for (const std::size_t number : question_.zoom) view.zoom.push_back(exact_pattern(session_.functions[number]));
    const Result result = is_diff() ? inquiry_.compare({.side_by_side = view}) : inquiry_.show(view);
    page_.tree(*result.profile, std::get<CallTree>(result.report), result.metric, is_diff());
  }

  void arcs() {
    const Result result = is_diff() ? inquiry_.compare({.side_by_side = view::Arcs{}}) : inquiry_.show(view::Arcs{});
    page_.arcs(*result.profile, std::get<FunctionGraph>(result.report));
  }

  void changes() { page_.changes(std::get<DiffResult>(inquiry_.compare({.sources = confined_sources()}).report).view); }

  void history() {
    const std::optional<Files>& database = session_.inputs.database();
    if (!database) throw Error("only a database has a history");
    view::History view{.sources = confined_sources()};
    if (question_.function) view.function = session_.functions[*question_.function].name;
    const Result result =
        inquiry_.run({{*database, question_.passes}, question_.metric, view, session_.settings.threads});
    page_.trend(std::get<Trend>(result.report));
  }

  void hidden() {
    const Result result = inquiry_.show(view::Callers{chosen_function()});
    const std::vector<HiddenCallee>& callees = std::get<std::vector<Neighbourhood>>(result.report).front().hidden;
    FunctionNumbers number_of(session_.functions, result.profile->symbols);
    json_.column("function", callees, [&](const HiddenCallee& callee) { return number_of(callee.function); });
    json_.column("cost", callees, [](const HiddenCallee& callee) { return callee.cost; });
    json_.column("estimated", callees, [](const HiddenCallee& callee) { return callee.is_estimated; });
  }

  void source() {
    const view::Lines view{.function = chosen_function(), .context = kPageContext, .sources = confined_sources()};
    const Result result = inquiry_.show(view);
    page_.source(*result.profile, std::get<Annotation>(result.report),
                 find_functions(*result.profile, view.function).front());
    if (is_diff()) page_.line_changes(std::get<LineChanges>(inquiry_.compare({.side_by_side = view}).report));
  }

  void instructions() {
    constexpr std::size_t kContext = 3;
    WarningRecorder log(Log::silent());
    const view::Lines view{.function = chosen_function(),
                           .context = kContext,
                           .sources = confined_sources(),
                           .instructions = true,
                           .symfs = session_.settings.symfs};
    const Result result = inquiry_.run(inquiry_.request(view), log);
    page_.instructions(*result.profile, std::get<Disassembly>(result.report));
    json_.column("warnings", log.warnings, printable);
  }

  void timeline() {
    const Result result = inquiry_.show(view::Times{{.fits_kept = question_.fits_kept}});
    const auto& times = std::get<Timeline>(result.report);
    page_.scale(result.metric, times.whole.total);
    json_.field("start", times.span.start).field("end", times.span.end).field("binCount", times.bin_count);
    if (times.kept_span) json_.field("keptStart", times.kept_span->start).field("keptEnd", times.kept_span->end);
    write_tracks("whole", {&times.whole, 1});
    write_tracks("processes", times.processes);
    write_tracks("threads", times.threads);
  }

  void effect() {
    const Result result = inquiry_.show(view::Effect{});
    const auto& effect = std::get<PassEffect>(result.report);
    page_.scale(result.metric, effect.before);
    json_.field("moved", effect.moved).field("dropped", effect.dropped).field("isEstimated", effect.is_estimated);
  }

  /// The page then asks what --focus keeps with this pattern.
  void search() {
    const std::vector<std::string_view> names = session_.functions.names();
    const std::string pattern = search_pattern(question_.text, names);
    const Regex regex(pattern);
    json_.field("pattern", pattern).key("matches").begin_array();
    for (std::size_t number = 0; number < names.size(); ++number) {
      if (regex.is_in(names[number])) json_.value(number);
    }
    json_.end_array();
  }

  void bounds() {
    const Result result = inquiry_.show(view::Top{.has_bounds = true});
    TopReport report = std::get<TopReport>(result.report);
    std::erase_if(report.rows, [](const TopRow& row) { return !row.is_self_estimated; });
    page_.table(*result.profile, report);
  }

  void advice() {
    const Result result = inquiry_.show(view::Explain{});
    const auto& explanation = std::get<Explanation>(result.report);
    FunctionNumbers number_of(session_.functions, result.profile->symbols);
    page_.scale(result.metric, result.profile->whole(result.metric));
    json_.column("function", explanation.doubts, [&](const Doubt& doubt) { return number_of(doubt.function); });
    json_.column("cost", explanation.doubts, [](const Doubt& doubt) { return doubt.cost; });
    json_.field("command", exact_recording_command(inquiry_.source_on_files(), !explanation.was_estimated));
  }

  void patterns() {
    Target target{static_cast<GroupBy>(index_of_name(question_.by, kFunctionGroupNames, "by"))};
    if (question_.function) target.function = session_.functions[*question_.function];
    target.path = question_.text;
    const Result result = after_passes();
    json_.column("patterns",
                 is_diff() ? patterns_for(target, comparison_of(result)) : patterns_for(target, *result.profile));
  }

  void texts() {
    parse_passes(question_.passes);
    json_.field("command", command_line_of(inquiry_.on_files())).field("rules", rules_text(question_.passes));
  }

 private:
  bool is_diff() const { return question_.base.has_value(); }
  static const DiffReport& report_of(const Result& result) { return std::get<DiffResult>(result.report).view.report; }
  static const Comparison& comparison_of(const Result& result) {
    return std::get<DiffResult>(result.report).compared->comparison;
  }

  Result after_passes() const { return is_diff() ? inquiry_.compare() : inquiry_.show(view::Itself{kFunctionsOnly}); }

  /// As the chosen input has it.
  std::string chosen_function() const {
    if (!question_.function) throw Error("no function is chosen");
    const FunctionView function = session_.functions[*question_.function];
    if (!is_diff()) return exact_pattern(function);
    const Result result = inquiry_.compare();
    return exact_pattern(on_new_side(function, comparison_of(result)));
  }

  SourcePlaces confined_sources() const {
    SourcePlaces places = session_.settings.sources;
    places.is_confined = true;
    return places;
  }

  void write_tracks(std::string_view key, std::span<const Timeline::Track> tracks) {
    json_.key(key).begin_array();
    for (const Timeline::Track& track : tracks) {
      json_.begin_object()
          .field("title", printable(track.group.title))
          .field("id", track.group.id)
          .field("process", track.group.process);
      json_.field("pattern", label_pattern(track.group.id, track.group.name));
      json_.field("total", track.total).field("keptTotal", track.kept_total).field("firstBin", track.first_bin);
      json_.column("bins", track.bins).column("keptBins", track.kept_bins).end_object();
    }
    json_.end_array();
  }

  Session& session_;
  const Question& question_;
  JsonWriter& json_;
  Inquiry inquiry_{session_, question_};
  PageAnswers page_{json_, session_.functions};
};

constexpr std::pair<std::string_view, void (Answer::*)()> kAnswers[] = {
    {"start", &Answer::start},       {"facts", &Answer::facts},
    {"summary", &Answer::summary},   {"table", &Answer::table},
    {"tree", &Answer::tree},         {"arcs", &Answer::arcs},
    {"changes", &Answer::changes},   {"hidden", &Answer::hidden},
    {"source", &Answer::source},     {"instructions", &Answer::instructions},
    {"timeline", &Answer::timeline}, {"effect", &Answer::effect},
    {"search", &Answer::search},     {"bounds", &Answer::bounds},
    {"advice", &Answer::advice},     {"patterns", &Answer::patterns},
    {"texts", &Answer::texts},       {"presets", &Answer::fitting_presets},
    {"history", &Answer::history}};

/// The bytes that -o would write.
Reply download(Session& session, const Question& question) {
  const Inquiry inquiry(session, question);
  const view::Write write{
      .format = std::string(format_named(question.text).name), .inverted = question.inverted, .compresses = true};
  Result result = question.base ? inquiry.compare({.write = write}) : inquiry.show(write);
  Written written = question.base ? std::get<DiffResult>(result.report).written.value_or(Written())
                                  : std::get<Written>(std::move(result.report));
  return {"application/octet-stream", std::move(written.bytes)};
}

}  // namespace

Reply answer(Session& session, const Question& question) {
  if (question.ask == "download") return download(session, question);
  for (const auto& [ask, write] : kAnswers) {
    if (ask != question.ask) continue;
    Reply reply{"application/json"};
    Output out = Output::to_string(reply.body);
    JsonWriter json(out);
    Answer fields(session, question, json.begin_object());
    (fields.*write)();
    session.functions.write(question.known_functions, json.key("functions"));
    json.end_object();
    out.commit();
    return reply;
  }
  throw Error("there is no question " + excerpt(question.ask));
}

}  // namespace profkit::viewer
