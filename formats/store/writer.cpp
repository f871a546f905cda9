
#include "formats/common/provenance_text.h"
#include "formats/store/database.h"
#include "formats/store/db.h"
#include "formats/store/number_list.h"
#include "formats/store/row_writer.h"
#include "formats/store/schema.h"
#include "formats/store/store.h"
#include "libanalysis/measure/group_arcs.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit::db {
namespace {

std::int64_t add_profile_row(const Connection& connection, const Profile& profile, const Entry& entry) {
  const Metadata& metadata = profile.metadata;
  const std::string origin = join(entry.origin, " ");
  Statement now(connection, "SELECT datetime('now')");
  now.next();
  RowWriter<ProfileRow>(connection, std::nullopt)({
      .name = entry.name,
      .origin = origin,
      .imported = entry.is_import ? std::optional(now.text(0)) : std::nullopt,
      .format = metadata.recorded_as,
      .body = profile.body_name(),
      .has_calls = profile.has_call_counts(),
      .command = metadata.command,
      .default_metric = profile.metrics.default_name,
      .start_time = metadata.start_time,
      .duration = metadata.duration,
      .period = metadata.period.amount,
      .period_name = metadata.period.name,
      .period_unit = metadata.period.unit,
      .drop_frames = metadata.drop_frames,
      .keep_frames = metadata.keep_frames,
      .doc_url = metadata.doc_url,
  });
  return sqlite3_last_insert_rowid(connection.get());
}

class Writer {
 public:
  Writer(const Connection& connection, std::int64_t id, const Profile& profile, const TableFilter& is_wanted)
      : connection_(connection), id_(id), profile_(profile), symbols_(profile.symbols), is_wanted_(is_wanted) {}

  void write() {
    write_notes();
    write_metrics();
    write_symbols();
    std::visit([&](const auto& body) { write_body(body); }, profile_.body);
    write_hidden_costs();
    write_ranges();
    write_function_totals();
    write_call_totals();
  }

  void write_call_totals() {
    fill_table<CallTotalsRow>([&](auto& add) {
      std::vector<std::vector<GroupArc>> arcs(metrics_.size());
      const GroupCosts none;  // stacks need none
      if (profile_.graph() != nullptr) measure_functions();
      for_each_index(metrics_.size(), [&](std::size_t id) {
        arcs[id] = group_arcs(profile_, metrics_[id], functions_, costs_.empty() ? none : costs_[id]);
      });
      const Buckets by_caller(functions_.count, arcs.front().size(),
                              [&](std::size_t row) { return arcs.front()[row].caller; });
      for (const FunctionId caller : symbols_.functions().ids()) {
        for (const std::uint32_t row : by_caller[caller]) add(call_totals(arcs, row));
      }
    });
  }

 private:
  template <typename Row, typename Fill>
  void fill_table(Fill fill) {
    if (is_wanted_ && !is_wanted_(Row::kTable.name)) return;
    RowWriter<Row> add(connection_, id_);
    fill(add);
  }

  void write_notes() {
    fill_table<NoteRow>([&](auto& add) {
      const std::vector<std::string> comments = comments_with_provenance(profile_.metadata);
      const std::vector<std::string>& passes = profile_.metadata.passes;
      for (std::size_t id = 0; id < comments.size(); ++id) add({false, id, comments[id]});
      for (std::size_t id = 0; id < passes.size(); ++id) add({true, id, passes[id]});
    });
  }

  void write_metrics() {
    fill_table<MetricRow>([&](auto& add) {
      const std::vector<Cost> totals = profile_.totals();
      for (std::size_t id = 0; id < metrics_.size(); ++id) {
        const Metric& metric = metrics_[id];
        list_.clear().open();
        for (const Metric::Term& term : metric.terms) list_.add(term.column, term.factor);
        add({.id = id,
             .name = metric.name,
             .unit = metric.unit,
             .description = metric.description,
             .total = metric.of(totals),
             .is_default = id == profile_.metrics.default_column(),
             .terms = id < totals.size() ? std::nullopt : std::optional(list_.close().text())});
      }
    });
  }

  void write_symbols() {
    fill_table<TextRow>([&](auto& add) {
      for (const StringId id : symbols_.strings.ids()) add({TextKind::string, row_of(id), symbols_.strings[id]});
      for (const ObjectId id : symbols_.objects.ids()) add({TextKind::object, row_of(id), symbols_.objects[id]});
      for (const FileId id : symbols_.files.ids()) add({TextKind::file, row_of(id), symbols_.files[id]});
    });
    fill_table<MappingRow>([&](auto& add) {
      for (const MappingId id : symbols_.mappings.ids()) add({row_of(id), symbols_.mappings[id]});
    });
    fill_table<FunctionRow>([&](auto& add) {
      for (const FunctionId id : symbols_.functions().ids())
        add({row_of(id), symbols_.functions()[id], symbols_.details(id)});
    });
    fill_table<LabelRow>([&](auto& add) {
      for (const LabelSetId set : symbols_.label_sets.ids()) {
        std::size_t id = 0;
        for (const Label& label : symbols_.label_sets[set]) add({row_of(set), id++, label});
      }
    });
    fill_table<FrameRow>([&](auto& add) {
      for (const FrameId id : symbols_.frames.ids()) add({row_of(id), symbols_.frames[id]});
    });
  }

  /// Stacks are numbered depth first, so that each shares most with the one before.
  void write_body(const Stacks& stacks) {
    const Buckets samples_at(stacks.table.size(), stacks.samples.size(),
                             [&](std::size_t row) { return stacks.samples[row].stack; });
    Column<StackId> sampled;
    const auto note_if_sampled = [&](StackId stack) {
      if (!samples_at[stack].empty()) sampled.push_back(stack);
    };
    walk_stacks(stacks.table, note_if_sampled, [](StackId /*stack*/) {});
    fill_table<WholeStackRow>([&](auto& add) {
      for (const std::size_t id : sampled.ids()) add({id, list_.of(frames_of(stacks.table, sampled[id]))});
    });
    fill_table<SampleRow>([&](auto& add) {
      for (const std::size_t id : sampled.ids()) {
        for (const std::uint32_t row : samples_at[sampled[id]]) {
          const Sample& sample = stacks.samples[row];
          add({.stack = id,
               .id = row,
               .labels = sample.labels,
               .time = sample.time == Sample::kNoTime ? std::nullopt : std::optional(sample.time),
               .costs = list_.of(stacks.samples.costs(row))});
        }
      }
    });
  }

  void write_body(const Graph& graph) {
    fill_table<NodeRow>([&](auto& add) {
      for (const NodeId id : graph.nodes.ids()) add({row_of(id), graph.nodes[id]});
    });
    fill_table<GraphBatchRow>([&](auto& add) {
      write_batches(GraphRowKind::self, graph.self, add);
      write_batches(GraphRowKind::arc, graph.arcs, add);
      write_batches(GraphRowKind::jump, graph.jumps, add);
    });
  }

  template <typename Rows>
  void write_batches(GraphRowKind kind, const Rows& rows, RowWriter<GraphBatchRow>& add) {
    constexpr std::size_t kBatchSize = 1000;
    for (std::size_t first = 0; first < rows.size(); first += kBatchSize) {
      list_.clear().open();
      for (std::size_t index = first; index < std::min(first + kBatchSize, rows.size()); ++index) {
        auto row = rows[index];
        list_.open();
        list_fields(row, [&](ColumnName /*name*/, const auto& value) { list_.add(as_number(value)); });
        if constexpr (!std::is_same_v<Rows, Column<Jump>>) list_.add_all(rows.costs(index));
        list_.close();
      }
      add({kind, first / kBatchSize, list_.close().text()});
    }
  }

  void write_hidden_costs() {
    fill_table<HiddenRow>([&](auto& add) {
      const CostTable<HiddenCost>& rows = profile_.hidden_costs;
      for (const std::size_t id : rows.ids()) add({id, rows[id], list_.of(rows.costs(id))});
    });
  }

  void write_ranges() {
    fill_table<RangesRow>([&](auto& add) {
      const CostTable<FunctionId>& rows = profile_.ranges;
      for (const std::size_t row : rows.ids()) add({rows[row], list_.of(rows.costs(row))});
    });
  }

  void measure_functions() {
    if (!costs_.empty()) return;
    costs_.resize(metrics_.size());
    for_each_index(metrics_.size(),
                   [&](std::size_t id) { costs_[id] = group_costs(profile_, metrics_[id], functions_); });
  }

  template <typename Row>
  static std::optional<std::int64_t> calls_of(const Row& row) {
    return row.has_calls ? std::optional(row.calls) : std::nullopt;
  }

  /// One field of one row, in each metric.
  template <typename Tables, typename Id, typename Field>
  static List across_metrics(NumberList& list, const Tables& tables, Id row, Field field) {
    list.clear().open();
    for (const auto& table : tables) list.add(table[row].*field);
    return list.close().text();
  }

  void write_function_totals() {
    fill_table<FunctionTotalsRow>([&](auto& add) {
      measure_functions();
      for (const Groups::Id id : costs_.front().ids()) {
        const GroupCost& first = costs_.front()[id];
        if (!first.is_present) continue;
        add({.function = row_of(id),
             .calls = calls_of(first),
             .self = across_metrics(list_, costs_, id, &GroupCost::self),
             .inclusive = across_metrics(inclusive_, costs_, id, &GroupCost::inclusive),
             .is_self_estimated = first.is_self_estimated,
             .is_inclusive_estimated = across_metrics(marks_, costs_, id, &GroupCost::is_inclusive_estimated)});
      }
    });
  }

  CallTotalsRow call_totals(const std::vector<std::vector<GroupArc>>& arcs, std::size_t row) {
    const GroupArc& first = arcs.front()[row];
    CallTotalsRow totals{.caller = row_of(first.caller),
                         .callee = row_of(first.callee),
                         .calls = calls_of(first),
                         .is_estimated = first.is_estimated,
                         .costs = across_metrics(list_, arcs, row, &GroupArc::cost)};
    const auto differs = [&](const std::vector<GroupArc>& metric) {
      return metric[row].inclusive != metric[row].cost || metric[row].is_inclusive_estimated != first.is_estimated;
    };
    if (std::none_of(arcs.begin(), arcs.end(), differs)) return totals;
    totals.inclusive = across_metrics(inclusive_, arcs, row, &GroupArc::inclusive);
    totals.is_inclusive_estimated = across_metrics(marks_, arcs, row, &GroupArc::is_inclusive_estimated);
    return totals;
  }

  const Connection& connection_;
  std::int64_t id_;
  const Profile& profile_;
  const Symbols& symbols_;
  const TableFilter& is_wanted_;
  std::vector<Metric> metrics_ = profile_.metrics.all();
  Groups functions_ = make_groups(symbols_);
  std::vector<GroupCosts> costs_;  // for each metric
  NumberList list_, inclusive_, marks_;
};

}  // namespace

void store(const Connection& connection, const Profile& profile, const Entry& entry, const TableFilter& is_wanted) {
  Writer(connection, add_profile_row(connection, profile, entry), profile, is_wanted).write();
}

void upgrade(const Connection& connection, const TableFilter& is_wanted) {
  const std::int64_t version = version_of(connection);
  if (version == kFormatVersion) return;
  upgrade_schema(connection);
  if (version > 1) return;  // it has the calls' inclusive costs
  if (is_wanted && !is_wanted(CallTotalsRow::kTable.name)) return;
  connection.execute("SAVEPOINT upgrade; DELETE FROM call_totals");
  for (const std::string& name : profile_names(connection)) {
    const Profile profile = restore(connection, name, kFunctionsOnly);
    Writer(connection, profile_id(connection, name), profile, is_wanted).write_call_totals();
  }
  connection.execute("RELEASE upgrade");
}

void write(const Subject& subject, Output& output, const WriteOptions& options) {
  // Built in one block of memory, which can then go to any output.
  const Connection connection = Connection::in_memory("the new database");
  connection.check(sqlite3_deserialize(connection.get(), "main", nullptr, 0, 0,
                                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  sqlite3_int64 size = 2'000'000'000;
  sqlite3_file_control(connection.get(), "main", SQLITE_FCNTL_SIZE_LIMIT, &size);
  connection.execute("BEGIN");
  create_schema(connection);
  store(connection, subject.profile, {default_profile_name(options.origin), options.origin});
  connection.execute("COMMIT");
  const unsigned char* const bytes = sqlite3_serialize(connection.get(), "main", &size, SQLITE_SERIALIZE_NOCOPY);
  output << std::string_view(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
}

}  // namespace profkit::db
