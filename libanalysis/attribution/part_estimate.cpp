#include "libanalysis/attribution/part_estimate.h"

#include <cmath>

namespace profkit {

Calls CountedFlow::part_of(std::uint32_t edge, Network::Vertex vertex, Cost cost, double part_calls) const {
  const auto [from, to] = network.edges()[edge];
  Calls result{.cost = static_cast<double>(cost)};
  if (!network.is_arc(edge)) return result;
  if (evidence.is_counted(edge)) result.calls = std::max(std::round(part_calls), 1.0);
  result.end = static_cast<NodeId>(from == vertex ? to : from);
  result.arc = edge;
  return result;
}

bool CountedFlow::is_flow_of(std::uint32_t edge, Network::Vertex vertex) const {
  const auto [from, to] = network.edges()[edge];
  return from != to && edge != network.self_edge(static_cast<NodeId>(vertex));
}

DownwardEstimate::DownwardEstimate(const CountedFlow& whole, const Estimator& estimator)
    : whole_(whole), estimator_(estimator), part_prices_(whole.calls.size()), weighed_(whole.costs.size()) {}

double DownwardEstimate::calls_of(std::size_t edge, Cost part) const {
  if (!whole_.network.is_arc(edge) || part == 0) return 0;
  const double all = whole_.calls[edge];
  if (part == whole_.costs[edge]) return all;
  const auto cost = static_cast<double>(part);
  if (part_prices_[edge] == 0) return all * cost / static_cast<double>(whole_.costs[edge]);
  return std::min(cost / part_prices_[edge], all);
}

std::vector<double> DownwardEstimate::weigh(const Meeting& meeting) {
  std::vector<double> weights(meeting.leaving.size());
  if (!whole_.network.is_node(meeting.vertex)) return weights;
  Junction junction{whole_.evidence, static_cast<NodeId>(meeting.vertex)};
  double self = 0;
  for (const std::uint32_t edge : meeting.arriving) {
    const Cost part = meeting.part[edge];
    const Cost fresh = part - std::exchange(weighed_[edge], part);
    if (fresh <= 0) continue;
    const double calls = calls_of(edge, part) * static_cast<double>(fresh) / static_cast<double>(part);
    self += junction.in.emplace_back(whole_.part_of(edge, meeting.vertex, fresh, calls)).cost;
  }
  const std::size_t part_count = junction.in.size();
  if (part_count == 0) return weights;

  const auto add_rest = [&](std::uint32_t edge, std::vector<Calls>& flows) {
    const Cost rest = whole_.costs[edge] - meeting.part[edge];
    if (rest == 0 || !whole_.is_flow_of(edge, meeting.vertex)) return false;
    const double calls = calls_of(edge, whole_.costs[edge]) - calls_of(edge, meeting.part[edge]);
    flows.push_back(whole_.part_of(edge, meeting.vertex, rest, calls));
    return true;
  };
  for (const std::uint32_t edge : meeting.arriving) add_rest(edge, junction.in);
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < meeting.leaving.size(); ++place) {
    if (add_rest(meeting.leaving[place], junction.out)) places.push_back(place);
  }

  std::vector<double> calls(weights.size());
  for (const Share& share : estimator_(junction)) {
    if (share.in >= part_count) continue;
    weights[places[share.out]] += share.cost;
    calls[places[share.out]] += share.calls;
    self -= share.cost;
  }
  for (std::size_t place = 0; place < weights.size(); ++place) {
    const std::uint32_t edge = meeting.leaving[place];
    if (edge == whole_.network.self_edge(junction.node)) weights[place] = std::max(self, 0.0);
    if (calls[place] > 0) part_prices_[edge] = weights[place] / calls[place];
  }
  return weights;
}

UpwardEstimate::UpwardEstimate(const CountedFlow& whole, const Estimator& estimator)
    : whole_(whole), estimator_(estimator), weighed_(whole.costs.size()) {}

const std::vector<Share>& UpwardEstimate::shares_at(const Meeting& meeting) {
  const auto [known, is_new] = shares_.try_emplace(meeting.vertex);
  if (!is_new || !whole_.network.is_node(meeting.vertex)) return known->second;
  const auto add_flows = [&](std::span<const std::uint32_t> edges, std::vector<Calls>& flows) {
    std::vector<std::uint32_t> places;
    for (std::uint32_t place = 0; place < edges.size(); ++place) {
      const std::uint32_t edge = edges[place];
      if (whole_.costs[edge] == 0 || !whole_.is_flow_of(edge, meeting.vertex)) continue;
      const double calls = whole_.network.is_arc(edge) ? whole_.calls[edge] : 0;
      flows.push_back(whole_.part_of(edge, meeting.vertex, whole_.costs[edge], calls));
      places.push_back(place);
    }
    return places;
  };
  Junction junction{whole_.evidence, static_cast<NodeId>(meeting.vertex)};
  const std::vector<std::uint32_t> callers = add_flows(meeting.leaving, junction.in);
  const std::vector<std::uint32_t> callees = add_flows(meeting.arriving, junction.out);
  if (callers.empty()) return known->second;
  for (const Share& share : estimator_(junction))
    known->second.push_back({callers[share.in], callees[share.out], share.cost});
  return known->second;
}

std::vector<double> UpwardEstimate::weigh(const Meeting& meeting) {
  std::vector<double> weights(meeting.leaving.size());
  for (const Share& share : shares_at(meeting)) {
    const std::uint32_t edge = meeting.arriving[share.out];
    const auto fresh = static_cast<double>(meeting.part[edge] - weighed_[edge]);
    weights[share.in] += share.cost * fresh / static_cast<double>(whole_.costs[edge]);
  }
  for (const std::uint32_t edge : meeting.arriving) weighed_[edge] = meeting.part[edge];
  return weights;
}

}  // namespace profkit
