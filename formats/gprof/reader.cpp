#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cmath>

#include "formats/common/flat_profile.h"
#include "formats/gprof/gprof.h"
#include "formats/gprof/propagate.h"
#include "formats/io/lines.h"
#include "libanalysis/support/text.h"

namespace profkit::gprof {
namespace {

bool is_flat_header(std::string_view line) {
  return take_word(line) == "time" && take_word(line) == "seconds" && contains(line, "/call");
}
bool is_graph_header(std::string_view line) {
  return take_word(line) == "index" && take_word(line) == "%" && contains(line, "called");
}

/// A line's leading numbers, such as "0.03", "1/2" and "1+150048", and the name after them.
struct Row {
  explicit Row(std::string_view line) {
    for (std::string_view rest = line; count < std::size(numbers); line = rest) {
      const std::string_view word = take_word(rest);
      if (word.empty() || !is_digit(word[0]) || !std::all_of(word.begin(), word.end(), [](char c) {
            return is_digit(c) || c == '.' || c == '/' || c == '+';
          }))
        break;
      numbers[count++] = word;
    }
    name = trim(line);
  }

  std::string_view numbers[6];
  std::size_t count = 0;
  std::string_view name;
};

Cost microseconds(std::string_view seconds) {
  const std::optional<double> number = parse_decimal(seconds);
  if (!number || *number > 1e12 || *number < 0) throw Error("this is no time: " + excerpt(seconds));
  return std::llround(*number * 1e6);
}

std::int64_t call_count(std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(text);
  if (!number) throw Error("this is no number of calls: " + excerpt(text));
  return *number;
}

class Reader {
 public:
  explicit Reader(Input& input) : input_(input) {}

  Profile read() && {
    profile_.metrics.intern("time", "microseconds");
    std::uint64_t last_line = 0;
    for_each_line(input_, [&](std::uint64_t number, std::string_view line) {
      last_line = number;
      try {
        read_line(line);
      } catch (const Error& error) {
        input_.report_damage(number, error.what());
      }
    });
    if (is_in_entry_) input_.report_cut_off(last_line, "its last entry has no line of dashes");
    if (entries_.empty()) {
      profile_.body = flat_graph(flat_rows_, symbols_, input_, "gprof without -p prints them");
    } else {
      profile_.body = finish_graph();
    }
    return std::move(profile_);
  }

 private:
  enum class Part { prose, flat, graph };
  struct Entry {
    FunctionId function{};
    std::uint32_t index = 0;
    std::optional<Cost> self{};
    std::int64_t calls = 0;  // from other functions
  };
  struct Call {
    NodeId other{};
    std::int64_t count = 0;
  };

  void read_line(std::string_view line) {
    if (std::string_view rest = line; take_prefix(rest, "Each sample counts as ")) {
      profile_.metadata.period = {microseconds(take_word(rest)), "time", "microseconds"};
      if (trim(rest) != "seconds.") throw Error("its samples do not count seconds");

    } else if (is_flat_header(line) || is_graph_header(line)) {
      const Part part = is_flat_header(line) ? Part::flat : Part::graph;
      if (!entries_.empty() || (part == Part::flat && !flat_rows_.empty()))
        throw Error("a second report begins here; keep each in a file of its own");
      part_ = part;
    } else if (part_ == Part::flat) {
      read_flat_line(Row(line));
    } else if (part_ == Part::graph) {
      read_graph_line(line);
    }
  }

  // " 58.91  0.20  0.20  36  5.56  5.56  leaf(unsigned long)"
  void read_flat_line(const Row& row) {
    if (row.count == 0) {
      part_ = Part::prose;
      return;
    }
    if ((row.count != 3 && row.count != 6) || row.name.empty())
      throw Error("this line of the flat profile is incomplete");
    flat_rows_.push_back({function_named(row.name), microseconds(row.numbers[2]),
                          row.count > 3 ? std::optional(call_count(row.numbers[3])) : std::nullopt});
  }

  //           0.03  0.07  1/2  main [1]                 a caller
  // [4]  42.5  0.00  0.14  26  pong(int) <cycle 1> [4]
  //                        26  ping(int) <cycle 1> [5]  a callee
  void read_graph_line(std::string_view line) {
    if (line.starts_with("----")) {
      callers_.clear();
      current_.reset();
      is_in_entry_ = is_whole_cycle_ = false;
      return;
    }
    const bool is_primary = line.starts_with('[');
    if (is_primary) take_word(line);
    const Row row(line);
    if (row.count == 0 && row.name != "<spontaneous>") {
      if (is_in_entry_) throw Error("this is no line of the call graph: " + excerpt(trim(line)));
      part_ = Part::prose;
      return;
    }
    is_in_entry_ = true;
    is_whole_cycle_ |= is_primary && row.name.starts_with("<cycle ");
    if (row.count == 0 || is_whole_cycle_) return;
    std::string_view called = row.numbers[row.count - 1];
    if (is_primary) {
      if (row.count < 3) throw Error("this entry lacks its times");
      current_ = node_named(row.name);
      entries_[*current_].self = microseconds(row.numbers[1]);
      entries_[*current_].calls = row.count > 3 ? call_count(take_until(called, '+')) : 0;
      for (const auto& [caller, count] : callers_) calls_[{caller, *current_}] = count;
      return;
    }
    const Call call{node_named(row.name), call_count(take_until(called, '/'))};
    if (current_) {
      calls_[{*current_, call.other}] = call.count;
    } else {
      callers_.push_back(call);
    }
  }

  /// With -l a name has its place after it: "main (work.c:12 @ 4011d6)".
  FunctionId function_named(std::string_view name) {
    const std::size_t open = name.ends_with(')') ? name.rfind(" (") : std::string_view::npos;
    if (open != std::string_view::npos && contains(name.substr(open), " @ "))
      throw Error("it is a profile of lines; run gprof without -l");
    return symbols_.intern_function("", "", name);
  }

  // "pong(int) <cycle 1> [4]", or "(4)" if that entry is not printed
  NodeId node_named(std::string_view name) {
    const char opening = name.ends_with(')') ? '(' : '[';
    std::string_view rest = name.substr(0, name.empty() ? 0 : name.size() - 1);
    const std::optional<std::uint32_t> index = take_last_number(rest, opening);
    if (!index) throw Error("this name lacks its index: " + excerpt(name));
    const auto [known, is_new] = nodes_.try_emplace(*index, static_cast<NodeId>(entries_.size()));
    if (!is_new) return known->second;
    rest = trim_back(rest);
    if (rest.ends_with('>')) rest = rest.substr(0, rest.rfind(" <cycle "));
    return entries_.push_back({function_named(rest), *index});
  }

  Graph finish_graph() {
    Column<Cost, FunctionId> unplaced(
        symbols_.functions().size());  // the flat profile also has what -e leaves out of the graph
    Column<std::uint32_t, FunctionId> namesakes(symbols_.functions().size());
    for (const FlatRow& row : flat_rows_) add_cost(unplaced[row.function], row.self);
    for (const Entry& entry : entries_) {
      add_cost(unplaced[entry.function], -entry.self.value_or(0));
      ++namesakes[entry.function];
    }
    for (const FunctionId function : unplaced.ids()) {
      if (unplaced[function] > 0 && namesakes[function] == 0) entries_.push_back({function});
    }
    Graph graph(1);
    Column<std::int64_t, NodeId> outside_calls;
    for (const Entry& entry : entries_) {
      // Static functions of several files can have one name.
      const FunctionId function =
          namesakes[entry.function] < 2
              ? entry.function
              : symbols_.intern_function("", "", fmt::format("{} [{}]", symbols_.name(entry.function), entry.index));
      graph.self.add({graph.nodes.push_back({function})})[0] =
          entry.self ? *entry.self : std::max<Cost>(std::exchange(unplaced[entry.function], 0), 0);
      outside_calls.push_back(entry.calls);
    }
    for (const auto& [ends, count] : calls_) {
      graph.arcs.add({.caller = ends.first, .callee = ends.second, .calls = count, .estimated = true});
      if (ends.first != ends.second) outside_calls[ends.second] -= std::min(count, outside_calls[ends.second]);
    }
    std::sort(graph.arcs.begin(), graph.arcs.end(),
              [](const Arc& a, const Arc& b) { return std::pair(a.caller, a.callee) < std::pair(b.caller, b.callee); });
    propagate_costs(graph, outside_calls);
    for (const Arc& arc : graph.arcs) graph.nodes[arc.caller].is_estimated |= arc.caller != arc.callee;
    return graph;
  }

  Input& input_;
  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  Part part_ = Part::prose;
  std::vector<FlatRow> flat_rows_;
  Column<Entry, NodeId> entries_;
  absl::flat_hash_map<std::uint32_t, NodeId> nodes_;
  absl::flat_hash_map<std::pair<NodeId, NodeId>, std::int64_t> calls_;
  std::vector<Call> callers_;
  std::optional<NodeId> current_;
  bool is_in_entry_ = false, is_whole_cycle_ = false;
};

}  // namespace

bool sniff(std::string_view head) {
  constexpr int kEnoughLines = 50;
  for (int lines = 0; !head.empty() && lines < kEnoughLines; ++lines) {
    const std::string_view line = take_until(head, '\n');
    if (is_flat_header(line) || is_graph_header(line)) return true;
  }
  return false;
}

Profile read(Input& input, const ReadOptions& /*options*/) { return Reader(input).read(); }

}  // namespace profkit::gprof
