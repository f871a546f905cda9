#include <fmt/format.h>

#include "formats/callgrind/callgrind.h"
#include "formats/callgrind/marks.h"
#include "formats/callgrind/node_names.h"
#include "formats/common/legend.h"
#include "formats/common/provenance_text.h"
#include "libanalysis/model/estimated_share.h"
#include "libanalysis/model/project.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::callgrind {
namespace {

std::string one_line(std::string_view text) { return replace_each(text, "\r\n", ' '); }
std::string event_name(const Metric& metric) { return replace_each(or_unknown(metric.name), " \t\r\n", '_'); }

/// Takes the functions that passes have removed out of contexts, where a reader could not tell them from a name.
class ContextCleaner {
 public:
  ContextCleaner(const Symbols& symbols, const Graph& graph) {
    const auto has_context = [](const Node& node) { return node.context != StringId::none; };
    if (std::none_of(graph.nodes.begin(), graph.nodes.end(), has_context)) return;
    for (const FunctionId function : symbols.functions().ids()) gone_.insert(symbols.name(function));
    for (const Node& node : graph.nodes) gone_.erase(symbols.name(node.function));
  }

  std::string_view operator()(std::string_view context) {
    if (gone_.empty()) return context;
    cleaned_.clear();
    while (!context.empty()) {
      const NodeName caller = split_node_name(context);
      if (!gone_.contains(caller.function)) cleaned_.append(cleaned_.empty() ? "" : "'").append(caller.function);
      context = caller.context;
    }
    return cleaned_;
  }

 private:
  TextSet gone_;
  std::string cleaned_;
};

class Writer {
 public:
  Writer(const Profile& profile, const Graph& graph, Output& out)
      : profile_(profile),
        symbols_(profile.symbols),
        graph_(graph),
        out_(out),
        has_named_object_(symbols_.objects.size()),
        has_named_file_(symbols_.files.size()) {
    for (const std::size_t row : profile.ranges.ids()) range_rows_[profile.ranges[row]] = row;
    // A file has one part, so the nodes of different processes and threads become one.
    ContextCleaner clean(symbols_, graph);
    blocks_.reserve(graph.nodes.size());
    for (Node node : graph.nodes) {
      node.labels = LabelSetId::none;
      node.context = contexts_.intern(clean(symbols_.strings[node.context]));
      block_of_.push_back(blocks_.intern(node.without_marks()));
      marks_.resize(blocks_.size());
      marks_[block_of_.back()].add_marks_of(node);
    }
    for (const Node& block : blocks_) functions_.push_back(symbols_.functions()[block.function]);
    has_named_block_.resize(blocks_.size());
    const auto has_address = [](const Position& position) { return position.address != 0; };
    has_addresses_ =
        std::any_of(graph.self.begin(), graph.self.end(), [&](const SelfCost& r) { return has_address(r.position); }) ||
        std::any_of(graph.arcs.begin(), graph.arcs.end(), [&](const Arc& arc) { return has_address(arc.site); });
  }

  void write() {
    write_header();
    const Buckets self(blocks_.size(), graph_.self.size(),
                       [&](std::size_t r) { return block_of_[graph_.self[r].node]; });
    const Buckets arcs(blocks_.size(), graph_.arcs.size(),
                       [&](std::size_t r) { return block_of_[graph_.arcs[r].caller]; });
    const Buckets jumps(blocks_.size(), graph_.jumps.size(),
                        [&](std::size_t r) { return block_of_[graph_.jumps[r].from]; });
    for (const NodeId block : blocks_.ids()) {
      // A block's rows lie far apart.
      if (const auto next = static_cast<NodeId>(row_of(block) + 1); row_of(next) < blocks_.size()) {
        for (const std::uint32_t row : self[next]) graph_.self.prefetch(row);
        for (const std::uint32_t row : arcs[next]) graph_.arcs.prefetch(row);
      }
      start_block(block);
      for (const std::uint32_t row : self[block]) write_self(row);
      for (const std::uint32_t row : arcs[block]) write_arc(row);
      for (const std::uint32_t row : jumps[block]) write_jump(graph_.jumps[row]);
      move_to_file(function_of(block).file);
    }
    write_totals("\ntotals:");
  }

 private:
  const Function& function_of(NodeId block) const { return functions_[block]; }

  void write_header() {
    const Metadata& metadata = profile_.metadata;
    const Metrics& metrics = profile_.metrics;
    out_ << "# callgrind format\nversion: 1\ncreator: " << kCreator
         << "\ncmd: " << one_line(or_unknown(metadata.command)) << "\npart: 1\n\n";
    for (const std::string& comment : comments_with_provenance(metadata)) {
      out_ << (contains(comment, ":") ? "desc: " : "desc: Comment: ") << one_line(comment) << '\n';
    }
    for (const std::string& pass : metadata.passes) out_ << "desc: " << kPassDescription << one_line(pass) << '\n';
    if (const std::string share = describe_estimated_share(profile_, metrics.find("")); !share.empty()) {
      out_ << "desc: " << kEstimateDescription << one_line(share) << '\n';
    }
    for (const Metric& metric : metrics.stored) {
      if (metric.unit != kEventsUnit) out_ << kUnitMark << event_name(metric) << ' ' << one_line(metric.unit) << '\n';
    }
    if (metrics.default_column() > 0) out_ << kDefaultMark << event_name(metrics.find("")) << '\n';
    if (!graph_.counts_known) out_ << kNoCountsMark << '\n';
    if (metadata.period.amount > 1) out_ << '#' << Legend::of(profile_, metrics.find("")).text() << '\n';
    out_ << (has_addresses_ ? "\npositions: instr line\n" : "\npositions: line\n");
    write_events();
    write_totals("summary:");
  }

  void write_events() {
    const Metrics& metrics = profile_.metrics;
    for (const Metric& metric : metrics.all()) {
      const bool is_stored = metrics.column_of(metric.name).has_value();
      // KCachegrind would read the rest of any other name as a formula.
      const auto is_plain = [](char c) { return is_digit(c) || c == '_' || is_letter(c); };
      if (is_stored && (metric.description.empty() || !std::all_of(metric.name.begin(), metric.name.end(), is_plain))) {
        continue;
      }
      std::vector<std::string> terms;
      for (const Metric::Term& term : metric.terms) {
        terms.push_back(fmt::format("{} {}", term.factor, event_name(metrics.stored[term.column])));
      }
      out_ << "event: " << event_name(metric) << (is_stored ? "" : " = " + join(terms, " + "))
           << (metric.description.empty() ? "" : " : " + one_line(metric.description)) << '\n';
    }
    out_ << "events:";
    for (const Metric& metric : metrics.stored) out_ << ' ' << event_name(metric);
    out_ << '\n';
  }

  void write_totals(std::string_view key) {
    out_ << key;
    for (const Cost total : totals_) out_ << ' ' << total;
    out_ << '\n';
  }

  /// Writes "key=(id)", and says whether the name must follow.
  template <typename Id>
  bool write_id(std::string_view key, Id id, Column<bool, Id>& is_named) {
    out_ << key << row_of(id) + 1 << ')';
    return !std::exchange(is_named[id], true);
  }

  void write_text(std::string_view text) {
    if (contains(text, "\n") || contains(text, "\r")) {
      out_ << one_line(text);
    } else {
      out_ << text;
    }
  }

  void write_name(std::string_view name) {
    out_ << ' ';
    write_text(or_unknown(trim(name)));
  }

  void write_object(std::string_view key, ObjectId object) {
    if (write_id(key, object, has_named_object_)) write_name(symbols_.objects[object]);
    out_ << '\n';
  }

  void write_file(std::string_view key, FileId file) {
    if (write_id(key, file, has_named_file_)) write_name(symbols_.files[file]);
    out_ << '\n';
  }

  void write_function(std::string_view key, NodeId block) {
    if (!has_named_block_[block]) {
      const std::string_view name = trim(symbols_.name(blocks_[block].function));
      if (blocks_[block].is_inlined()) out_ << kInlinedMark << blocks_[block].inline_site << '\n';
      if (contains(name, "'")) out_ << kNameLengthMark << name.size() << '\n';
    }
    if (write_id(key, block, has_named_block_)) {
      const Node& node = blocks_[block];
      write_name(symbols_.name(node.function));
      if (node.level > Node::kOutermost) out_ << '\'' << node.level;
      if (!contexts_[node.context].empty()) out_ << '\'';
      write_text(contexts_[node.context]);
    }
    out_ << '\n';
  }

  void start_block(NodeId block) {
    const Function& function = function_of(block);
    out_ << '\n';
    if (std::exchange(object_, function.object) != function.object) write_object("ob=(", function.object);
    if (std::exchange(file_, function.file) != function.file) write_file("fl=(", function.file);
    write_function("fn=(", block);
    if (blocks_[block].level == Node::kAnyLevel) out_ << kAnyLevelMark << '\n';
    if (const StringId name = symbols_.details(blocks_[block].function).recorded_name; name != StringId::none)
      out_ << kRecordedNameMark << one_line(symbols_.strings[name]) << '\n';
    for (const NodeMark& mark : kNodeMarks) {
      if (marks_[block].*mark.flag) out_ << mark.text << '\n';
    }
    write_ranges(blocks_[block].function);
    block_ = block;
    address_ = 0;
  }

  /// Once for each function that has any.
  void write_ranges(FunctionId function) {
    const std::optional<std::size_t> row = std::exchange(range_rows_[function], std::nullopt);
    if (!row) return;
    out_ << kRangesMark;
    for (const Cost end : profile_.ranges.costs(*row)) out_ << ' ' << end;
    out_ << '\n';
  }

  void move_to_file(FileId file) {
    const FileId own = function_of(block_).file;
    if (file == FileId::none) file = own;
    if (std::exchange(file_, file) != file) write_file(file == own ? "fe=(" : "fi=(", file);
  }

  void write_position(std::uint64_t address, std::uint32_t line) {
    constexpr std::uint64_t kNear = 1000;
    if (has_addresses_ && address_ != 0 && address - address_ < kNear) {
      out_ << '+' << address - address_ << ' ';
    } else if (has_addresses_) {
      (out_ << "0x").hex(address) << ' ';
    }
    out_ << line;
  }

  void write_cost_line(const Position& position, std::span<const Cost> costs) {
    write_position(position.address, position.line);
    address_ = position.address;
    while (costs.size() > 1 && costs.back() == 0) costs = costs.first(costs.size() - 1);
    for (const Cost cost : costs) out_ << ' ' << cost;
    out_ << '\n';
  }

  template <typename Row>
  void write_marks(const Row& row) {
    if (row.estimated) out_ << kEstimatedMark << '\n';
    if (row.divided) out_ << kDividedMark << '\n';
  }

  void write_self(std::size_t row) {
    move_to_file(graph_.self[row].position.file);
    write_marks(graph_.self[row]);
    write_cost_line(graph_.self[row].position, graph_.self.costs(row));
  }

  void write_arc(std::size_t row) {
    const Arc& arc = graph_.arcs[row];
    const Function& callee = function_of(block_of_[arc.callee]);
    move_to_file(arc.site.file);
    write_marks(arc);
    if (arc.may_be_more) out_ << kMayBeMoreMark << '\n';
    if (callee.object != object_) write_object("cob=(", callee.object);
    // Readers differ on the default when the current file is an inlined one.
    if (callee.file != file_ || file_ != function_of(block_).file) write_file("cfi=(", callee.file);
    write_function("cfn=(", block_of_[arc.callee]);
    // callgrind_annotate books an arc without calls as self cost.
    out_ << "calls=" << std::max<std::int64_t>(arc.calls, 1) << ' ';
    write_position(arc.entry_address, arc.entry_line);
    out_ << '\n';
    write_cost_line(arc.site, graph_.arcs.costs(row));
  }

  void write_jump(const Jump& jump) {
    move_to_file(jump.source.file);
    if (jump.target.file != file_) write_file("jfi=(", jump.target.file);
    if (block_of_[jump.to] != block_) write_function("jfn=(", block_of_[jump.to]);
    if (jump.conditional) {
      out_ << "jcnd=" << jump.taken << '/' << jump.executed << ' ';
    } else {
      out_ << "jump=" << jump.taken << ' ';
    }
    write_position(jump.target.address, jump.target.line);
    out_ << '\n';
    write_cost_line(jump.source, {});
  }

  const Profile& profile_;
  const Symbols& symbols_;
  const Graph& graph_;
  Output& out_;
  std::vector<Cost> totals_ = profile_.totals();
  InternTable<std::string_view, StringId> contexts_;
  InternTable<Node, NodeId> blocks_;
  Column<NodeId, NodeId> block_of_;
  Column<Node, NodeId> marks_;          // of each block
  Column<Function, NodeId> functions_;  // likewise
  Column<bool, ObjectId> has_named_object_;
  Column<bool, FileId> has_named_file_;
  Column<bool, NodeId> has_named_block_;
  Column<std::optional<std::size_t>, FunctionId> range_rows_{symbols_.functions().size()};
  bool has_addresses_ = false;

  NodeId block_{};
  std::optional<ObjectId> object_;
  std::optional<FileId> file_;
  std::uint64_t address_ = 0;
};

}  // namespace

void write(const Subject& subject, Output& output, const WriteOptions& /*options*/) {
  const Profile& profile = subject.profile;
  if (const Stacks* stacks = profile.stacks()) {
    Writer(profile, project(*stacks, profile.symbols), output).write();
  } else {
    Writer(profile, *profile.graph(), output).write();
  }
}

}  // namespace profkit::callgrind
