#include <fmt/core.h>

#include "formats/db/db.h"
#include "formats/db/number_list.h"
#include "formats/db/schema.h"
#include "formats/db/store.h"

namespace profkit::db {
namespace {

/// The file may have been edited, so every id is checked.
class Reader {
 public:
  Reader(const Connection& connection, std::int64_t id, Detail detail)
      : connection_(connection), id_(id), detail_(detail) {}

  Profile read() && {
    Statement row(connection_, "SELECT * FROM profile_rows WHERE id = ?");
    row.run(id_);
    Metadata& m = profile_.metadata;
    std::tie(m.recorded_as, m.command, profile_.metrics.default_name) =
        std::tuple(row.text(4), row.text(7), row.text(8));
    std::tie(m.start_time, m.duration) = std::tuple(row.number(9), row.number(10));
    m.period = {row.number(11), std::string(row.text(12)), std::string(row.text(13))};
    std::tie(m.drop_frames, m.keep_frames) = std::tuple(row.text(14), row.text(15));
    if (row.has_column(16)) m.doc_url = row.text(16);
    for_each_row("note_rows", "is_pass, id",
                 [&](const Statement& r) { (r.number<bool>(1) ? m.passes : m.comments).emplace_back(r.text(3)); });
    read_metrics();
    read_symbols();
    if (row.text(5) == "stacks") {
      read_stacks();
    } else {
      read_graph(row.number<bool>(6));
    }
    return std::move(profile_);
  }

 private:
  template <typename Visit>
  void for_each_row(std::string_view table, std::string_view order, Visit visit) const {
    Statement rows(connection_, fmt::format("SELECT * FROM {} WHERE profile = {} ORDER BY {}", table, id_, order));
    while (rows.next()) visit(rows);
  }

  void require(bool holds) const {
    if (!holds) connection_.fail("the database is damaged: its tables do not fit together");
  }

  template <typename Id>
  Id checked(std::int64_t id, std::size_t count) const {
    require(static_cast<std::uint64_t>(id) < count);
    return static_cast<Id>(id);
  }
  StringId string(std::int64_t id) const { return checked<StringId>(id, symbols_.strings.size()); }
  ObjectId object(std::int64_t id) const { return checked<ObjectId>(id, symbols_.objects.size()); }
  FileId file(std::int64_t id) const { return checked<FileId>(id, symbols_.files.size()); }
  FunctionId function(std::int64_t id) const { return checked<FunctionId>(id, symbols_.functions().size()); }
  LabelSetId labels(std::int64_t id) const { return checked<LabelSetId>(id, symbols_.label_sets.size()); }
  Position position(std::int64_t file_id, std::int64_t line, std::int64_t address) const {
    return {file(file_id), static_cast<std::uint32_t>(line), static_cast<std::uint64_t>(address)};
  }

  /// Rows come in the order in which they were interned, so they get their old ids.
  template <typename Id>
  void require_id(Id id, std::int64_t stored) const {
    require(static_cast<std::int64_t>(id) == stored);
  }

  void read_metrics() {
    Metrics& metrics = profile_.metrics;
    for_each_row("metric_rows", "id", [&](const Statement& r) {
      if (r.is_null(7)) {
        require_id(metrics.intern(r.text(2), r.text(3)), r.number(1));
        metrics.stored.back().description = r.text(4);
        return;
      }
      Metric& metric =
          metrics.derived.emplace_back(Metric{std::string(r.text(2)), std::string(r.text(3)), std::string(r.text(4))});
      parse_numbers(r.text(7), numbers_);
      require(!numbers_.empty() && numbers_.size() % 2 == 0);
      for (std::size_t at = 0; at < numbers_.size(); at += 2)
        metric.terms.push_back({checked<std::size_t>(numbers_[at], metrics.stored.size()), numbers_[at + 1]});
    });
    require(!metrics.stored.empty());
  }

  void read_symbols() {
    for_each_row("text_rows", "kind, id", [&](const Statement& r) {
      const auto kind = checked<TextKind>(r.number(1), 3);
      if (kind == TextKind::string) require_id(symbols_.strings.intern(r.text(3)), r.number(2));
      if (kind == TextKind::object) require_id(symbols_.objects.intern(r.text(3)), r.number(2));
      if (kind == TextKind::file) require_id(symbols_.files.intern(r.text(3)), r.number(2));
    });
    for_each_row("mapping_rows", "id", [&](const Statement& r) {
      Mapping mapping{object(r.number(2)),        string(r.number(3)),        r.number<std::uint64_t>(4),
                      r.number<std::uint64_t>(5), r.number<std::uint64_t>(6), r.number<bool>(7),
                      r.number<bool>(8),          r.number<bool>(9),          r.number<bool>(10)};
      if (r.has_column(14)) {
        mapping.has_offsets = r.number<bool>(11);
        mapping.debug_id = string(r.number(12));
        mapping.debug_name = string(r.number(13));
        mapping.debug_path = string(r.number(14));
      }
      require_id(symbols_.mappings.intern(mapping), r.number(1));
    });
    for_each_row("function_rows", "id", [&](const Statement& r) {
      const FunctionDetails details{string(r.number(5)), r.number<std::uint32_t>(6),
                                    checked<FunctionKind>(r.number(7), std::size(kKindNames)), r.number<bool>(8)};
      require_id(symbols_.intern_function({object(r.number(2)), file(r.number(3)), string(r.number(4))}, details),
                 r.number(1));
    });
    std::vector<std::vector<Label>> sets(1);
    for_each_row("label_rows", "label_set, id", [&](const Statement& r) {
      if (r.number(2) == 0) sets.emplace_back();
      require_id(sets.size() - 1, r.number(1));
      sets.back().push_back({string(r.number(3)), string(r.number(4)), string(r.number(5)), r.number(6)});
    });
    for (std::size_t id = 0; id < sets.size(); ++id) require(row_of(symbols_.label_sets.intern(sets[id])) == id);
  }

  void read_stacks() {
    // These readers keep positions whatever the detail, for the writers of their formats.
    const std::string& format = profile_.metadata.recorded_as;
    const bool has_positions = detail_.positions || format == "folded" || format == "firefox";
    Column<FrameId> frames;
    for_each_row("frame_rows", "id", [&](const Statement& r) {
      Frame frame{.function = function(r.number(2)), .inlined = r.number<bool>(7)};
      if (has_positions) {
        frame.mapping = checked<MappingId>(r.number(3), symbols_.mappings.size());
        frame.position = position(r.number(4), r.number(5), r.number(6));
        frame.is_folded = r.has_column(9) && r.number<bool>(8);
        frame.column = r.has_column(9) ? r.number<std::uint32_t>(9) : 0;
      }
      require_id(frames.push_back(symbols_.frames.intern(frame)), r.number(1));
    });
    StackTableBuilder table;
    Column<StackId> stacks;
    Column<FrameId> path;
    std::string previous;
    for_each_row("stack_rows", "id", [&](const Statement& r) {
      // Most of a stack repeats the one before, and need not be parsed again.
      const std::string_view text = r.text(2);
      const auto same = static_cast<std::size_t>(
          std::mismatch(text.begin(), text.end(), previous.begin(), previous.end()).first - text.begin());
      const std::string_view shared = text.substr(0, text.substr(0, same).rfind(',') + 1);
      path.resize(std::min(static_cast<std::size_t>(std::count(shared.begin(), shared.end(), ',')), path.size()));
      parse_numbers(text.substr(shared.size()), numbers_);
      for (const std::int64_t id : numbers_) path.push_back(frames[checked<std::size_t>(id, frames.size())]);
      require_id(stacks.push_back(table.push_path(path)), r.number(1));
      previous = text;
    });

    CostTable<Sample> samples(profile_.metrics.stored.size());
    Column<std::size_t> ids;
    for_each_row("sample_rows", "stack, id", [&](const Statement& r) {
      Sample sample{stacks[checked<std::size_t>(r.number(1), stacks.size())], labels(r.number(3))};
      if (detail_.times && !r.is_null(4)) sample.time = r.number(4);
      parse_numbers(r.text(5), numbers_);
      require(numbers_.size() == samples.width());
      samples.add(sample, numbers_);
      ids.push_back(r.number<std::size_t>(2));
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

  void read_graph(bool counts_known) {
    const std::size_t width = profile_.metrics.stored.size();
    Graph& graph = profile_.body.emplace<Graph>(width);
    graph.counts_known = counts_known;
    for_each_row("node_rows", "id", [&](const Statement& r) {
      require_id(graph.nodes.push_back({function(r.number(2)), r.number<std::uint32_t>(3), string(r.number(4)),
                                        labels(r.number(5)), r.number<bool>(6)}),
                 r.number(1));
    });
    const auto node = [&](std::int64_t id) { return checked<NodeId>(id, graph.nodes.size()); };
    const auto add_self = [&](const std::int64_t* n) {
      const SelfCost row{node(n[0]), n[1] != 0, detail_.positions ? position(n[2], n[3], n[4]) : Position{}};
      const bool repeats = !detail_.positions && !graph.self.empty() && graph.self.end()[-1].node == row.node &&
                           graph.self.end()[-1].estimated == row.estimated;
      add_costs(repeats ? graph.self.costs(graph.self.size() - 1) : graph.self.add(row), {n + 5, width});
    };
    for_each_row("graph_rows", "kind, id", [&](const Statement& r) {
      const auto kind = checked<GraphRowKind>(r.number(1), 3);
      if (kind == GraphRowKind::jump && !detail_.positions) return;
      const std::size_t lengths[] = {5 + width, 9 + width, 11};
      parse_numbers(r.text(3), numbers_);
      require(numbers_.size() % lengths[row_of(kind)] == 0);
      for (const std::int64_t* n = numbers_.begin(); n != numbers_.end(); n += lengths[row_of(kind)]) {
        if (kind == GraphRowKind::self) {
          add_self(n);
        } else if (kind == GraphRowKind::arc) {
          const Position entry = position(0, n[7], n[8]);
          graph.arcs.add(
              {node(n[0]), node(n[1]), position(n[3], n[4], n[5]), n[6], entry.address, entry.line, n[2] != 0},
              {n + 9, width});
        } else {
          graph.jumps.push_back(
              {node(n[0]), node(n[1]), position(n[5], n[6], n[7]), position(n[8], n[9], n[10]), n[3], n[4], n[2] != 0});
        }
      }
    });
  }

  const Connection& connection_;
  std::int64_t id_;
  Detail detail_;
  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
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
