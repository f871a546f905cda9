#include "libanalysis/flow/partial_flow.h"

#include <absl/container/flat_hash_map.h>

#include "libanalysis/flow/max_flow.h"
#include "libanalysis/support/apportion.h"
#include "libanalysis/support/buckets.h"
#include "libanalysis/support/callers_first.h"

namespace profkit {
namespace {

using Vertex = Digraph::Vertex;

class Tracer {
 public:
  Tracer(PartQuestion question, const EdgeCosts& whole)
      : edges_(question.edges),
        belongs_(std::move(question.belongs)),
        is_open_(std::move(question.is_open)),
        weigh_(std::move(question.weigh)),
        whole_(whole),
        leaving_(is_open_.size(), edges_.size(), [&](std::size_t edge) { return edges_[edge].first; }) {}

  std::optional<PartialFlow> run() && {
    decide_by_reach();
    part_ = whole_;
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
      if (belongs_[edge] != Belongs::all) part_.costs[edge] = part_.ranges[edge].low = 0;
      if (belongs_[edge] == Belongs::none) part_.ranges[edge].high = 0;
    }
    order_vertices();
    narrow_ranges();
    spread();
    if (!balance()) return std::nullopt;
    share_loops();
    // After an earlier estimate the flow may be unable to do what is certain. Then it is at least marked.
    for (const std::size_t edge : part_.costs.ids()) part_.ranges[edge].widen_to(part_.costs[edge]);
    return PartialFlow{std::move(part_), std::move(belongs_)};
  }

 private:
  bool is_loop(std::size_t edge) const { return edges_[edge].first == edges_[edge].second; }
  bool is_free(std::size_t edge) const { return belongs_[edge] == Belongs::unknown && !is_loop(edge); }

  /// The vertices that cost from edges of this kind can get to.
  Column<bool> reached_by(Belongs kind) const {
    Column<bool> reached(is_open_.size());
    std::vector<Vertex> pending;
    const auto follow = [&](std::size_t edge, Belongs wanted) {
      const Vertex to = edges_[edge].second;
      if (belongs_[edge] != wanted || reached[to] || whole_.ranges[edge].high == 0) return;
      reached[to] = true;
      pending.push_back(to);
    };
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) follow(edge, kind);
    while (!pending.empty()) {
      const Vertex from = pending.back();
      pending.pop_back();
      for (const std::uint32_t edge : leaving_[from]) follow(edge, Belongs::unknown);
    }
    return reached;
  }

  void decide_by_reach() {
    const Column<bool> by_part = reached_by(Belongs::all);
    const Column<bool> by_rest = reached_by(Belongs::none);
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
      const Vertex from = edges_[edge].first;
      if (belongs_[edge] != Belongs::unknown || (by_part[from] && by_rest[from])) continue;
      belongs_[edge] = by_part[from] ? Belongs::all : Belongs::none;
    }
  }

  /// The vertices where the part meets the rest, callers first as far as cycles allow.
  void order_vertices() {
    constexpr Vertex kUnmixed = ~0U;
    Column<Vertex> place(is_open_.size(), kUnmixed);
    for (Vertex vertex = 0; vertex < is_open_.size(); ++vertex) {
      const auto is_free_edge = [&](std::uint32_t edge) { return is_free(edge); };
      if (std::none_of(leaving_[vertex].begin(), leaving_[vertex].end(), is_free_edge)) continue;
      place[vertex] = static_cast<Vertex>(mixed_.size());
      mixed_.push_back(vertex);
    }
    std::vector<Digraph::Edge> free;
    for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
      const auto [from, to] = edges_[edge];
      if (place[to] == kUnmixed) continue;
      arriving_[to].push_back(edge);
      if (is_free(edge)) free.emplace_back(place[from], place[to]);
    }
    const auto is_reached = [&](Vertex at) {
      const std::vector<std::uint32_t>& edges = arriving_[mixed_[at]];
      return std::any_of(edges.begin(), edges.end(),
                         [&](std::uint32_t edge) { return belongs_[edge] == Belongs::all; });
    };
    const Buckets leaving(mixed_.size(), free.size(), [&](std::size_t edge) { return free[edge].first; });
    std::vector<Vertex> order = callers_first<Vertex>(mixed_.size(), leaving, is_reached,
                                                      [&](std::uint32_t edge) { return free[edge].second; });
    const Column<std::uint32_t> component = Digraph(mixed_.size(), std::move(free)).components();
    std::stable_sort(order.begin(), order.end(), [&](Vertex a, Vertex b) { return component[a] > component[b]; });
    for (Vertex& vertex : order) vertex = mixed_[vertex];
    mixed_ = std::move(order);
  }

  Range sum_of(std::span<const std::uint32_t> edges) const {
    Range sum;
    for (const std::uint32_t edge : edges) {
      if (!is_loop(edge)) sum += part_.ranges[edge];
    }
    return sum;
  }

  /// An edge takes no more than arrives, and no less than the others leave over.
  void narrow_ranges() {
    constexpr int kSweeps = 3;
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (const Vertex vertex : mixed_) {
        const Range in = sum_of(arriving_[vertex]);
        const Range out = sum_of(leaving_[vertex]);
        for (const std::uint32_t edge : leaving_[vertex]) {
          if (!is_free(edge)) continue;
          Range& range = part_.ranges[edge];
          const Range wanted{in.low - (out.high - range.high), in.high - (out.low - range.low)};
          range = {std::clamp(wanted.low, range.low, range.high), std::clamp(wanted.high, range.low, range.high)};
        }
      }
    }
  }

  void add(std::size_t edge, Cost amount) {
    part_.costs[edge] += amount;
    excess_[edges_[edge].first] -= amount;
    excess_[edges_[edge].second] += amount;
  }

  void spread() {
    constexpr int kMostSweeps = 40;
    excess_.resize(is_open_.size());
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) add(edge, std::exchange(part_.costs[edge], 0));
    // Weighing takes time, which a crumb of the part is not worth.
    constexpr Cost kCrumbsInPart = 5'000;
    constexpr int kMostDoublings = 4;
    Cost crumb = 0;
    for (const Vertex vertex : mixed_) crumb += std::max<Cost>(excess_[vertex], 0) / kCrumbsInPart;
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      for (const Vertex vertex : mixed_) {
        // On a cycle, cost keeps coming back in ever smaller amounts.
        if (excess_[vertex] > crumb << std::min(sweep, kMostDoublings)) {
          const std::vector<double> weights = weigh_({vertex, arriving_[vertex], leaving_[vertex], part_.costs});
          pass_on(vertex, [&](std::size_t i, Cost room) { return room > 0 ? weights[i] : 0; });
        }
        if (excess_[vertex] > 0) pass_on(vertex, [](std::size_t, Cost room) { return static_cast<double>(room); });
      }
    }
  }

  /// `weight` gets the place of a leaving edge and the room that it has.
  template <typename Weight>
  void pass_on(Vertex vertex, Weight weight) {
    const std::span<const std::uint32_t> out = leaving_[vertex];
    const auto room = [&](std::size_t i) { return is_free(out[i]) ? whole_.costs[out[i]] - part_.costs[out[i]] : 0; };
    apportion(
        excess_[vertex], out.size(), [&](std::size_t i) { return weight(i, room(i)); },
        [&](std::size_t i, Cost amount) { add(out[i], weight(i, room(i)) > 0 ? std::min(amount, room(i)) : 0); });
  }

  /// Reroutes what is stuck in a cycle or before a full edge, and fetches what known edges lack. Returns whether
  /// all of that could be done.
  bool balance() {
    const auto open = static_cast<Vertex>(is_open_.size());
    const Vertex surplus = open + 1;
    const Vertex shortage = open + 2;
    std::vector<MaxFlow::Edge> network;
    Cost astray = 0;
    for (Vertex vertex = 0; vertex < open; ++vertex) {
      if (is_open_[vertex] || excess_[vertex] == 0) continue;
      add_cost(astray, std::abs(excess_[vertex]));
      network.push_back(excess_[vertex] > 0 ? MaxFlow::Edge{surplus, vertex, excess_[vertex]}
                                            : MaxFlow::Edge{vertex, shortage, -excess_[vertex]});
    }
    if (network.empty()) return true;
    std::size_t next = network.size();
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
      const auto [from, to] = edges_[edge];
      if (is_free(edge)) network.push_back({from, is_open_[to] ? open : to, whole_.costs[edge], part_.costs[edge]});
    }
    MaxFlow flow(open + 3, network);
    astray -= 2 * flow.push(surplus, shortage);
    astray -= flow.push(surplus, open);
    astray -= flow.push(open, shortage);
    for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
      if (is_free(edge)) part_.costs[edge] = flow.flow(next++);
    }
    return astray == 0;
  }

  /// Conservation says nothing about a vertex's edges to itself, so they get the share that the others have.
  void share_loops() {
    for (const Vertex vertex : mixed_) {
      double part = 0;
      double whole = 0;
      for (const std::uint32_t edge : leaving_[vertex]) {
        part += is_loop(edge) ? 0 : static_cast<double>(part_.costs[edge]);
        whole += is_loop(edge) ? 0 : static_cast<double>(whole_.costs[edge]);
      }
      for (const std::uint32_t edge : leaving_[vertex]) {
        if (!is_loop(edge) || belongs_[edge] != Belongs::unknown || whole == 0) continue;
        part_.costs[edge] =
            part < whole ? std::llround(part / whole * static_cast<double>(whole_.costs[edge])) : whole_.costs[edge];
      }
    }
  }

  const std::vector<Digraph::Edge>& edges_;
  Column<Belongs> belongs_;
  Column<bool> is_open_;
  MeetingWeigher weigh_;
  const EdgeCosts& whole_;
  const Buckets leaving_;
  absl::flat_hash_map<Vertex, std::vector<std::uint32_t>> arriving_;  // only at mixed vertices
  std::vector<Vertex> mixed_;
  EdgeCosts part_;
  Column<Cost> excess_;
};

}  // namespace

std::optional<PartialFlow> trace_part(PartQuestion question, const EdgeCosts& whole) {
  return Tracer(std::move(question), whole).run();
}

PartialFlow remainder(const EdgeCosts& whole, PartialFlow part) {
  for (const std::size_t edge : part.costs.ids()) {
    part.costs[edge] = whole.costs[edge] - part.costs[edge];
    Belongs& belongs = part.belongs[edge];
    Range& range = part.ranges[edge];
    if (belongs == Belongs::unknown) {
      range = whole.ranges[edge].without(range);
    } else {
      range = belongs == Belongs::all ? Range() : whole.ranges[edge];
      belongs = belongs == Belongs::all ? Belongs::none : Belongs::all;
    }
  }
  return part;
}

}  // namespace profkit
