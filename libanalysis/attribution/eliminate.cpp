#include "libanalysis/attribution/eliminate.h"

#include <absl/container/flat_hash_map.h>

#include <queue>

#include "libanalysis/attribution/hidden_region.h"
#include "libanalysis/attribution/open_pairs.h"
#include "libanalysis/attribution/round_shares.h"
#include "libanalysis/model/call_cycles.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/job_control.h"

namespace profkit {
namespace {

/// A node, or past the nodes an entry: a call site at which visible code calls hidden code.
using Vertex = std::uint32_t;
constexpr Vertex kSelf = ~0U;  // as a target: the cost becomes self cost
constexpr Vertex kVoid = ~1U;  // as a target: an arc claimed this cost, but nobody spent it

/// Those of a graph's rows.
struct Marks {
  bool estimated = false;
  bool divided = false;

  bool any() const { return estimated || divided; }
  Marks operator|(Marks other) const { return {estimated || other.estimated, divided || other.divided}; }
  Marks& operator|=(Marks other) { return *this = *this | other; }
};

struct Entry {
  NodeId caller;
  Position site;
  Marks self{};
};

struct Edge {
  Vertex from = 0;
  Vertex to = 0;
  std::int64_t calls = 0;
  std::optional<std::uint32_t> arc{};  ///< The original arc by which most of it reaches `to`.
  Marks marks{};
  bool is_gone = false;
  std::int64_t first_calls = calls;  ///< Those of the original arc by which it leaves `from`.
};

/// How a hidden function's cost divides among its lines does not matter. How it divides among its nodes does, since
/// they can have different callers.
void resolve_divided_rows(Graph& graph, const NodeSet& hidden) {
  const NodeSet is_guessed = nodes_with_guessed_shares(graph);
  const auto resolve = [&](auto& row, NodeId node) {
    const bool matters = hidden[node] && std::exchange(row.divided, false) && is_guessed[node];
    row.estimated |= matters;
    graph.nodes[node].may_call_more |= matters;
    return matters;
  };
  for (SelfCost& row : graph.self) resolve(row, row.node);
  for (Arc& arc : graph.arcs) graph.nodes[arc.callee].may_have_more_callers |= resolve(arc, arc.caller);
}

/// Takes out one hidden node at a time, joining the edges that reach it to those that leave it.
class Eliminator {
 public:
  Eliminator(Profile& profile, NodeSet hidden, const EliminationOptions& options)
      : options_(options),
        symbols_(profile.symbols),
        graph_(*profile.graph()),
        guide_(profile.metrics.default_column()),
        hidden_(std::move(hidden)),
        node_count_(static_cast<Vertex>(graph_.nodes.size())) {}

  bool run() {
    if (options_.before_guessing && has_any(region_.is_doubtful())) options_.before_guessing();
    add_edges();
    edge_ids_.reserve(edges_.size());
    find_entries_above();
    const Buckets members(node_count_, node_count_, [&](std::size_t node) { return region_.component[node]; });
    // Callers first gives the best estimate. But down a long chain it carries all callers along, in quadratic time.
    const std::size_t most_edges = kFreeEdges + kEdgesForEach * edges_.size();
    std::vector<Vertex> rest;
    for (std::size_t component = node_count_; component-- > 0;) {
      const std::span<const Vertex> nodes = members[component];
      if (nodes.empty() || !is_junction(nodes.front())) continue;
      if (edges_.size() > most_edges) {
        rest.insert(rest.end(), nodes.begin(), nodes.end());
      } else {
        nodes.size() == 1 ? remove(nodes.front()) : remove_cheapest_first(nodes);
      }
    }
    remove_cheapest_first(rest);
    write_back();
    return has_guessed_;
  }

 private:
  // Real graphs stay far below these.
  static constexpr std::size_t kFreeEdges = 1'000'000;
  static constexpr std::size_t kEdgesForEach = 8;  // of those at the start

  struct Links {
    std::vector<std::uint32_t> in, out;
    std::int64_t in_count = 0, out_count = 0;
    Marks self{};
    Marks inherited{};  ///< Of the guesses above it, which may have left out edges to it.
    bool may_call_more = false;
  };

  static NodeId as_node(Vertex vertex) { return static_cast<NodeId>(vertex); }
  bool is_entry(Vertex vertex) const { return vertex >= node_count_; }
  bool is_junction(Vertex vertex) const {
    return vertex < node_count_ && hidden_[as_node(vertex)] && !region_.is_dead_end[as_node(vertex)];
  }
  Links& links(Vertex node) { return links_[slot_[node]]; }

  Vertex entry_at(NodeId caller, const Position& site) {
    const auto [found, is_new] = entry_ids_.try_emplace({caller, site.file, site.line, site.address});
    if (is_new) {
      found->second = node_count_ + static_cast<Vertex>(entries_.push_back({caller, site}));
      entry_self_.add_row();
      entry_self_.add_row();
    }
    return found->second;
  }

  /// The entry for cost that has no visible caller.
  Vertex outside() {
    if (!outside_) {
      const NodeId node = graph_.nodes.push_back({no_visible_caller_function(symbols_), Node::kOutermost});
      hidden_.push_back(false);
      outside_ = entry_at(node, {});
    }
    return *outside_;
  }

  void add_edges() {
    slot_.resize(node_count_);
    for (Vertex node = 0; node < node_count_; ++node) {
      if (!is_junction(node)) continue;
      slot_[node] = static_cast<std::uint32_t>(links_.size());
      const Node& own = graph_.nodes[as_node(node)];
      links_.push_back({.self = {.estimated = own.may_call_more},
                        .inherited = {.estimated = own.may_have_more_callers},
                        .may_call_more = own.may_call_more});
      node_self_.add_row();
    }
    for (const std::size_t row : graph_.self.ids()) {
      const auto node = static_cast<Vertex>(graph_.self[row].node);
      if (is_junction(node)) add_self(node, graph_.self.costs(row), {graph_.self[row].estimated});
    }
    for (const std::size_t row : graph_.arcs.ids()) {
      const Arc& arc = graph_.arcs[row];
      if (hidden_[arc.caller] ? region_.is_dead_end[arc.caller] : !hidden_[arc.callee]) continue;
      const Vertex from = hidden_[arc.caller] ? static_cast<Vertex>(arc.caller) : entry_at(arc.caller, arc.site);
      const Vertex to = region_.is_dead_end[arc.callee] ? kSelf : static_cast<Vertex>(arc.callee);
      add_edge({from, to, arc.calls, static_cast<std::uint32_t>(row), {arc.estimated, arc.divided}},
               graph_.arcs.costs(row));
    }
    for (Vertex node = 0; node < node_count_; ++node) {
      const std::span<Cost> costs = entering_[node];
      for (Cost& cost : costs) cost = std::max<Cost>(cost, 0);
      const bool is_estimated = graph_.nodes[as_node(node)].has_estimated_entry(any_cost(costs) ? 1 : 0);
      if (!hidden_[as_node(node)] || (!any_cost(costs) && !is_estimated)) continue;
      add_edge({.from = outside(), .to = is_junction(node) ? node : kSelf, .marks = {is_estimated}}, costs);
      Node& placeholder = node_at(outside());
      placeholder.is_estimated |= is_estimated;
      placeholder.may_be_root |= is_estimated;
    }
  }

  void find_entries_above() {
    Column<std::uint32_t> entries(node_count_, Digraph::kNoLabel);
    for (const Edge& edge : edges_) {
      if (is_entry(edge.from)) entries[edge.to] = Digraph::join_labels(entries[edge.to], edge.from);
    }
    entries_above_ = region_.calls.spread_labels(std::move(entries));
  }

  /// For an entry, the caller.
  Node& node_at(Vertex vertex) {
    return graph_.nodes[is_entry(vertex) ? entries_[vertex - node_count_].caller : as_node(vertex)];
  }

  void add_self(Vertex vertex, std::span<const Cost> costs, Marks marks) {
    if (is_entry(vertex)) {
      entries_[vertex - node_count_].self |= marks;
      add_costs(entry_self_[2 * (vertex - node_count_) + (marks.any() ? 1 : 0)], costs);
    } else {
      links(vertex).self |= marks;
      add_costs(node_self_[slot_[vertex]], costs);
    }
  }

  /// `costs` must not lie in edges_.
  void add_edge(const Edge& edge, std::span<const Cost> costs, bool merges = false) {
    // What a node passes to itself it also receives, so the two cancel.
    if (edge.to == kVoid || edge.from == edge.to) return;
    if (edge.to == kSelf && (merges || is_entry(edge.from))) return add_self(edge.from, costs, edge.marks);
    const auto id = static_cast<std::uint32_t>(edges_.size());
    if (merges) {
      const auto [found, is_new] = edge_ids_.try_emplace({edge.from, edge.to}, id);
      if (!is_new) {
        if (costs[guide_] > edges_.costs(found->second)[guide_]) edges_[found->second].arc = edge.arc;
        add_costs(edges_.costs(found->second), costs);
        edges_[found->second].calls += edge.calls;
        edges_[found->second].marks |= edge.marks;
        return;
      }
    }
    edges_.add(edge, costs);
    if (is_junction(edge.from)) {
      links(edge.from).out.push_back(id);
      ++links(edge.from).out_count;
    }
    if (is_junction(edge.to)) {
      links(edge.to).in.push_back(id);
      ++links(edge.to).in_count;
    }
  }

  /// Moves the edges that are still there out of the network, and their costs into `costs`.
  std::vector<Edge> detach(const std::vector<std::uint32_t>& ids, CostMatrix& costs) {
    std::vector<Edge> edges;
    edges.reserve(ids.size() + 1);  // one may follow for the outside, or for what was not spent
    costs.resize(0);
    for (const std::uint32_t id : ids) {
      Edge& edge = edges_[id];
      if (edge.is_gone) continue;
      edges.push_back(edge);
      add_costs(costs.add_row(), edges_.costs(id));
      edge.is_gone = true;
      if (is_junction(edge.from)) --links(edge.from).out_count;
      if (is_junction(edge.to)) --links(edge.to).in_count;
    }
    return edges;
  }

  /// The node whose removal adds the fewest edges goes first.
  void remove_cheapest_first(std::span<const Vertex> nodes) {
    using Candidate = std::pair<std::int64_t, Vertex>;
    const auto candidate = [&](Vertex node) { return Candidate(links(node).in_count * links(node).out_count, node); };
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    for (const Vertex node : nodes) queue.push(candidate(node));
    while (!queue.empty()) {
      const Candidate best = queue.top();
      queue.pop();
      if (candidate(best.second) > best) {
        queue.push(candidate(best.second));
      } else {
        remove(best.second);
      }
    }
  }

  void remove(Vertex node) {
    stop_if_cancelled();
    std::vector<Edge> in = detach(std::exchange(links(node).in, {}), in_costs_);
    std::vector<Edge> out = detach(std::exchange(links(node).out, {}), out_costs_);
    if (in.empty()) {
      in.push_back({outside(), node});
      in_costs_.add_row();
    }
    const std::span<const Cost> self = node_self_[slot_[node]];
    std::vector<Cost> unspent(self.size());
    for (std::size_t row = 0; row < in.size(); ++row) add_costs(unspent, in_costs_[row]);
    for (std::size_t metric = 0; metric < self.size(); ++metric) {
      for (std::size_t row = 0; row < out.size(); ++row) add_cost(unspent[metric], -out_costs_[row][metric]);
      add_cost(unspent[metric], -self[metric]);
    }
    if (any_cost(unspent)) {
      out.push_back({node, kVoid});
      add_costs(out_costs_.add_row(), unspent);
    }

    const Marks guess = judge_junction(node, in, out);

    std::vector<std::int64_t> calls(out.size());
    std::transform(out.begin(), out.end(), calls.begin(), [](const Edge& edge) { return edge.calls; });
    const CostTable<Cell> cells =
        round_shares(options_.estimator(describe(node, in, out)), in_costs_, out_costs_, calls, guide_);
    for (const std::size_t row : cells.ids()) {
      const Edge& first = in[cells[row].in];
      const Edge& second = out[cells[row].out];
      if (cells[row].calls == 0 && !any_cost(cells.costs(row))) continue;
      const Edge joined{.from = first.from,
                        .to = second.to,
                        .calls = cells[row].calls,
                        .arc = second.arc,
                        .marks = guess | first.marks | second.marks,
                        .first_calls = first.first_calls};
      add_edge(joined, cells.costs(row), true);
    }
    for (std::size_t row = 0; row < in.size(); ++row) {
      add_self(in[row].from, in_costs_[row], guess | in[row].marks | links(node).self);
    }
  }

  /// Returns the marks for all that passes through the node, and notes at both ends where arcs may be left out.
  Marks judge_junction(Vertex node, const std::vector<Edge>& in, const std::vector<Edge>& out) {
    const Links& own = links(node);
    const bool has_self = any_cost(node_self_[slot_[node]]) || own.self.any();
    const auto leads_elsewhere = [&](const Edge& edge) { return edge.to != (has_self ? kSelf : out.front().to); };
    const auto comes_from_elsewhere = [&](const Edge& edge) { return edge.from != in.front().from; };
    Marks arriving = own.inherited;
    for (const Edge& edge : in) arriving |= edge.marks;

    Marks guess;
    if (std::any_of(out.begin(), out.end(), leads_elsewhere)) {
      const bool has_choice = std::any_of(in.begin(), in.end(), comes_from_elsewhere);
      guess.estimated = has_choice && region_.is_shared[as_node(node)];
      guess.divided = has_choice && !guess.estimated && entries_above_[node] == Digraph::kSeveralLabels;
      has_guessed_ |= guess.estimated;
      guess |= arriving;
    }

    const Marks passing = guess | arriving;
    bool may_lose_arcs = own.may_call_more;
    for (const Edge& edge : out) {
      if (edge.to == kSelf || edge.to == kVoid) continue;
      const Marks marks = passing | edge.marks;
      may_lose_arcs |= marks.estimated;
      if (is_junction(edge.to)) {
        links(edge.to).inherited |= marks;
      } else {
        node_at(edge.to).may_have_more_callers |= marks.estimated;
      }
    }
    loses_arcs_[as_node(node)] = may_lose_arcs;
    for (const Edge& edge : in)
      (is_entry(edge.from) ? node_at(edge.from).may_call_more : links(edge.from).may_call_more) |= may_lose_arcs;
    return guess;
  }

  Junction describe(Vertex node, const std::vector<Edge>& in, const std::vector<Edge>& out) const {
    const auto flow = [&](const Edge& edge, Vertex end, std::span<const Cost> costs) {
      if (end == kVoid || end == outside_) return evidence_.flow(costs, edge.calls, std::nullopt, edge.arc);
      if (end == kSelf) return evidence_.flow(costs, edge.calls, graph_.arcs[*edge.arc].callee, edge.arc);
      const NodeId id = is_entry(end) ? entries_[end - node_count_].caller : as_node(end);
      return evidence_.flow(costs, edge.calls, id, edge.arc);
    };
    Junction junction{evidence_, as_node(node)};
    junction.in.reserve(in.size());
    junction.out.reserve(out.size());
    for (std::size_t row = 0; row < in.size(); ++row) {
      junction.in.push_back(flow(in[row], in[row].from, in_costs_[row]));
      junction.in.back().first_calls = static_cast<double>(in[row].first_calls);
    }
    for (std::size_t row = 0; row < out.size(); ++row)
      junction.out.push_back(flow(out[row], out[row].to, out_costs_[row]));
    return junction;
  }

  void write_back() {
    for (const std::size_t row : edges_.ids()) {
      const Edge& edge = edges_[row];
      if (edge.is_gone) continue;
      const Entry& entry = entries_[edge.from - node_count_];
      const Arc exit = graph_.arcs[*edge.arc];
      graph_.arcs.add({entry.caller, exit.callee, entry.site, edge.calls, exit.entry_address, exit.entry_line,
                       edge.marks.estimated, edge.marks.divided},
                      edges_.costs(row));
    }
    doubt_pairs_behind_guesses(graph_, symbols_.functions().size(), hidden_, region_, loses_arcs_);
    graph_.self.erase_if([&](std::size_t row) { return hidden_[graph_.self[row].node]; });
    graph_.arcs.erase_if(
        [&](std::size_t row) { return hidden_[graph_.arcs[row].caller] || hidden_[graph_.arcs[row].callee]; });
    graph_.jumps.erase_if([&](const Jump& jump) { return hidden_[jump.from] || hidden_[jump.to]; });
    for (const std::size_t row : entries_.ids()) {
      const Entry& entry = entries_[row];
      if (any_cost(entry_self_[2 * row]) || !entry.self.any())
        graph_.self.add({.node = entry.caller, .position = entry.site}, entry_self_[2 * row]);
      // Zero can be an estimate too.
      if (entry.self.any())
        graph_.self.add({entry.caller, entry.self.estimated, entry.self.divided, entry.site}, entry_self_[2 * row + 1]);
    }
    if (!hides_unlisted_calls_) return;
    for (const NodeId node : graph_.nodes.ids()) {
      if (!hidden_[node] && graph_.nodes[node].may_call_more) graph_.self.add({.node = node, .estimated = true});
    }
  }

  bool has_hidden_node_with(bool Node::*mark) const {
    bool has_one = false;
    for (const NodeId node : graph_.nodes.ids()) has_one |= hidden_[node] && graph_.nodes[node].*mark;
    return has_one;
  }

  const EliminationOptions& options_;
  Symbols& symbols_;
  Graph& graph_;
  std::size_t guide_;  // the metric that the estimate goes by
  CallEvidence evidence_{graph_, symbols_, guide_};
  NodeSet hidden_;
  Vertex node_count_;
  std::size_t width_ = graph_.self.width();
  CostMatrix entering_ = entering_costs(graph_);
  HiddenRegion region_{graph_, hidden_, entering_};
  Column<std::uint32_t> entries_above_;  // by node, as a label
  bool hides_unlisted_calls_ = has_hidden_node_with(&Node::may_have_more_callers);
  bool has_guessed_ = false;
  NodeSet loses_arcs_ = NodeSet(node_count_);

  Column<Entry> entries_;
  absl::flat_hash_map<std::tuple<NodeId, FileId, std::uint32_t, std::uint64_t>, Vertex> entry_ids_;
  CostMatrix entry_self_{width_};  // two rows for each entry: exact, then marked
  std::optional<Vertex> outside_;

  Column<std::uint32_t> slot_;  // of a junction, in the next two
  std::vector<Links> links_;
  CostMatrix node_self_{width_};
  CostTable<Edge> edges_{width_};
  absl::flat_hash_map<std::pair<Vertex, Vertex>, std::uint32_t>
      edge_ids_;  // also of edges that are gone, whose ends never come up again
  CostMatrix in_costs_{width_}, out_costs_{width_};
};

}  // namespace

bool eliminate(Profile& profile, NodeSet hidden, const EliminationOptions& options) {
  Graph& graph = *profile.graph();
  // The result can have cycles that the recording rules out, so what that proves is noted first.
  infer_levels(graph, profile.symbols);
  if (has_divided_rows(graph)) resolve_divided_rows(graph, hidden);
  return Eliminator(profile, std::move(hidden), options).run();
}

}  // namespace profkit
