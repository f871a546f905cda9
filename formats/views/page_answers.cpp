#include "formats/views/page_answers.h"

#include <fmt/format.h>
#include <cmath>

#include "formats/views/trend_page.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/passes/patterns.h"
#include "libanalysis/reports/diff_text.h"
#include "libanalysis/reports/trend_text.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

/// Two flags as bits: that of the self cost, and that of the inclusive cost.
int both_flags(bool of_self, bool of_inclusive) { return (of_self ? 1 : 0) + (of_inclusive ? 2 : 0); }

std::optional<std::int64_t> rounded(std::optional<double> number) {
  return number ? std::optional<std::int64_t>(std::llround(*number)) : std::nullopt;
}

/// The self and inclusive figures of some rows, for each column.
template <typename Rows, typename FiguresOf>
void write_columns(const PageAnswers& out, const Profile& profile, std::span<const MetricColumn> columns,
                   const Rows& rows, FiguresOf figures_of) {
  out.json.key("columns").begin_array();
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const MetricColumn& column = columns[index];
    out.json.begin_object().field("title", printable(column.title)).field("isRatio", column.divisor.has_value());
    out.scale(column.metric, profile.whole(column.metric));
    for (const auto& [key, figure] :
         {std::pair("self", &ColumnFigures::self), std::pair("inclusive", &ColumnFigures::inclusive)}) {
      out.json.key(key).begin_array();
      for (const auto& row : rows) {
        const ColumnValue value = figures_of(row, index).*figure;
        value.divisor ? out.json.value(value.number()) : out.json.value(value.cost);
      }
      out.json.end_array();
    }
    out.json.column("estimated", rows, [&](const auto& row) {
      const ColumnFigures figures = figures_of(row, index);
      return both_flags(figures.self.is_marked(), figures.inclusive.is_marked());
    });
    out.json.end_object();
  }
  out.json.end_array();
}

/// What `diff` prints, as a list of blocks.
class BlockPage : public Page {
 public:
  explicit BlockPage(const PageAnswers& out) : json_(out.json), functions_(out.functions) {}

  void heading(std::string_view text) override { begin("heading", text, Colour::none).end_object(); }
  void sentence(std::string_view text, Colour colour) override { begin("sentence", text, colour).end_object(); }

  void table(const std::vector<Column>& columns, const std::vector<Row>& rows) override {
    const std::vector<std::size_t> used = used_columns(columns.size(), rows);
    begin("table", "", Colour::none);
    json_.column("titles", used, [&](std::size_t column) { return std::string_view(columns[column].title); });
    json_.column("isFigure", used, [&](std::size_t column) { return columns[column].align == Align::right; });
    json_.key("rows").begin_array();
    for (const Row& row : rows) {
      begin("row", "", row.colour).field("function", number_of(row.function)).field("former", printable(row.former));
      json_.column("cells", used, [&](std::size_t column) { return printable(row.cells[column]); }).end_object();
    }
    json_.end_array().end_object();
  }

  void path(std::string_view text, const std::vector<Step>& steps, const std::vector<Quote>& quotes,
            Colour colour) override {
    begin("path", text, colour).column("cells", steps, [](const Step& step) { return printable(step.text); });
    json_.column("functions", steps, [&](const Step& step) { return number_of(step.function); });
    json_.column("formers", steps, [](const Step& step) { return printable(step.former); }).key("quotes").begin_array();
    for (const auto& [figure, place, line] : quotes)
      json_.begin_array().value(figure).value(printable(place)).value(printable(line)).end_array();
    json_.end_array().end_object();
  }

 private:
  JsonWriter& begin(std::string_view kind, std::string_view text, Colour colour) {
    return json_.begin_object()
        .field("kind", kind)
        .field("text", printable(text))
        .field("colour", kColourClasses[row_of(colour)]);
  }

  std::optional<std::size_t> number_of(const std::optional<FunctionView>& function) {
    return function ? std::optional(functions_.number_of(*function)) : std::nullopt;
  }

  JsonWriter& json_;
  FunctionList& functions_;
};

/// A line of source, with or without cost.
struct ShownLine {
  FileId file;
  std::uint32_t number;
  const LineCost* cost = nullptr;
};

/// Code that was inlined from another file gets little context, and the function's own file gets more.
std::vector<ShownLine> shown_lines(const Annotation& annotation, FunctionId function, FileId own_file) {
  constexpr std::size_t kForeignContext = 2;
  std::vector<ShownLine> shown;
  const auto add_plain = [&](FileId file, std::size_t first, std::size_t end) {
    if (!shown.empty() && shown.back().file == file) first = std::max<std::size_t>(first, shown.back().number + 1);
    end = std::min(end, annotation.sources.at(file).lines.size());
    for (std::size_t number = std::max<std::size_t>(first, 1); number < end; ++number)
      shown.push_back({file, static_cast<std::uint32_t>(number)});
  };
  for (const LineCost& line : annotation.lines) {
    if (line.function != function) continue;
    const std::size_t context = line.line == 0 ? 0 : (line.file == own_file ? kPageContext : kForeignContext);
    while (!shown.empty() && shown.back().file == line.file && shown.back().number >= line.line) shown.pop_back();
    add_plain(line.file, line.line - std::min<std::size_t>(line.line, context), line.line);
    shown.push_back({line.file, line.line, &line});
    add_plain(line.file, line.line, line.line + context + 1);
  }
  return shown;
}

}  // namespace

void PageAnswers::scale(const Metric& metric, Cost whole) const {
  constexpr std::string_view kDimensions[] = {"time", "size", "count"};
  const Unit* const unit = find_unit(metric.unit);
  json.key("scale").begin_object().field("name", printable(metric.name)).field("whole", whole);
  json.field("dimension", kDimensions[row_of(unit != nullptr ? unit->dimension : Dimension::count)]);
  json.field("factor", unit != nullptr ? unit->size : 1).end_object();
}

void PageAnswers::summary(const Profile& profile, const Metric& metric) const {
  const Provenance& provenance = profile.metadata.provenance;
  scale(metric, profile.whole(metric));
  json.field("total", profile.total(metric)).field("isTotalEstimated", provenance.has_estimated_total);
  json.field("estimated", printable(describe_estimated_share(profile, metric)));
  json.column("caveats", list_caveats(provenance, &Caveat::sentence));
}

void PageAnswers::summary(const DiffReport& report) const {
  const auto& [metric, new_metric, unit, change] = report.totals.front();
  const auto is_estimated = [](const DiffRow& row) { return row.is_self_estimated; };
  scale({metric, unit}, std::llround(change.base));
  json.field("total", rounded(change.next)).field("base", rounded(change.base));
  json.field("margin", rounded(change.margin)).field("isReal", change.is_real);
  json.field("isTotalEstimated", report.provenance.has_estimated_total);
  json.field(
      "estimated",
      std::string_view(std::any_of(report.rows.begin(), report.rows.end(), is_estimated) ? "some self costs" : ""));
  json.column("caveats", list_caveats(report.provenance, &Caveat::sentence));
}

void PageAnswers::table(const Profile& profile, const TopReport& report) const {
  const std::vector<TopRow>& rows = report.rows;
  json.field("by", kGroupNames[row_of(report.by)]).field("rowCount", report.row_count);
  if (report.by == GroupBy::function || report.by == GroupBy::line) {
    FunctionNumbers number_of(functions, profile.symbols);
    json.column("function", rows, [&](const TopRow& row) { return number_of(row.function); });
  } else {
    json.column("name", rows, [](const TopRow& row) { return printable(row.name); });
  }
  if (report.by == GroupBy::line) {
    json.column("file", rows, [](const TopRow& row) { return printable(row.file); });
    json.column("line", rows, [](const TopRow& row) { return row.line; });
  }
  if (report.by > GroupBy::line)
    json.column("pattern", rows, [](const TopRow& row) { return label_pattern(row.id, row.name); });
  if (profile.has_call_counts() && groups_functions(report.by))
    json.column("calls", rows, [](const TopRow& row) { return row.calls; })
        .field("areCallsEstimated", report.are_calls_estimated);
  if (report.has_bounds) {
    json.column("low", rows, [](const TopRow& row) { return row.self_bounds.value_or(Range()).low; });
    json.column("high", rows, [](const TopRow& row) { return row.self_bounds.value_or(Range()).high; });
  }
  write_columns(*this, profile, report.columns, rows, [](const TopRow& row, std::size_t column) {
    if (!row.columns.empty()) return row.columns[column];
    return figures_of(row);
  });
}

void PageAnswers::table(const DiffReport& report, GroupBy by) const {
  const std::vector<DiffRow>& rows = report.rows;
  const DiffReport::Total& total = report.totals.front();
  json.field("by", kGroupNames[row_of(by)]).field("rowCount", rows.size());
  if (by == GroupBy::function) {
    json.column("function", rows, [&](const DiffRow& row) {
      return functions.number_of({row.name, row.object, row.file});
    });
  } else {
    json.column("name", rows, [](const DiffRow& row) { return printable(row.name); });
  }
  json.column("why", rows, [](const DiffRow& row) { return why_changed(row, row.self); });
  json.column("isReal", rows, [](const DiffRow& row) { return both_flags(row.self.is_real, row.inclusive.is_real); });
  json.column("margin", rows, [](const DiffRow& row) { return rounded(row.self.margin); });
  json.column("baseSelf", rows, [](const DiffRow& row) { return rounded(row.self.base); });
  json.column("baseInclusive", rows, [](const DiffRow& row) { return rounded(row.inclusive.base); });
  json.key("columns").begin_array().begin_object().field("title", printable(total.metric)).field("isRatio", false);
  scale({total.metric, total.unit}, std::llround(total.change.base));
  json.column("self", rows, [](const DiffRow& row) { return rounded(row.self.next); });
  json.column("inclusive", rows, [](const DiffRow& row) { return rounded(row.inclusive.next); });
  json.column("estimated", rows,
              [](const DiffRow& row) { return both_flags(row.is_self_estimated, row.is_inclusive_estimated); });
  json.end_object().end_array();
}

void PageAnswers::tree(const Profile& profile, const CallTree& tree, const Metric& metric, bool is_diff) const {
  FunctionNumbers number_of(functions, profile.symbols);
  // The whole is the first node.
  std::vector<TreeNode> nodes{{.total = tree.total, .weight = tree.weight}};
  nodes.insert(nodes.end(), tree.nodes.begin(), tree.nodes.end());
  const auto is_whole = [&](const TreeNode& node) { return &node == nodes.data(); };
  scale(metric, is_diff ? tree.total.base : profile.whole(metric));
  json.field("isEstimated", tree.is_estimated).field("isSelfEstimated", tree.is_self_estimated);
  json.field("isTotalEstimated", profile.metadata.provenance.has_estimated_total);
  json.column("function", nodes, [&](const TreeNode& node) {
    return is_whole(node) ? std::nullopt : std::optional(number_of(node.function));
  });
  json.column("depth", nodes, [&](const TreeNode& node) { return is_whole(node) ? 0 : node.depth + 1; });
  json.column("total", nodes, [](const TreeNode& node) { return node.total.now; });
  json.column("self", nodes, [](const TreeNode& node) { return node.self.now; });
  if (is_diff) {
    json.column("base", nodes, [](const TreeNode& node) { return node.total.base; });
    json.column("baseSelf", nodes, [](const TreeNode& node) { return node.self.base; });
  }
  const auto is_plain = [](const TreeNode& node) { return node.weight == static_cast<double>(node.total.now); };
  if (!std::all_of(nodes.begin(), nodes.end(), is_plain))
    json.column("weight", nodes, [](const TreeNode& node) { return std::round(node.weight); });
}

void PageAnswers::arcs(const Profile& profile, const FunctionGraph& graph) const {
  FunctionNumbers number_of(functions, profile.symbols);
  const std::vector<GroupArc>& pairs = graph.arcs.front();
  json.column("caller", pairs, [&](const GroupArc& arc) { return number_of(static_cast<FunctionId>(arc.caller)); });
  json.column("callee", pairs, [&](const GroupArc& arc) { return number_of(static_cast<FunctionId>(arc.callee)); });
  if (profile.has_call_counts()) {
    json.column("calls", pairs,
                [](const GroupArc& arc) { return arc.has_calls ? std::optional(arc.calls) : std::nullopt; });
    json.field("areCallsEstimated", profile.metadata.provenance.has_estimated_calls);
  }
  json.key("metrics").begin_array();
  for (std::size_t index = 0; index < graph.metrics.size(); ++index) {
    json.begin_object().field("name", printable(graph.metrics[index].name));
    json.column("cost", graph.arcs[index], [](const GroupArc& arc) { return arc.inclusive; });
    json.column("estimated", graph.arcs[index], [](const GroupArc& arc) { return arc.is_inclusive_estimated ? 1 : 0; });
    json.end_object();
  }
  json.end_array();
}

void PageAnswers::changes(const DiffView& view) const {
  constexpr std::size_t kRowsShown = 50;  // the table has them all
  DiffView shortened = view;
  shortened.limit = kRowsShown;
  BlockPage page(*this);
  json.key("blocks").begin_array();
  print_diff(shortened, page);
  json.end_array();
}

void PageAnswers::trend(const Trend& history) const {
  BlockPage page(*this);
  json.field("chart", trend_chart(history))
      .field("summary", printable(trend_summary(history)))
      .key("events")
      .begin_array();
  for (const Trend::Event& event : history.events) {
    json.begin_object().field("base", event.shift.from).field("input", event.shift.to).key("blocks").begin_array();
    print_event(history, event, page);
    json.end_array().end_object();
  }
  json.end_array();
}

void PageAnswers::line_changes(const LineChanges& changes) const {
  json.key("changes").begin_array();
  for (const ChangedLine& line : changes.functions.front().lines) {
    json.begin_object().field("file", printable(line.shown().file)).field("number", line.shown().number);
    json.field("isGone", !line.next).field("isEstimated", line.is_estimated);
    json.field("self", rounded(line.self.delta())).field("inclusive", rounded(line.inclusive.delta())).end_object();
  }
  json.end_array();
}

void PageAnswers::source(const Profile& profile, const Annotation& annotation, FunctionId function) const {
  const Symbols& symbols = profile.symbols;
  const std::vector<ShownLine> lines = shown_lines(annotation, function, symbols.functions()[function].file);
  json.key("lines").begin_array();
  for (const auto& [file, number, cost] : lines) {
    const SourceFile& source = annotation.sources.at(file);
    json.begin_object().field("file", printable(symbols.files[file])).field("number", number);
    if (number > 0 && number < source.lines.size()) json.field("text", printable(source.lines[number]));
    if (cost != nullptr)
      json.column("hidden", cost->hidden,
                  [&](const HiddenCallee& callee) { return functions.number_of(symbols.view(callee.function)); });
    json.end_object();
  }
  json.end_array();
  write_columns(*this, profile, annotation.columns, lines, [](const ShownLine& line, std::size_t column) {
    const LineCost* const cost = line.cost;
    if (cost == nullptr) return ColumnFigures();
    if (!cost->columns.empty()) return cost->columns[column];
    return ColumnFigures{{cost->self, {}, cost->is_estimated}, {cost->inclusive, {}, cost->is_estimated}};
  });
}

void PageAnswers::instructions(const Profile& profile, const Disassembly& disassembly) const {
  json.key("instructions").begin_array();
  for (const InstructionRow& row : disassembly.instructions) {
    json.begin_object().field("address", fmt::format("{:x}", row.address)).field("text", printable(row.text));
    json.field("file", printable(row.file)).field("number", row.line).field("followsGap", row.follows_gap);
    json.field("inlined", printable(bare_name(row.inlined)));
    if (row.jump && row.jump->conditional)
      json.field("taken", row.jump->taken)
          .field("executed", row.jump->executed)
          .field("isJumpEstimated", row.jump->is_estimated);
    json.end_object();
  }
  json.end_array();
  write_columns(*this, profile, disassembly.columns, disassembly.instructions,
                [](const InstructionRow& row, std::size_t column) { return row.columns[column]; });
}

}  // namespace profkit
