#include "libanalysis/flow/max_flow.h"

namespace profkit {

MaxFlow::MaxFlow(std::size_t vertex_count, const std::vector<Edge>& edges)
    : leaving_(vertex_count, 2 * edges.size(),
               [&](std::size_t end) { return end % 2 == 0 ? edges[end / 2].from : edges[end / 2].to; }),
      visits_(vertex_count) {
  for (const Edge& edge : edges) {
    ends_.push_back({edge.to, edge.capacity - edge.flow});
    ends_.push_back({edge.from, edge.flow});
  }
}

std::int64_t MaxFlow::push(Vertex source, Vertex sink) {
  sent_.clear();
  std::int64_t total = 0;
  while (find_depths(source, sink)) {
    while (const std::int64_t amount = augment(source, sink)) total += amount;
  }
  return total;
}

std::int64_t MaxFlow::probe(Vertex source, Vertex sink) {
  const std::int64_t total = push(source, sink);
  for (auto step = sent_.rbegin(); step != sent_.rend(); ++step) {
    ends_[step->first].room += step->second;
    ends_[step->first ^ 1].room -= step->second;
  }
  return total;
}

/// Breadth first, and no deeper than the sink.
bool MaxFlow::find_depths(Vertex source, Vertex sink) {
  visits_[source] = {++phase_};
  queue_.assign(1, source);
  for (std::size_t at = 0; at < queue_.size(); ++at) {
    for (const std::uint32_t end : leaving_[queue_[at]]) {
      const auto [to, room] = ends_[end];
      if (room == 0 || visits_[to].phase == phase_) continue;
      visits_[to] = {phase_, visits_[queue_[at]].depth + 1};
      if (to == sink) return true;
      queue_.push_back(to);
    }
  }
  return false;
}

/// Fills one shortest path.
std::int64_t MaxFlow::augment(Vertex source, Vertex sink) {
  path_.clear();
  for (Vertex at = source; at != sink;) {
    Visit& visit = visits_[at];
    const std::span<const std::uint32_t> ends = leaving_[at];
    const auto leads_on = [&](const End& end) {
      const Visit& next = visits_[end.to];
      return end.room > 0 && next.phase == phase_ && next.depth == visit.depth + 1 &&
             (end.to == sink || next.depth < visits_[sink].depth);
    };
    while (visit.next < ends.size() && !leads_on(ends_[ends[visit.next]])) ++visit.next;
    if (visit.next < ends.size()) {
      at = ends_[path_.emplace_back(ends[visit.next])].to;
    } else if (path_.empty()) {
      return 0;
    } else {
      at = ends_[path_.back() ^ 1].to;
      path_.pop_back();
      ++visits_[at].next;
    }
  }
  std::int64_t amount = INT64_MAX;
  for (const std::uint32_t end : path_) amount = std::min(amount, ends_[end].room);
  for (const std::uint32_t end : path_) {
    ends_[end].room -= amount;
    ends_[end ^ 1].room += amount;
    sent_.emplace_back(end, amount);
  }
  return amount;
}

}  // namespace profkit
