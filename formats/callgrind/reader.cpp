#include <fmt/format.h>

#include <atomic>

#include "formats/callgrind/callgrind.h"
#include "formats/callgrind/cost_rows.h"
#include "formats/callgrind/cursor.h"
#include "formats/callgrind/header.h"
#include "formats/callgrind/line_parser.h"
#include "formats/callgrind/mark_reader.h"
#include "formats/callgrind/missing_costs.h"
#include "formats/callgrind/name_tables.h"
#include "formats/callgrind/own_files.h"
#include "formats/common/inlined_calls.h"
#include "formats/io/lines.h"
#include "libanalysis/support/parallel.h"

namespace profkit::callgrind {
namespace {

/// The other end of a call or a jump, as far as its lines have named it.
struct Target {
  std::optional<ObjectId> object;
  std::optional<FileId> file;
  std::optional<std::size_t> function;
};

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options) : input_(input), options_(options) { update_layout(); }

  Profile read() && {
    run_in_order({.threads = options_.threads, .pieces_per_thread = kPiecesAhead},
                 [this] { return std::make_unique<Worker>(*this); });
    if (pending_ != Pending::nothing) input_.report_cut_off(line_, "it ends in the middle of a call or jump");
    end_part(added_newline_ == nullptr);
    return finish();
  }

 private:
  enum class Pending { nothing, call, jump, bad_call };

  /// Parses a chunk by the layout that was last known. Names and positions must then be resolved in order.
  class Worker : public OrderedWorker {
   public:
    explicit Worker(Reader& reader) : reader_(reader) {}

    bool fetch() override {
      if (!reader_.chunks_.next(chunk_)) return false;
      char* const padding = chunk_.bytes.extend(Cursor::kPadding);
      std::fill_n(padding, Cursor::kPadding, 0);
      chunk_.bytes.truncate(padding);
      return true;
    }
    void work() override { parsed_.parse(chunk_.text(), reader_.layout_); }
    void commit() override { reader_.read_chunk(chunk_, parsed_); }

   private:
    Reader& reader_;
    TextChunk chunk_;
    ParsedLines parsed_;
  };

  void read_chunk(const TextChunk& chunk, ParsedLines& parsed) {
    added_newline_ = chunk.lacks_last_newline ? chunk.bytes.end() - 1 : nullptr;
    for (std::string_view rest = chunk.text(); !rest.empty();) {
      if (rest.data() != parsed.text.data() || !parsed.layout.serves(layout_)) parsed.parse(rest, layout_);
      rest.remove_prefix(read_lines(parsed));
    }
    rows_.compact_if_repetitive();
  }

  /// Returns how many bytes it got through before the layout changed.
  std::size_t read_lines(const ParsedLines& parsed) {
    const std::uint64_t lines_before = line_;
    names_.prefetch_functions(parsed.function_ids);
    for (const Line& line : parsed.lines) {
      line_ = lines_before + line.number;
      try {
        read_line(line, parsed);
      } catch (const Error& error) {
        pass_over(parsed.text.substr(line.start), error);
      }
      if (line.key == Key::object && !parsed.layout.serves(layout_)) return parsed.text.find('\n', line.start) + 1;
    }
    line_ = lines_before + parsed.line_count;
    return parsed.text.size();
  }

  /// Only for a `catch` block.
  void pass_over(std::string_view rest, const Error& error) {
    const std::string_view text = take_until(rest, '\n');
    if (text.data() + text.size() == added_newline_) return input_.report_cut_off(line_, "its last line is incomplete");
    report_bad_line(input_, line_, text, error);
    // The costs on the line after a bad call are no self costs.
    pending_ = text.starts_with("calls") ? Pending::bad_call : Pending::nothing;
  }

  void read_line(const Line& line, const ParsedLines& parsed) {
    if (pending_ != Pending::nothing && !may_stand_within_call(line.key)) end_call_without_costs();
    const auto name = [&] { return parsed.name_in(line); };
    switch (line.key) {
      case Key::costs:
        return read_cost_line(line.step, parsed.numbers_in(line));
      case Key::call:
        return start_call(line.step, parsed.numbers_in(line).front());
      case Key::jump:
      case Key::conditional_jump:
        return start_jump(line, parsed.numbers_in(line));
      case Key::object:
        return enter_object(names_.object(name()));
      case Key::function_file:
        function_file_ = file_ = names_.file(name());
        return;
      case Key::file:
        return enter_file(names_.file(name()));
      case Key::function:
        return start_block(names_.function(name()));
      case Key::inlined_function:
        return enter_inlined(name().name->text);
      case Key::callee_object:
        new_callee().object = names_.object(name());
        return;
      case Key::callee_file:
        new_callee().file = names_.file(name());
        return;
      case Key::callee:
        new_callee().function = names_.function(name());
        return;
      case Key::jump_file:
        jump_target_.file = names_.file(name());
        return;
      case Key::jump_function:
        jump_target_.function = names_.function(name());
        return;
      case Key::comment:
        if (!marks_.read(parsed.text_of(line), node_)) header_.read_comment(parsed.text_of(line));
        return;
      case Key::header:
        return read_header_line(parsed.text_of(line));
      case Key::unknown:
      case Key::free_text:
        return skip_line(line.key, parsed.text_of(line));
      case Key::damaged:
        throw Error(parsed.errors[line.first]);
    }
  }

  static bool may_stand_within_call(Key key) {
    return key == Key::costs || key == Key::file || key == Key::comment || key == Key::damaged;
  }

  void end_call_without_costs() {
    if (pending_ == Pending::call) input_.report_damage(line_, "a calls= line lacks its cost line");
    if (pending_ != Pending::jump) pending_ = Pending::nothing;
  }

  void read_cost_line(const Step& step, std::span<const Cost> costs) {
    const Place base = std::exchange(place_, step.from(place_));
    const Pending pending = std::exchange(pending_, Pending::nothing);
    rows_.make_room_for(costs);
    if (pending == Pending::call) {
      rows_.add(costs, finish_call());
    } else if (pending != Pending::bad_call) {
      if (pending == Pending::jump) finish_jump();
      if (!costs.empty()) rows_.add(costs, self_costs());
    }
    // valgrind does not count the next position from that of a call or jump, though other producers do.
    if (pending != Pending::nothing && is_from_valgrind_) place_ = base;
  }

  Cost* self_costs() {
    SelfCost row{current_node(), std::exchange(marks_.is_estimated, false), std::exchange(marks_.is_divided, false)};
    if (keeps_positions_) row.position = place_.in(file_);
    if (!keeps_addresses_) row.position.address = 0;
    return rows_.self_costs(row, !keeps_addresses_);
  }

  NodeId current_node() {
    if (!node_) throw Error("a cost, call or jump comes before any fn= line");
    return *node_;
  }

  NodeId resolve(Target& target) {
    const NodeId node =
        names_.node(*target.function, target.object.value_or(object_), target.file.value_or(file_), header_.labels());
    if (!target.object || !target.file) names_.mentions()[node].is_place_implied = true;
    return node;
  }

  void start_call(const Step& to_entry, Cost calls) {
    if (!callee_.function) throw Error("a call has no cfn= line");
    const Position entry = to_entry.from(place_).in(FileId::none);
    call_.caller = current_node();
    call_.callee = resolve(callee_);
    call_.calls = names_.is_inlined(*callee_.function) ? 0 : calls;
    call_.entry_address = entry.address;
    call_.entry_line = entry.line;
    // Several calls= lines may share one cfn=, so the callee stays until it is named anew.
    is_callee_used_ = true;
    pending_ = Pending::call;
  }

  /// Field by field, since copying `call_` whole would wait for the stores to its parts.
  Cost* finish_call() {
    Cost* const costs = graph_.arcs.add({}).data();
    Arc& arc = graph_.arcs[graph_.arcs.size() - 1];
    arc.caller = call_.caller;
    arc.callee = call_.callee;
    arc.calls = call_.calls;
    arc.entry_address = call_.entry_address;
    arc.entry_line = call_.entry_line;
    arc.site = place_.in(file_);
    arc.estimated = std::exchange(marks_.is_estimated, false);
    arc.divided = std::exchange(marks_.is_divided, false);
    arc.may_be_more = std::exchange(marks_.may_be_more, false);
    return costs;
  }

  Target& new_callee() {
    if (std::exchange(is_callee_used_, false)) callee_ = {.function = callee_.function};
    return callee_;
  }

  void start_jump(const Line& line, std::span<const Cost> counts) {
    pending_ = Pending::jump;
    Target target = std::exchange(jump_target_, {});
    if (!options_.detail.has_instructions()) return;
    jump_ = {.from = outer_node_.value_or(current_node()),
             .target = line.step.from(place_).in(target.file.value_or(file_)),
             .executed = counts.front(),
             .taken = counts.back(),
             .conditional = line.key == Key::conditional_jump};
    jump_.to = target.function ? resolve(target) : jump_.from;
  }

  void finish_jump() {
    jump_.source = place_.in(file_);
    if (options_.detail.has_instructions()) graph_.jumps.push_back(jump_);
  }

  void start_block(std::size_t function) {
    // Some Python profilers name a function's file with fi= alone.
    if (function_file_) file_ = *function_file_;
    node_ = names_.node(function, object_, file_, header_.labels());
    rows_.start_block(std::exchange(names_.mentions()[*node_].has_block, true));
    has_body_ = true;
    outer_node_.reset();
    own_line_ = 0;
  }

  void enter_object(ObjectId object) {
    object_ = object;
    const bool has_instructions = is_from_valgrind_ && header_.has_addresses() && options_.binaries != nullptr;
    is_taken_.resize(profile_.symbols.objects.size());
    std::optional<bool>& is_taken = is_taken_[object];
    if (has_instructions && !is_taken)
      is_taken = options_.binaries->offer_instructions(profile_.symbols.objects[object]);
    keeps_positions_ = options_.detail.positions || is_taken.value_or(false);
    keeps_addresses_ = options_.detail.has_instructions() || is_taken.value_or(false);
    update_layout();
  }

  void update_layout() {
    layout_ = Layout{.event_count = static_cast<std::uint32_t>(header_.columns().size()),
                     .subpositions = header_.subpositions(),
                     .adds_up_lines = !keeps_positions_,
                     .has_jumps = options_.detail.has_instructions()};
  }

  void enter_file(FileId file) {
    if (node_ && is_from_valgrind_) {
      const FunctionId function = graph_.nodes[outer_node_.value_or(*node_)].function;
      if (file != profile_.symbols.functions()[function].file) file_uses_.emplace_back(function, file);
      note_own_line();
    }
    file_ = file;
  }

  void note_own_line() {
    const Symbols& symbols = profile_.symbols;
    if (outer_node_ || file_ != symbols.functions()[graph_.nodes[current_node()].function].file) return;
    own_line_ = place_.in(file_).line;
  }

  /// CodSpeed's valgrind names the innermost inlined function of the lines that follow, but not the line of its call.
  void enter_inlined(std::string_view name) {
    if (!options_.inlines) return;
    const NodeId outer = outer_node_.value_or(current_node());
    note_own_line();
    node_ = outer;
    outer_node_.reset();
    if (name == kUnknownName) return;

    Symbols& symbols = profile_.symbols;
    const std::size_t known = graph_.nodes.size();
    const Position site{symbols.functions()[graph_.nodes[outer].function].file, own_line_};
    node_ = names_.intern({.function = symbols.intern_function({object_, file_, symbols.strings.intern(name)}),
                           .level = Node::kOutermost,
                           .labels = header_.labels(),
                           .inline_site = inlined_.site_of(graph_.nodes[outer], name, site)});
    if (graph_.nodes.size() > known) inlined_.add(outer, *node_, site);
    graph_.nodes[outer].has_guessed_lines = true;
    outer_node_ = outer;
  }

  void skip_line(Key key, std::string_view text) {
    if (text.starts_with("====")) return;  // Xdebug's mark between appended runs
    // A command or a description may span lines. In a body, a line that is passed over could be lost cost.
    if (has_body_ && key == Key::free_text) throw Error("this is no line of the callgrind format");
    skipped_.add(line_, text);
  }

  void read_header_line(std::string_view text) {
    const std::string_view key = take_until(text, ':');
    if (Header::starts_part(key) && (has_body_ || header_.has_totals()) && !header_.columns().empty()) end_part(true);
    header_.read(key, trim_front(text));
    is_from_valgrind_ = header_.is_from_valgrind();
    rows_.use_columns(header_.columns());
    update_layout();
  }

  bool is_simple() const { return graph_.arcs.empty() && object_ == ObjectId::none && !names_.has_function_ids(); }

  void end_part(bool has_last_newline) {
    header_.end_part({rows_.take_part_sums(), line_, has_last_newline, is_simple()});
    place_ = {};
    has_body_ = false;
    ++part_count_;
  }

  void warn_of_negative_costs() const {
    for (const std::size_t row : graph_.self.ids()) {
      const std::span<const Cost> costs = graph_.self.costs(row);
      const auto negative = std::find_if(costs.begin(), costs.end(), [](Cost cost) { return cost < 0; });
      if (negative == costs.end()) continue;
      const std::string& metric = profile_.metrics.stored[static_cast<std::size_t>(negative - costs.begin())].name;
      return input_.warn(0, fmt::format("some {} costs are negative, so shares of the total can pass 100%", metric));
    }
  }

  /// yappi calls functions that its filter left out. In a file of valgrind, a name was lost.
  void report_unnamed_functions() {
    const std::optional<NameTables::Unnamed> first = names_.name_unnamed_functions();
    if (!first) return;
    const std::string message = fmt::format("the function id ({}) was never given a name", first->id);
    const auto has_costs = [](const Mentions& node) { return node.was_renamed && node.has_block; };
    if (is_from_valgrind_ || header_.is_from_profkit() ||
        std::any_of(names_.mentions().begin(), names_.mentions().end(), has_costs))
      return input_.report_damage(first->line, message);
    input_.warn(first->line, message);
  }

  Profile finish() {
    header_.finish();
    rows_.finish();
    report_unnamed_functions();
    skipped_.warn(input_, "of unknown kind");
    if (!names_.undefined_place().empty()) {
      input_.warn(0, fmt::format("the object or file id {} was never given a name", names_.undefined_place()));
    }
    if (!header_.is_from_profkit()) warn_of_negative_costs();
    const auto has_calls = [](const Arc& arc) { return arc.calls > 0; };
    graph_.counts_known = header_.counts_known() &&
                          (graph_.arcs.empty() || std::any_of(graph_.arcs.begin(), graph_.arcs.end(), has_calls));
    if (!graph_.counts_known) {
      for (Arc& arc : graph_.arcs) arc.calls = 0;
    }
    // Those of one part do not hold for a sum.
    if (part_count_ > 1) profile_.ranges = CostTable<FunctionId>();
    inlined_.add_arcs(graph_);
    resolve_nodes(profile_, names_.mentions(), header_.is_from_profkit());
    if (header_.is_from_cachegrind(is_simple())) join_parts_in_headers(profile_);
    move_to_defining_files(profile_, file_uses_);
    if (!inlined_.empty()) set_inlined_levels(profile_);
    if (const std::size_t count = header_.has_all_self_costs() ? 0 : infer_missing_costs(graph_); count > 0)
      input_.warn(0, fmt::format("the self cost of {} is missing, and was inferred from the calls",
                                 count_of(count, "function")));
    return std::move(profile_);
  }

  Input& input_;
  const ReadOptions& options_;
  Profile profile_;
  std::size_t part_count_ = 0;
  Graph& graph_ = profile_.body.emplace<Graph>();
  std::uint64_t line_ = 0;
  Header header_{input_, profile_};
  NameTables names_{profile_.symbols, graph_, line_};
  CostRows rows_{input_, line_, profile_};
  MarkReader marks_{profile_, names_};
  SkippedLines skipped_;

  static constexpr std::size_t kChunkSize = 1 << 16;  // what is parsed of it stays in the cache
  ChunkReader chunks_{input_, {.size = kChunkSize}};
  const char* added_newline_ = nullptr;  // if the file ends without one
  std::atomic<Layout> layout_;

  ObjectId object_{};
  std::optional<FileId> function_file_;
  FileId file_{};
  std::optional<NodeId> node_;
  Place place_;
  bool keeps_positions_ = options_.detail.positions;
  bool keeps_addresses_ = options_.detail.has_instructions();
  Column<std::optional<bool>, ObjectId> is_taken_;
  std::vector<FileUse> file_uses_;
  InlinedCalls inlined_{profile_.symbols};
  std::optional<NodeId> outer_node_;  // while node_ is an inlined one
  std::uint32_t own_line_ = 0;        // its last

  Pending pending_ = Pending::nothing;
  Target callee_;
  bool is_callee_used_ = false;
  Arc call_;
  Target jump_target_;
  Jump jump_;

  bool has_body_ = false;
  bool is_from_valgrind_ = false;
};

}  // namespace

bool sniff(std::string_view head) {
  bool has_header = false;
  while (!head.empty()) {
    std::string_view line = trim(take_until(head, '\n'));
    if (line == "# callgrind format" || line.starts_with("creator: callgrind")) return true;
    if (line.empty() || line.starts_with('#') || line.starts_with("====")) continue;
    const bool has_key = contains(line, ":");
    const std::string_view key = take_until(line, ':');
    if (has_key && key == "events") return true;
    // Only the continuation of a command or description may come between the header's lines.
    has_header = has_header || (has_key && Header::is_key(key));
    if (!has_header) return false;
  }
  return false;
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options).read(); }

}  // namespace profkit::callgrind
