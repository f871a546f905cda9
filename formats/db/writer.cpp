#include <fmt/core.h>

#include "formats/db/db.h"
#include "formats/db/number_list.h"
#include "formats/db/schema.h"
#include "formats/db/store.h"
#include "libanalysis/reports/group_costs.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/parallel.h"

namespace profkit::db {
namespace {

class Writer {
 public:
  Writer(const Connection& connection, const Profile& profile, const TableFilter& is_wanted)
      : connection_(connection), profile_(profile), symbols_(profile.symbols), is_wanted_(is_wanted) {}

  void write(const Entry& entry) {
    write_profile(entry);
    write_metrics();
    write_symbols();
    std::visit([&](const auto& body) { write_body(body); }, profile_.body);
    write_function_totals();
    write_call_totals();
  }

 private:
  /// Calls `fill(add)`, where `add(values...)` inserts a row of this profile.
  template <typename Fill>
  void fill_table(std::string_view table, Fill fill) {
    if (is_wanted_ && !is_wanted_(table)) return;
    std::optional<Statement> insert;
    fill([&](const auto&... values) {
      if (!insert) {
        insert.emplace(connection_, fmt::format("INSERT INTO {} VALUES ({}, {})", table, id_,
                                                join(std::vector<std::string>(sizeof...(values), "?"), ", ")));
      }
      insert->run(values...);
    });
  }

  void write_profile(const Entry& entry) {
    const Metadata& m = profile_.metadata;
    Statement(connection_,
              "INSERT INTO profile_rows VALUES (NULL, ?, ?, iif(?, datetime('now'), NULL), ?, ?, ?, ?, ?, ?, ?, ?, ?, "
              "?, ?, ?, ?)")
        .run(entry.name, join(entry.origin, " "), entry.is_import, m.recorded_as, profile_.body_name(),
             profile_.has_call_counts(), m.command, profile_.metrics.default_name, m.start_time, m.duration,
             m.period.amount, m.period.name, m.period.unit, m.drop_frames, m.keep_frames, m.doc_url);
    id_ = sqlite3_last_insert_rowid(connection_.get());
    fill_table("note_rows", [&](auto add) {
      for (std::size_t id = 0; id < m.comments.size(); ++id) add(false, id, m.comments[id]);
      for (std::size_t id = 0; id < m.passes.size(); ++id) add(true, id, m.passes[id]);
    });
  }

  void write_metrics() {
    fill_table("metric_rows", [&](auto add) {
      const std::vector<Cost> totals = profile_.totals();
      for (std::size_t id = 0; id < metrics_.size(); ++id) {
        const Metric& metric = metrics_[id];
        list_.clear().open();
        for (const Metric::Term& term : metric.terms) list_.add(term.column, term.factor);
        add(id, metric.name, metric.unit, metric.description, metric.of(totals),
            id == profile_.metrics.default_column(),
            id < totals.size() ? std::nullopt : std::optional(list_.close().text()));
      }
    });
  }

  void write_symbols() {
    fill_table("text_rows", [&](auto add) {
      for (const StringId id : symbols_.strings.ids()) add(TextKind::string, id, symbols_.strings[id]);
      for (const ObjectId id : symbols_.objects.ids()) add(TextKind::object, id, symbols_.objects[id]);
      for (const FileId id : symbols_.files.ids()) add(TextKind::file, id, symbols_.files[id]);
    });
    fill_table("mapping_rows", [&](auto add) {
      for (const MappingId id : symbols_.mappings.ids()) {
        const Mapping& m = symbols_.mappings[id];
        add(id, m.object, m.build_id, m.start, m.limit, m.file_offset, m.has_functions, m.has_files, m.has_lines,
            m.has_inlined_frames, m.has_offsets, m.debug_id, m.debug_name, m.debug_path);
      }
    });
    fill_table("function_rows", [&](auto add) {
      for (const FunctionId id : symbols_.functions().ids()) {
        const Function& f = symbols_.functions()[id];
        const FunctionDetails& d = symbols_.details(id);
        add(id, f.object, f.file, f.name, d.linkage_name, d.first_line, d.kind, d.nameless);
      }
    });
    fill_table("label_rows", [&](auto add) {
      for (const LabelSetId set : symbols_.label_sets.ids()) {
        std::size_t id = 0;
        for (const Label& label : symbols_.label_sets[set])
          add(set, id++, label.key, label.text, label.unit, label.number);
      }
    });
    fill_table("frame_rows", [&](auto add) {
      for (const FrameId id : symbols_.frames.ids()) {
        const Frame& f = symbols_.frames[id];
        add(id, f.function, f.mapping, f.position.file, f.position.line, f.position.address, f.inlined, f.is_folded,
            f.column);
      }
    });
  }

  /// Stacks are numbered depth first, so that each shares most with the one before.
  void write_body(const Stacks& stacks) {
    const Buckets samples_at(stacks.table.size(), stacks.samples.size(),
                             [&](std::size_t row) { return stacks.samples[row].stack; });
    Column<StackId> sampled;
    walk_stacks(
        stacks.table,
        [&](StackId stack) {
          if (!samples_at[stack].empty()) sampled.push_back(stack);
        },
        [](StackId) {});
    fill_table("stack_rows", [&](auto add) {
      for (const std::size_t id : sampled.ids()) add(id, list_.of(frames_of(stacks.table, sampled[id])));
    });
    fill_table("sample_rows", [&](auto add) {
      for (const std::size_t id : sampled.ids()) {
        for (const std::uint32_t row : samples_at[sampled[id]]) {
          const Sample& sample = stacks.samples[row];
          add(id, row, sample.labels, sample.time == Sample::kNoTime ? std::nullopt : std::optional(sample.time),
              list_.of(stacks.samples.costs(row)));
        }
      }
    });
  }

  void write_body(const Graph& graph) {
    fill_table("node_rows", [&](auto add) {
      for (const NodeId id : graph.nodes.ids()) {
        const Node& n = graph.nodes[id];
        add(id, n.function, n.level, n.context, n.labels, n.is_estimated);
      }
    });
    fill_table("graph_rows", [&](auto add) {
      const auto add_batches = [&](GraphRowKind kind, std::size_t count, auto list_row) {
        constexpr std::size_t kBatchSize = 1000;
        for (std::size_t first = 0; first < count; first += kBatchSize) {
          list_.clear().open();
          for (std::size_t row = first; row < std::min(first + kBatchSize, count); ++row) list_row(row).close();
          add(kind, first / kBatchSize, list_.close().text());
        }
      };
      add_batches(GraphRowKind::self, graph.self.size(), [&](std::size_t row) -> NumberList& {
        const auto& [node, estimated, at] = graph.self[row];
        return list_.open().add(node, estimated, at.file, at.line, at.address).add_all(graph.self.costs(row));
      });
      add_batches(GraphRowKind::arc, graph.arcs.size(), [&](std::size_t row) -> NumberList& {
        const Arc& a = graph.arcs[row];
        return list_.open()
            .add(a.caller, a.callee, a.estimated, a.site.file, a.site.line, a.site.address, a.calls, a.entry_line,
                 a.entry_address)
            .add_all(graph.arcs.costs(row));
      });
      add_batches(GraphRowKind::jump, graph.jumps.size(), [&](std::size_t row) -> NumberList& {
        const auto& [from, to, a, b, executed, taken, conditional] = graph.jumps[row];
        return list_.open().add(from, to, conditional, executed, taken, a.file, a.line, a.address, b.file, b.line,
                                b.address);
      });
    });
  }

  template <typename Report>
  auto for_each_metric(Report report) const {
    const Groups groups = make_groups(symbols_);
    std::vector<decltype(report(profile_, metrics_.front(), groups))> results(metrics_.size());
    for_each_index(metrics_.size(), [&](std::size_t id) { results[id] = report(profile_, metrics_[id], groups); });
    return results;
  }

  std::optional<std::int64_t> if_counted(std::int64_t calls) const {
    return profile_.has_call_counts() ? std::optional(calls) : std::nullopt;
  }

  void write_function_totals() {
    fill_table("function_totals", [&](auto add) {
      const std::vector<GroupCosts> costs = for_each_metric(group_costs);
      NumberList inclusive, estimated;
      for (const Groups::Id id : costs.front().ids()) {
        const GroupCost& first = costs.front()[id];
        if (!first.is_present) continue;
        const auto listed = [&](NumberList& list, auto GroupCost::*field) {
          list.clear().open();
          for (const GroupCosts& metric : costs) list.add(metric[id].*field);
          return list.close().text();
        };
        add(id, if_counted(first.calls), listed(list_, &GroupCost::self), listed(inclusive, &GroupCost::inclusive),
            first.is_self_estimated, listed(estimated, &GroupCost::is_inclusive_estimated));
      }
    });
  }

  void write_call_totals() {
    fill_table("call_totals", [&](auto add) {
      const std::vector<std::vector<GroupArc>> arcs = for_each_metric(group_arcs);
      const Buckets by_caller(symbols_.functions().size(), arcs.front().size(),
                              [&](std::size_t row) { return arcs.front()[row].caller; });
      for (const FunctionId caller : symbols_.functions().ids()) {
        for (const std::uint32_t row : by_caller[caller]) {
          const GroupArc& arc = arcs.front()[row];
          list_.clear().open();
          for (const std::vector<GroupArc>& metric : arcs) list_.add(metric[row].cost);
          add(caller, arc.callee, if_counted(arc.calls), arc.is_estimated, list_.close().text());
        }
      }
    });
  }

  const Connection& connection_;
  const Profile& profile_;
  const Symbols& symbols_;
  const TableFilter& is_wanted_;
  std::vector<Metric> metrics_ = profile_.metrics.all();
  std::int64_t id_ = 0;
  NumberList list_;
};

}  // namespace

void store(const Connection& connection, const Profile& profile, const Entry& entry, const TableFilter& is_wanted) {
  Writer(connection, profile, is_wanted).write(entry);
}

void write(const Profile& profile, Output& output, const WriteOptions& options) {
  // Built in one block of memory, which can then go to any output.
  const Connection connection = Connection::in_memory("the new database");
  connection.check(sqlite3_deserialize(connection.get(), "main", nullptr, 0, 0,
                                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  sqlite3_int64 size = 2'000'000'000;
  sqlite3_file_control(connection.get(), "main", SQLITE_FCNTL_SIZE_LIMIT, &size);
  connection.execute("BEGIN");
  create_schema(connection);
  store(connection, profile, {default_profile_name(options.origin), options.origin});
  connection.execute("COMMIT");
  const unsigned char* const bytes = sqlite3_serialize(connection.get(), "main", &size, SQLITE_SERIALIZE_NOCOPY);
  output << std::string_view(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
}

}  // namespace profkit::db
