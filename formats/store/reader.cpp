#include <fmt/format.h>

#include "formats/common/provenance_text.h"
#include "formats/store/db.h"
#include "formats/store/number_list.h"
#include "formats/store/rows.h"
#include "formats/store/schema.h"
#include "formats/store/store.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/model/sampling.h"

namespace profkit::db {
namespace {

/// The file may have been edited, so every id is checked.
class Reader {
 public:
  Reader(const Connection& connection, std::int64_t id, Detail detail)
      : connection_(connection), id_(id), detail_(detail) {}

  Profile read() && {
    bool has_stacks = false;
    bool has_calls = false;
    for_each_row<ProfileRow>([&](const ProfileRow& row) {
      read_metadata(row);
      has_stacks = row.body == "stacks";
      has_calls = row.has_calls;
    });
    for_each_row<NoteRow>([&](const NoteRow& row) {
      if (!row.is_pass && read_provenance(row.text, metadata_.provenance)) return;
      (row.is_pass ? metadata_.passes : metadata_.comments).emplace_back(row.text);
    });
    read_metrics();
    read_symbols();
    if (has_stacks) {
      read_stacks();
    } else {
      read_graph(has_calls);
    }
    read_hidden_costs();
    read_ranges();
    // Version 1 did not store the periods that these readers infer.
    if (metadata_.recorded_as == "folded") infer_period_from_divisor(profile_);
    if (metadata_.recorded_as == "emacs") infer_period_from_ticks(profile_);
    return std::move(profile_);
  }

 private:
  /// A column that the database's version lacks counts as null, which is 0 or empty.
  template <typename Row, typename Visit>
  void for_each_row(Visit visit) const {
    if (Row::kTable.since > version_) return;
    Row row;
    std::vector<std::string> names;
    row.columns([&](ColumnName column, const auto& /*value*/) {
      names.emplace_back(column.since <= version_ ? column.name : "NULL");
    });
    Statement rows(connection_,
                   fmt::format("SELECT {} FROM {} WHERE {} = {} ORDER BY {}", join(names, ", "), Row::kTable.name,
                               std::is_same_v<Row, ProfileRow> ? "id" : "profile", id_, Row::kTable.key));
    while (rows.next()) {
      int index = 0;
      row.columns([&](ColumnName /*name*/, auto&& value) { take(rows, index++, value); });
      visit(row);
    }
  }

  template <typename Value>
  void take(const Statement& rows, int index, Value& value) const {
    if constexpr (std::is_same_v<Value, Text>) {
      value = rows.text(index);
    } else {
      set(value, rows.number(index));
    }
  }

  template <typename Value>
  void take(const Statement& rows, int index, std::optional<Value>& value) const {
    Value content{};
    const bool is_null = rows.is_null(index);
    if (!is_null) take(rows, index, content);
    value = is_null ? std::nullopt : std::optional(content);
  }

  template <typename Value>
  void set(Value& value, std::int64_t number) const {
    if constexpr (std::is_enum_v<Value>) require(static_cast<std::uint64_t>(number) < count_of_ids(value));
    value = static_cast<Value>(number);
  }

  template <typename... Flags>
  void set(std::tuple<Flags&...>& flags, std::int64_t number) const {
    int place = 0;
    std::apply([&](auto&... flag) { ((flag = (number >> place++ & 1) != 0), ...); }, flags);
  }

  std::size_t count_of_ids(StringId /*kind*/) const { return symbols_.strings.size(); }
  std::size_t count_of_ids(ObjectId /*kind*/) const { return symbols_.objects.size(); }
  std::size_t count_of_ids(FileId /*kind*/) const { return symbols_.files.size(); }
  std::size_t count_of_ids(MappingId /*kind*/) const { return symbols_.mappings.size(); }
  std::size_t count_of_ids(FunctionId /*kind*/) const { return symbols_.functions().size(); }
  std::size_t count_of_ids(LabelSetId /*kind*/) const { return symbols_.label_sets.size(); }
  std::size_t count_of_ids(NodeId /*kind*/) const { return profile_.graph()->nodes.size(); }
  static std::size_t count_of_ids(FunctionKind /*kind*/) { return std::size(kKindNames); }
  static std::size_t count_of_ids(TextKind /*kind*/) { return row_of(TextKind::file) + 1; }
  static std::size_t count_of_ids(GraphRowKind /*kind*/) { return row_of(GraphRowKind::jump) + 1; }

  void require(bool holds) const {
    if (!holds) connection_.fail("the database is damaged: its tables do not fit together");
  }

  template <typename Number>
  std::size_t checked(Number index, std::size_t count) const {
    require(row_of(index) < count);
    return row_of(index);
  }

  /// Rows come in the order in which they were interned, so they get their old ids.
  template <typename Id>
  void require_id(Id id, std::size_t stored) const {
    require(row_of(id) == stored);
  }

  void read_metadata(const ProfileRow& row) {
    metadata_.recorded_as = row.format;
    metadata_.command = row.command;
    metadata_.start_time = row.start_time;
    metadata_.duration = row.duration;
    metadata_.period = {row.period, std::string(row.period_name), std::string(row.period_unit)};
    metadata_.drop_frames = row.drop_frames;
    metadata_.keep_frames = row.keep_frames;
    metadata_.doc_url = row.doc_url;
    profile_.metrics.default_name = row.default_metric;
  }

  void read_metrics() {
    Metrics& metrics = profile_.metrics;
    for_each_row<MetricRow>([&](const MetricRow& row) {
      if (!row.terms) {
        require_id(metrics.intern(row.name, row.unit), row.id);
        metrics.stored.back().description = row.description;
        return;
      }
      Metric& metric = metrics.derived.emplace_back(
          Metric{std::string(row.name), std::string(row.unit), std::string(row.description)});
      parse_numbers(*row.terms, numbers_);
      require(!numbers_.empty() && numbers_.size() % 2 == 0);
      for (std::size_t at = 0; at < numbers_.size(); at += 2)
        metric.terms.push_back({checked(numbers_[at], metrics.stored.size()), numbers_[at + 1]});
    });
    require(!metrics.stored.empty());
  }

  void read_symbols() {
    for_each_row<TextRow>([&](const TextRow& row) {
      if (row.kind == TextKind::string) require_id(symbols_.strings.intern(row.text), row.id);
      if (row.kind == TextKind::object) require_id(symbols_.objects.intern(row.text), row.id);
      if (row.kind == TextKind::file) require_id(symbols_.files.intern(row.text), row.id);
    });
    for_each_row<MappingRow>([&](const MappingRow& row) {
      require_id(symbols_.mappings.intern(row.mapping), row.id);
      has_process_addresses_ |= !row.has_object_addresses;
    });
    for_each_row<FunctionRow>(
        [&](const FunctionRow& row) { require_id(symbols_.intern_function(row.function, row.details), row.id); });
    std::vector<std::vector<Label>> sets(1);
    for_each_row<LabelRow>([&](const LabelRow& row) {
      if (row.id == 0) sets.emplace_back();
      require_id(sets.size() - 1, row.label_set);
      sets.back().push_back(row.label);
    });
    for (std::size_t id = 0; id < sets.size(); ++id) require_id(symbols_.label_sets.intern(sets[id]), id);
  }

  Column<FrameId> read_frames() {
    // These readers keep positions whatever the detail, for the writers of their formats.
    const std::string& format = metadata_.recorded_as;
    const bool has_positions = detail_.positions || format == "folded" || format == "firefox";
    Column<FrameId> frames;
    for_each_row<FrameRow>([&](const FrameRow& row) {
      Frame frame = has_positions ? row.frame : Frame{.function = row.frame.function, .inlined = row.frame.inlined};
      if (has_process_addresses_)
        frame.position.address = symbols_.mappings[frame.mapping].to_object(frame.position.address);
      require_id(frames.push_back(symbols_.frames.intern(frame)), row.id);
    });
    return frames;
  }

  void read_stacks() {
    const Column<FrameId> frames = read_frames();
    StackTableBuilder table;
    Column<StackId> stacks;
    Column<FrameId> path;
    std::string previous;
    for_each_row<WholeStackRow>([&](const WholeStackRow& row) {
      // Most of a stack repeats the one before, and need not be parsed again.
      const List text = row.frames;
      const auto same = static_cast<std::size_t>(
          std::mismatch(text.begin(), text.end(), previous.begin(), previous.end()).first - text.begin());
      const std::string_view shared = text.substr(0, text.substr(0, same).rfind(',') + 1);
      path.resize(std::min(static_cast<std::size_t>(std::count(shared.begin(), shared.end(), ',')), path.size()));
      parse_numbers(text.substr(shared.size()), numbers_);
      for (const std::int64_t id : numbers_) path.push_back(frames[checked(id, frames.size())]);
      require_id(stacks.push_back(table.push_path(path)), row.id);
      previous = text;
    });

    CostTable<Sample> samples(profile_.metrics.stored.size());
    Column<std::size_t> ids;
    for_each_row<SampleRow>([&](const SampleRow& row) {
      Sample sample{stacks[checked(row.stack, stacks.size())], row.labels};
      if (detail_.times) sample.time = row.time.value_or(Sample::kNoTime);
      parse_numbers(row.costs, numbers_);
      require(numbers_.size() == samples.width());
      samples.add(sample, numbers_);
      ids.push_back(row.id);
    });
    if (detail_ != kFunctionsOnly) samples = in_order(samples, ids);
    profile_.body = Stacks{std::move(table).finish(), std::move(samples)};
  }

  CostTable<Sample> in_order(const CostTable<Sample>& samples, const Column<std::size_t>& ids) const {
    CostTable<Sample> ordered(samples.width());
    ordered.resize(samples.size());
    for (const std::size_t row : samples.ids()) {
      require(ids[row] < ordered.size() && ordered[ids[row]].stack == StackId::none);
      ordered[ids[row]] = samples[row];
      add_costs(ordered.costs(ids[row]), samples.costs(row));
    }
    return ordered;
  }

  void read_hidden_costs() {
    profile_.hidden_costs.widen(profile_.metrics.stored.size());
    for_each_row<HiddenRow>([&](const HiddenRow& row) {
      parse_numbers(row.costs, numbers_);
      require(numbers_.size() == profile_.hidden_costs.width());
      profile_.hidden_costs.add(row.hidden, numbers_);
    });
  }

  void read_ranges() {
    profile_.ranges.widen(kNumbersOfRanges * profile_.metrics.stored.size());
    for_each_row<RangesRow>([&](const RangesRow& row) {
      parse_numbers(row.ends, numbers_);
      require(numbers_.size() == profile_.ranges.width());
      profile_.ranges.add(row.function, numbers_);
    });
  }

  void read_graph(bool counts_known) {
    const std::size_t width = profile_.metrics.stored.size();
    Graph& graph = profile_.body.emplace<Graph>(width);
    graph.counts_known = counts_known;
    for_each_row<NodeRow>([&](const NodeRow& row) { require_id(graph.nodes.push_back(row.node), row.id); });
    const auto add_self = [&](SelfCost row, std::span<const Cost> costs) {
      if (!detail_.positions) row.position = {};
      const SelfCost* const last = graph.self.empty() ? nullptr : graph.self.end() - 1;
      const bool repeats = !detail_.positions && last != nullptr && last->node == row.node &&
                           last->estimated == row.estimated && last->divided == row.divided;
      add_costs(repeats ? graph.self.costs(graph.self.size() - 1) : graph.self.add(row), costs);
    };
    const auto add_arc = [&](const Arc& arc, std::span<const Cost> costs) { graph.arcs.add(arc, costs); };
    const auto add_jump = [&](const Jump& jump, std::span<const Cost> /*costs*/) { graph.jumps.push_back(jump); };
    for_each_row<GraphBatchRow>([&](const GraphBatchRow& batch) {
      if (batch.kind == GraphRowKind::self) read_batch<SelfCost>(batch.rows, width, add_self);
      if (batch.kind == GraphRowKind::arc) read_batch<Arc>(batch.rows, width, add_arc);
      if (batch.kind == GraphRowKind::jump && detail_.positions) read_batch<Jump>(batch.rows, 0, add_jump);
    });
  }

  template <typename Row, typename Add>
  void read_batch(List rows, std::size_t width, Add add) {
    parse_numbers(rows, numbers_);
    require(numbers_.size() % (place_of_field<Row>("costs") + width) == 0);
    for (const std::int64_t* next = numbers_.begin(); next != numbers_.end(); next += width) {
      Row row;
      list_fields(row, [&](ColumnName /*name*/, auto&& value) { set(value, *next++); });
      add(row, {next, width});
    }
  }

  const Connection& connection_;
  std::int64_t version_ = version_of(connection_);
  std::int64_t id_;
  Detail detail_;
  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  Metadata& metadata_ = profile_.metadata;
  bool has_process_addresses_ = false;
  Column<std::int64_t> numbers_;
};

}  // namespace

std::vector<std::string> profile_names(const Connection& connection) {
  std::vector<std::string> names;
  for (Statement rows(connection, "SELECT name FROM profile_rows ORDER BY id"); rows.next();)
    names.emplace_back(rows.text(0));
  return names;
}

std::int64_t profile_id(const Connection& connection, const std::string& name) {
  constexpr std::size_t kMostListed = 10;
  Statement found(connection, "SELECT min(id), count(*) FROM profile_rows WHERE ?1 IN (name, '')");
  found.run(name);
  if (found.number(1) == 1) return found.number(0);
  std::vector<std::string> names = profile_names(connection);
  if (names.empty()) connection.fail("it holds no profile");
  const std::string count = count_of(names.size(), "profile");
  if (names.size() > kMostListed) {
    names.erase(names.begin(), names.end() - kMostListed);
    names.front() = "...";
  }
  connection.fail(name.empty() ? fmt::format("it holds {}; pick one as FILE:NAME: {}", count, join(names, ", "))
                               : fmt::format("it has no profile '{}', only: {}", name, join(names, ", ")));
}

Profile restore(const Connection& connection, const std::string& name, Detail detail) {
  return Reader(connection, profile_id(connection, name), detail).read();
}

bool sniff(std::string_view head) { return head.starts_with(std::string_view("SQLite format 3\0", 16)); }

bool is_ours(std::string_view head) {
  constexpr std::size_t kApplicationIdOffset = 68;
  return sniff(head) && head.size() > kApplicationIdOffset && head.substr(kApplicationIdOffset).starts_with("prof");
}

Profile read(Input& input, const ReadOptions& options) {
  return restore(open_for_reading(input), options.name, options.detail);
}

}  // namespace profkit::db
