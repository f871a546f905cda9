#pragma once

// The layout of every stored row. The tables, the statements, the writer and the reader all follow from it.
//
// Ids count from 0 within a profile. A "list" is a JSON array of numbers: a row for each number would make storing and
// loading several times slower. A column that a later format version added says so, and comes last.

#include <tuple>

#include "libanalysis/model/profile.h"

namespace profkit::db {

using Text = std::string_view;
using List = std::string_view;

struct ColumnName {
  // NOLINTNEXTLINE(google-explicit-constructor): most columns have only a name
  constexpr ColumnName(const char* text, int version = 1) : name(text), since(version) {}

  std::string_view name;
  int since;
};

/// Flags that share one number, the first in its lowest bit.
template <typename... Flags>
auto bits(Flags&... flags) {
  return std::tie(flags...);
}

struct Table {
  std::string_view name;
  std::string_view key;  ///< Within a profile.
  bool has_long_rows = false;
  int since = 1;
};

struct ProfileRow {
  static constexpr Table kTable{"profile_rows", "name"};
  Text name, origin;
  std::optional<Text> imported;
  Text format, body;
  bool has_calls = false;
  Text command, default_metric;
  std::int64_t start_time = 0, duration = 0, period = 0;
  Text period_name, period_unit, drop_frames, keep_frames, doc_url;

  void columns(auto visit) {
    visit("name", name);
    visit("origin", origin);
    visit("imported", imported);
    visit("format", format);
    visit("body", body);
    visit("has_calls", has_calls);
    visit("command", command);
    visit("default_metric", default_metric);
    visit("start_time", start_time);
    visit("duration", duration);
    visit("period", period);
    visit("period_name", period_name);
    visit("period_unit", period_unit);
    visit("drop_frames", drop_frames);
    visit("keep_frames", keep_frames);
    visit(ColumnName("doc_url", 2), doc_url);
  }
};

/// A pass, or else a comment or a line of the provenance.
struct NoteRow {
  static constexpr Table kTable{"note_rows", "is_pass, id"};
  bool is_pass = false;
  std::size_t id = 0;
  Text text;

  void columns(auto visit) {
    visit("is_pass", is_pass);
    visit("id", id);
    visit("text", text);
  }
};

struct MetricRow {
  static constexpr Table kTable{"metric_rows", "id"};
  std::size_t id = 0;
  Text name, unit, description;
  Cost total = 0;
  bool is_default = false;
  std::optional<List> terms;  ///< Of a derived metric: column, factor, ...

  void columns(auto visit) {
    visit("id", id);
    visit("name", name);
    visit("unit", unit);
    visit("description", description);
    visit("total", total);
    visit("is_default", is_default);
    visit("terms", terms);
  }
};

enum class TextKind { string, object, file };

struct TextRow {
  static constexpr Table kTable{"text_rows", "kind, id", true};
  TextKind kind{};
  std::size_t id = 0;
  Text text;

  void columns(auto visit) {
    visit("kind", kind);
    visit("id", id);
    visit("text", text);
  }
};

struct MappingRow {
  static constexpr Table kTable{"mapping_rows", "id"};
  std::size_t id = 0;
  Mapping mapping;
  bool has_object_addresses = true;  ///< Version 1 gave its frames their addresses in the process.

  void columns(auto visit) {
    visit("id", id);
    visit("object", mapping.object);
    visit("build_id", mapping.build_id);
    visit("start", mapping.start);
    visit("end", mapping.limit);
    visit("file_offset", mapping.file_offset);
    visit("has_functions", mapping.has_functions);
    visit("has_files", mapping.has_files);
    visit("has_lines", mapping.has_lines);
    visit("has_inlined_frames", mapping.has_inlined_frames);
    visit(ColumnName("has_object_addresses", 2), has_object_addresses);
    visit(ColumnName("debug_id", 2), mapping.debug_id);
    visit(ColumnName("debug_name", 2), mapping.debug_name);
    visit(ColumnName("debug_path", 2), mapping.debug_path);
  }
};

struct FunctionRow {
  static constexpr Table kTable{"function_rows", "id"};
  std::size_t id = 0;
  Function function;
  FunctionDetails details;

  void columns(auto visit) {
    visit("id", id);
    visit("object", function.object);
    visit("file", function.file);
    visit("name", function.name);
    visit("linkage_name", details.linkage_name);
    visit("first_line", details.first_line);
    visit("kind", details.kind);
    visit("nameless", details.nameless);
    visit(ColumnName("recorded_name", 3), details.recorded_name);
  }
};

struct LabelRow {
  static constexpr Table kTable{"label_rows", "label_set, id"};
  std::size_t label_set = 0;
  std::size_t id = 0;
  Label label;

  void columns(auto visit) {
    visit("label_set", label_set);
    visit("id", id);
    visit("key", label.key);
    visit("text", label.text);
    visit("unit", label.unit);
    visit("number", label.number);
  }
};

void position_columns(Position& position, auto visit) {
  visit("file", position.file);
  visit("line", position.line);
  visit("address", position.address);
}

struct FrameRow {
  static constexpr Table kTable{"frame_rows", "id"};
  std::size_t id = 0;
  Frame frame;

  void columns(auto visit) {
    visit("id", id);
    visit("function", frame.function);
    visit("mapping", frame.mapping);
    position_columns(frame.position, visit);
    visit("inlined", frame.inlined);
    visit(ColumnName("is_folded", 2), frame.is_folded);
    visit(ColumnName("source_column", 2), frame.column);
  }
};

struct WholeStackRow {
  static constexpr Table kTable{"stack_rows", "id"};
  std::size_t id = 0;
  List frames;  ///< Outermost first.

  void columns(auto visit) {
    visit("id", id);
    visit("frames", frames);
  }
};

struct SampleRow {
  static constexpr Table kTable{"sample_rows", "stack, id"};
  std::size_t stack = 0;
  std::size_t id = 0;
  LabelSetId labels{};
  std::optional<std::int64_t> time;
  List costs;

  void columns(auto visit) {
    visit("stack", stack);
    visit("id", id);
    visit("label_set", labels);
    visit("time", time);
    visit("costs", costs);
  }
};

struct NodeRow {
  static constexpr Table kTable{"node_rows", "id"};
  std::size_t id = 0;
  Node node;

  auto marks() {
    return bits(node.is_estimated, node.may_call_more, node.may_have_more_callers, node.may_be_root,
                node.has_guessed_lines);
  }

  void columns(auto visit) {
    visit("id", id);
    visit("function", node.function);
    visit("level", node.level);
    visit("context", node.context);
    visit("label_set", node.labels);
    visit("estimated", marks());
    visit(ColumnName("inline_site", 3), node.inline_site);
  }
};

struct HiddenRow {
  static constexpr Table kTable{.name = "hidden_rows", .key = "id", .since = 3};
  std::size_t id = 0;
  HiddenCost hidden;
  List costs;

  void columns(auto visit) {
    visit("id", id);
    visit("function", hidden.function);
    visit("callee", hidden.callee);
    position_columns(hidden.site, visit);
    visit("estimated", hidden.estimated);
    visit("is_inlined", hidden.is_inlined);
    visit("costs", costs);
  }
};

struct RangesRow {
  static constexpr Table kTable{.name = "range_rows", .key = "function", .since = 3};
  FunctionId function{};
  List ends;

  void columns(auto visit) {
    visit("function", function);
    visit("ends", ends);
  }
};

enum class GraphRowKind { self, arc, jump };

struct GraphBatchRow {
  static constexpr Table kTable{"graph_rows", "kind, id", true};
  GraphRowKind kind{};
  std::size_t id = 0;
  List rows;  ///< A list for each row: its list_fields(), then its costs if it has any.

  void columns(auto visit) {
    visit("kind", kind);
    visit("id", id);
    visit("rows", rows);
  }
};

void list_fields(SelfCost& row, auto visit) {
  visit("node", row.node);
  visit("marks", bits(row.estimated, row.divided));
  position_columns(row.position, visit);
}

void list_fields(Arc& arc, auto visit) {
  visit("caller", arc.caller);
  visit("callee", arc.callee);
  visit("marks", bits(arc.estimated, arc.divided, arc.may_be_more));
  position_columns(arc.site, visit);
  visit("calls", arc.calls);
  visit("entry_line", arc.entry_line);
  visit("entry_address", arc.entry_address);
}

void list_fields(Jump& jump, auto visit) {
  visit("from", jump.from);
  visit("to", jump.to);
  visit("conditional", jump.conditional);
  visit("executed", jump.executed);
  visit("taken", jump.taken);
  position_columns(jump.source, visit);
  position_columns(jump.target, visit);
}

/// Where the first field of this name stands in a row's list. For any other name it is where the costs begin.
template <typename Row>
std::size_t place_of_field(std::string_view name) {
  std::size_t place = 0;
  bool is_found = false;
  Row row{};
  list_fields(row, [&](ColumnName field, const auto& /*value*/) {
    is_found |= field.name == name;
    if (!is_found) ++place;
  });
  return place;
}

// The last two are derived, and only the views read them. Their lists have a number for each metric.

struct FunctionTotalsRow {
  static constexpr Table kTable{"function_totals", "function"};
  std::size_t function = 0;
  std::optional<std::int64_t> calls;
  List self, inclusive;
  bool is_self_estimated = false;
  List is_inclusive_estimated;

  void columns(auto visit) {
    visit("function", function);
    visit("calls", calls);
    visit("self", self);
    visit("inclusive", inclusive);
    visit("self_estimated", is_self_estimated);
    visit("inclusive_estimated", is_inclusive_estimated);
  }
};

struct CallTotalsRow {
  static constexpr Table kTable{"call_totals", "caller, callee"};
  std::size_t caller = 0, callee = 0;
  std::optional<std::int64_t> calls;
  bool is_estimated = false;
  List costs;
  std::optional<List> inclusive;               ///< Null where it equals the costs, as it mostly does.
  std::optional<List> is_inclusive_estimated;  ///< Null where it equals `is_estimated`.

  void columns(auto visit) {
    visit("caller", caller);
    visit("callee", callee);
    visit("calls", calls);
    visit("estimated", is_estimated);
    visit("costs", costs);
    visit(ColumnName("inclusive", 2), inclusive);
    visit(ColumnName("inclusive_estimated", 2), is_inclusive_estimated);
  }
};

/// Calls `visit` with an empty row of each table whose rows belong to a profile.
void for_each_part_table(auto visit) {
  const std::tuple<NoteRow, MetricRow, TextRow, MappingRow, FunctionRow, LabelRow, FrameRow, WholeStackRow, SampleRow,
                   NodeRow, GraphBatchRow, HiddenRow, RangesRow, FunctionTotalsRow, CallTotalsRow>
      rows;
  std::apply([&](auto... row) { (visit(row), ...); }, rows);
}

template <typename Value>
std::int64_t as_number(const Value& value) {
  return static_cast<std::int64_t>(value);
}

template <typename... Flags>
std::int64_t as_number(const std::tuple<Flags&...>& flags) {
  std::int64_t number = 0;
  int place = 0;
  std::apply([&](const auto&... flag) { ((number |= std::int64_t{flag} << place++), ...); }, flags);
  return number;
}

}  // namespace profkit::db
