#include <fmt/format.h>

#include <array>

#include "formats/callgrind/callgrind.h"
#include "formats/callgrind/cursor.h"
#include "formats/callgrind/header.h"
#include "formats/callgrind/marks.h"
#include "formats/callgrind/missing_costs.h"
#include "formats/callgrind/name_tables.h"
#include "formats/callgrind/own_files.h"
#include "formats/common/inlined_calls.h"
#include "formats/io/lines.h"

namespace profkit::callgrind {
namespace {

constexpr bool starts_cost_line(char c) { return is_digit(c) || c == '+' || c == '-' || c == '*'; }

/// The other end of a call or a jump, as far as its lines have named it.
struct Target {
  std::optional<ObjectId> object;
  std::optional<FileId> file;
  std::optional<std::size_t> function;
};

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options) : input_(input), options_(options) {}

  Profile read() && {
    ChunkReader chunks(input_, {.size = 1 << 17});  // small enough to stay in the cache
    TextChunk chunk;
    bool has_last_newline = true;
    while (chunks.next(chunk)) {
      has_last_newline = !chunk.lacks_last_newline;
      read_chunk(chunk);
      compact_if_repetitive();
    }
    if (pending_ != Pending::nothing) input_.report_cut_off(line_, "it ends in the middle of a call or jump");
    end_part(has_last_newline);
    return finish();
  }

 private:
  enum class Pending { nothing, call, jump, bad_call };
  using Subpositions = std::array<std::uint64_t, 3>;  // indexed by Subposition

  void read_chunk(const TextChunk& chunk) {
    const char* const end = chunk.bytes.end();
    const char* start = nullptr;
    for (Cursor cursor{chunk.bytes.begin()}; cursor.at != end; ++cursor.at) {
      ++line_;
      cursor.skip_blanks();
      start = cursor.at;
      try {
        if (starts_cost_line(*start)) {
          read_cost_line(cursor);
        } else if (*start != '\n') {
          cursor.at = static_cast<const char*>(std::memchr(start, '\n', static_cast<std::size_t>(end - start)));
          read_other_line(trim_back({start, cursor.at}));
        }
      } catch (const Error& error) {
        if (std::string_view(error.what()).starts_with(input_.name() + ':')) throw;
        std::string_view rest(start, end);
        const std::string_view text = take_until(rest, '\n');
        if (rest.empty() && chunk.lacks_last_newline)
          return input_.report_cut_off(line_, "its last line is incomplete");
        input_.report_damage(line_, fmt::format("{}, in {}", error.what(), excerpt(trim(text))));
        cursor.at = text.data() + text.size();
        // The costs on the line after a bad call are no self costs.
        pending_ = text.starts_with("calls") ? Pending::bad_call : Pending::nothing;
      }
    }
  }

  // +3 * 114 0 12
  void read_cost_line(Cursor& shared) {
    Cursor cursor = shared;  // a copy stays in a register
    if (pending_ != Pending::nothing) [[unlikely]] {
      const Subpositions base = std::exchange(position_, read_subpositions(cursor));
      finish_call_or_jump(cursor);
      // valgrind does not count the next position from this one, though KCachegrind and other producers do.
      if (is_from_valgrind_) position_ = base;
    } else {
      position_ = read_subpositions(cursor);
      if (cursor.has_more()) read_costs(cursor, self_costs());
    }
    shared = cursor;
  }

  [[gnu::always_inline]] void finish_call_or_jump(Cursor& cursor) {
    if (pending_ == Pending::call) return read_costs(cursor, finish_call());
    if (pending_ == Pending::jump) {
      finish_jump();
      if (cursor.has_more()) read_costs(cursor, self_costs());
      return;
    }
    pending_ = Pending::nothing;
    while (*cursor.at != '\n') ++cursor.at;
  }

  [[gnu::always_inline]] void read_costs(Cursor& cursor, Cost* costs) {
    for (const std::size_t column : columns_in_use_) {
      Cost cost = 0;
      if (!cursor.take_small_cost(cost)) {
        if (!cursor.has_more()) break;
        cost = cursor.cost();
      }
      add_cost(costs[column], cost);
    }
    if (cursor.has_more()) cursor = read_further_costs(cursor, costs);
  }

  /// Rows have room only for the events that lines have reached so far.
  [[gnu::noinline]] Cursor read_further_costs(Cursor cursor, const Cost* costs) {
    const bool is_arc = !graph_.arcs.empty() && costs == graph_.arcs.costs(graph_.arcs.size() - 1).data();
    for (std::size_t index = columns_in_use_.size(); cursor.has_more(); ++index) {
      if (index == header_.columns().size()) fail_on_extra_cost(cursor);
      const std::size_t column = header_.columns()[index];
      const Cost cost = cursor.cost();
      if (cost == 0) continue;
      if (column >= graph_.self.width()) make_room_for_events(2 * column);
      add_cost(is_arc ? graph_.arcs.costs(graph_.arcs.size() - 1)[column]
                      : graph_.self.costs(graph_.self.size() - 1)[column],
               cost);
    }
    return cursor;
  }

  [[noreturn]] void fail_on_extra_cost(Cursor cursor) const {
    if (header_.columns().empty()) throw Error("costs come before the events: line");
    cursor.cost();
    throw Error(fmt::format("there are more costs than the {}", count_of(header_.columns().size(), "event")));
  }

  Subpositions read_subpositions(Cursor& cursor) const {
    Subpositions position = position_;
    for (const Subposition kind : header_.subpositions()) {
      position[row_of(kind)] = cursor.subposition(position[row_of(kind)]);
    }
    return position;
  }

  static Position place(FileId file, const Subpositions& at) {
    const std::uint64_t line = at[row_of(Subposition::line)];
    return {file, line > UINT32_MAX ? 0 : static_cast<std::uint32_t>(line), at[row_of(Subposition::address)]};
  }

  bool is_on_last_line() const {
    if (keeps_addresses_) return false;
    const Position& last = graph_.self[graph_.self.size() - 1].position;
    return last.line == position_[row_of(Subposition::line)] && last.file == file_;
  }

  Cost* self_costs() {
    if (block_costs_ != nullptr && !is_estimated_ && !is_divided_ && (!keeps_positions_ || is_on_last_line()))
      return block_costs_;
    SelfCost row{current_node(), std::exchange(is_estimated_, false), std::exchange(is_divided_, false)};
    if (keeps_positions_) row.position = place(file_, position_);
    if (!keeps_addresses_) row.position.address = 0;
    Cost* const costs = graph_.self.add(row).data();
    block_costs_ = row.estimated || row.divided ? nullptr : costs;
    return costs;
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

  // calls=194 0x98930 3281
  void start_call(Cursor cursor) {
    if (!callee_.function) throw Error("a call has no cfn= line");
    cursor.skip_blanks();
    call_ = {.caller = current_node(), .callee = resolve(callee_), .calls = cursor.cost()};
    if (call_.calls < 0) throw Error("a call count is negative");
    Subpositions entry = position_;
    for (const Subposition kind : header_.subpositions()) {
      entry[row_of(kind)] = cursor.has_more() ? cursor.subposition(entry[row_of(kind)]) : 0;
    }
    call_.entry_address = place({}, entry).address;
    call_.entry_line = place({}, entry).line;
    // Several calls= lines may share one cfn=, so the callee stays until it is named anew.
    is_callee_used_ = true;
    pending_ = Pending::call;
  }

  Cost* finish_call() {
    pending_ = Pending::nothing;
    call_.site = place(file_, position_);
    if (graph_.nodes[call_.callee].is_inlined()) call_.calls = 0;
    call_.estimated = std::exchange(is_estimated_, false);
    call_.divided = std::exchange(is_divided_, false);
    call_.may_be_more = std::exchange(may_be_more_, false);
    return graph_.arcs.add(call_).data();
  }

  Target& new_callee() {
    if (std::exchange(is_callee_used_, false)) callee_ = {.function = callee_.function};
    return callee_;
  }

  // jump=74 0x71562 431
  // jcnd=40/129 0x715a0 +76    valgrind: taken/executed
  // jcnd=129 40 0x715a0 +76    the specification: executed, taken
  void start_jump(Cursor cursor, bool conditional) {
    pending_ = Pending::jump;
    Target target = std::exchange(jump_target_, {});
    if (!options_.detail.has_instructions()) return;
    cursor.skip_blanks();
    jump_ = {.from = outer_node_.value_or(current_node()), .conditional = conditional};
    jump_.to = target.function ? resolve(target) : jump_.from;
    jump_.executed = jump_.taken = cursor.cost();
    if (conditional && cursor.take('/')) {
      jump_.executed = cursor.cost();
    } else if (conditional && cursor.has_more()) {
      jump_.taken = cursor.cost();
    }
    jump_.target = place(target.file.value_or(file_), read_subpositions(cursor));
  }

  void finish_jump() {
    pending_ = Pending::nothing;
    jump_.source = place(file_, position_);
    if (options_.detail.has_instructions()) graph_.jumps.push_back(jump_);
  }

  void start_block(std::string_view name) {
    // Some Python profilers name a function's file with fi= alone.
    if (function_file_) file_ = *function_file_;
    node_ = names_.node(names_.function(name), object_, file_, header_.labels());
    if (std::exchange(names_.mentions()[*node_].has_block, true)) ++repeated_blocks_;
    block_costs_ = nullptr;
    has_body_ = true;
    outer_node_.reset();
    own_line_ = 0;
  }

  void enter_object(ObjectId object) {
    object_ = object;
    const bool has_instructions = is_from_valgrind_ && header_.has_addresses() && options_.binaries != nullptr;
    is_offered_.resize(profile_.symbols.objects.size());
    std::optional<bool>& is_taken = is_offered_[object];
    if (has_instructions && !is_taken)
      is_taken = options_.binaries->offer_instructions(profile_.symbols.objects[object]);
    keeps_positions_ = options_.detail.positions || is_taken.value_or(false);
    keeps_addresses_ = options_.detail.has_instructions() || is_taken.value_or(false);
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
    own_line_ = place(file_, position_).line;
  }

  /// CodSpeed's valgrind names the innermost inlined function of the lines that follow, but not the line of its call.
  void enter_inlined(std::string_view name) {
    if (!options_.inlines) return;
    const NodeId outer = outer_node_.value_or(current_node());
    note_own_line();
    block_costs_ = nullptr;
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

  void read_other_line(std::string_view line) {
    std::size_t length = 0;
    while (length < line.size() && line[length] >= 'a' && line[length] <= 'z') ++length;
    const std::string_view key = line.substr(0, length);
    const char separator = length < line.size() ? line[length] : '\n';
    const std::string_view value = trim_front(line.substr(std::min(length + 1, line.size())));
    if (line.starts_with('#')) return read_comment(line);
    if ((pending_ == Pending::call || pending_ == Pending::bad_call) && key != "fi" && key != "fe") {
      if (pending_ == Pending::call) input_.report_damage(line_, "a calls= line lacks its cost line");
      pending_ = Pending::nothing;
    }
    if (separator == '=' && read_specification(key, value)) return;
    if (separator == ':' && !key.empty()) return read_header_line(key, value);
    if (line.starts_with("====")) return;  // Xdebug's mark between appended runs
    // A command or a description may span lines. In a body, a line that is passed over could be lost cost.
    if (has_body_ && !(separator == '=' && !key.empty())) throw Error("this is no line of the callgrind format");
    skipped_.add(line_, line);
  }

  bool read_specification(std::string_view key, std::string_view value) {
    if (key == "cfn") {
      new_callee().function = names_.function(value);
    } else if (key == "calls" || key == "rcalls") {
      start_call({value.data()});
    } else if (key == "cfi" || key == "cfl") {
      new_callee().file = names_.file(value);
    } else if (key == "cob") {
      new_callee().object = names_.object(value);
    } else if (key == "jcnd" || key == "jump") {
      start_jump({value.data()}, key == "jcnd");
    } else if (key == "fi" || key == "fe") {
      enter_file(names_.file(value));
    } else if (key == "fn") {
      start_block(value);
    } else if (key == "fl") {
      function_file_ = file_ = names_.file(value);
    } else if (key == "ob") {
      enter_object(names_.object(value));
    } else if (key == "cfni") {
      enter_inlined(value);
    } else if (key == "jfi") {
      jump_target_.file = names_.file(value);
    } else if (key == "jfn") {
      jump_target_.function = names_.function(value);
    } else {
      return false;
    }
    return true;
  }

  /// They only spare figures a mark, so a row that does not fit is passed over.
  void read_ranges(FunctionId function, std::string_view text) {
    std::vector<Cost> ends;
    while (const std::optional<Cost> end = parse_integer<Cost>(take_word(text))) ends.push_back(*end);
    if (profile_.ranges.empty()) profile_.ranges = CostTable<FunctionId>(ends.size());
    if (ends.size() == profile_.ranges.width()) profile_.ranges.add(function, ends);
  }

  void read_comment(std::string_view line) {
    const auto is_this_mark = [&](const NodeMark& mark) { return mark.text == line; };
    const NodeMark* const node_mark = std::find_if(std::begin(kNodeMarks), std::end(kNodeMarks), is_this_mark);
    if (line == kEstimatedMark) {
      is_estimated_ = true;
    } else if (line == kDividedMark) {
      is_divided_ = true;
    } else if (line == kMayBeMoreMark) {
      may_be_more_ = true;
    } else if (line == kAnyLevelMark && node_) {
      names_.mentions()[*node_].is_any_level = true;
    } else if (node_mark != std::end(kNodeMarks) && node_) {
      graph_.nodes[*node_].*node_mark->flag = true;
    } else if (node_ && take_prefix(line, kRangesMark)) {
      read_ranges(graph_.nodes[*node_].function, line);
    } else if (node_ && take_prefix(line, kRecordedNameMark)) {
      profile_.symbols.set_recorded_name(graph_.nodes[*node_].function, profile_.symbols.strings.intern(line));
    } else if (take_prefix(line, kInlinedMark)) {
      names_.set_next_inline_site(parse_integer<std::uint32_t>(line).value_or(0));
    } else if (take_prefix(line, kNameLengthMark)) {
      names_.set_next_name_length(parse_integer<std::size_t>(line).value_or(0));
    } else {
      header_.read_comment(line);
    }
  }

  void read_header_line(std::string_view key, std::string_view value) {
    if (Header::starts_part(key) && (has_body_ || header_.has_totals()) && !header_.columns().empty()) end_part(true);
    header_.read(key, value);
    is_from_valgrind_ = header_.is_from_valgrind();
    constexpr std::size_t kUsualEvents = 32;  // valgrind has up to 20
    make_room_for_events(kUsualEvents);
  }

  void make_room_for_events(std::size_t count) {
    const std::size_t width = std::min(count, profile_.metrics.stored.size());
    constexpr std::size_t kMostNewCosts = 100'000'000;
    if (width > graph_.self.width() &&
        (width - graph_.self.width()) * (graph_.self.size() + graph_.arcs.size()) > kMostNewCosts)
      input_.fail(line_, "so many events come so late that the limit of 100 million empty costs is passed");
    graph_.self.widen(width);
    graph_.arcs.widen(width);
    const std::vector<std::size_t>& columns = header_.columns();
    columns_in_use_.assign(columns.begin(), std::ranges::find_if(columns, [&](std::size_t column) {
                             return column >= graph_.self.width();
                           }));
    part_sums_.resize(profile_.metrics.stored.size());
    block_costs_ = nullptr;
  }

  void sum_new_rows() {
    for (; summed_rows_ < graph_.self.size(); ++summed_rows_) add_costs(part_sums_, graph_.self.costs(summed_rows_));
    block_costs_ = nullptr;
  }

  bool is_simple() const { return graph_.arcs.empty() && object_ == ObjectId::none && !names_.has_function_ids(); }

  void end_part(bool has_last_newline) {
    sum_new_rows();
    header_.end_part({part_sums_, line_, has_last_newline, is_simple()});
    std::fill(part_sums_.begin(), part_sums_.end(), 0);
    position_ = {};
    has_body_ = false;
    ++part_count_;
  }

  /// Xdebug writes a block for every single call, and each part repeats the functions. Memory must not follow that.
  void compact_if_repetitive() {
    constexpr std::size_t kFewRows = 50'000;
    if (!is_repetitive() || graph_.self.size() + graph_.arcs.size() < 2 * compacted_rows_ + kFewRows) return;
    sum_new_rows();
    compact_rows(graph_);
    summed_rows_ = graph_.self.size();
    compacted_rows_ = graph_.self.size() + graph_.arcs.size();
    repeated_blocks_ = 0;
  }

  bool is_repetitive() const { return 2 * repeated_blocks_ > graph_.nodes.size(); }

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
    if (graph_.self.width() < profile_.metrics.stored.size()) {
      profile_.metrics.keep_columns(graph_.self.width());
      profile_.ranges = CostTable<FunctionId>();
    }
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
    if (is_repetitive()) compact_rows(graph_);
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
  SkippedLines skipped_;

  ObjectId object_{};
  std::optional<FileId> function_file_;
  FileId file_{};
  std::optional<NodeId> node_;
  Subpositions position_{};
  bool keeps_positions_ = options_.detail.positions;
  bool keeps_addresses_ = options_.detail.has_instructions();
  Column<std::optional<bool>, ObjectId> is_offered_;
  std::vector<FileUse> file_uses_;
  InlinedCalls inlined_{profile_.symbols};
  std::optional<NodeId> outer_node_;  // while node_ is an inlined one
  std::uint32_t own_line_ = 0;        // its last
  Cost* block_costs_ = nullptr;       // the last row, which takes further self costs that it need not be told from
  bool is_estimated_ = false;
  bool is_divided_ = false;
  bool may_be_more_ = false;

  Pending pending_ = Pending::nothing;
  Target callee_;
  bool is_callee_used_ = false;
  Arc call_;
  Target jump_target_;
  Jump jump_;

  bool has_body_ = false;
  bool is_from_valgrind_ = false;
  std::vector<std::size_t> columns_in_use_;  // the first of the header's
  std::vector<Cost> part_sums_;
  std::size_t summed_rows_ = 0;
  std::size_t repeated_blocks_ = 0;
  std::size_t compacted_rows_ = 0;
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
