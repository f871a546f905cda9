#include "libanalysis/attribution/part_estimate.h"

#include <cmath>

namespace profkit {

PartEstimate::PartEstimate(const CallEvidence& evidence, const Estimator& estimator, const Network& network, Way way,
                           const Column<Cost>& whole, Column<double> calls)
    : evidence_(evidence),
      estimator_(estimator),
      network_(network),
      way_(way),
      whole_(whole),
      calls_(std::move(calls)),
      part_prices_(calls_.size()),
      weighed_(whole.size()) {}

double PartEstimate::calls_of(std::size_t arc, Cost part) const {
  if (!network_.is_arc(arc) || part == 0) return 0;
  if (part == whole_[arc]) return calls_[arc];
  const auto cost = static_cast<double>(part);
  if (part_prices_[arc] == 0) return calls_[arc] * cost / static_cast<double>(whole_[arc]);
  return std::min(cost / part_prices_[arc], calls_[arc]);
}

Calls PartEstimate::flow(std::uint32_t edge, Network::Vertex vertex, Cost cost, double calls) const {
  const auto [from, to] = network_.edges()[edge];
  Calls result;
  if (network_.is_arc(edge)) result = evidence_.whole_arc(edge);
  result.cost = static_cast<double>(cost);
  if (result.calls > 0) result.calls = std::max(std::round(calls), 1.0);
  if (result.end) result.end = static_cast<NodeId>(from == vertex ? to : from);
  result.all_costs = {};
  return result;
}

Calls PartEstimate::rest_of(std::uint32_t edge, const Meeting& meeting) const {
  const Cost part = meeting.part[edge];
  return flow(edge, meeting.vertex, whole_[edge] - part, calls_of(edge, whole_[edge]) - calls_of(edge, part));
}

std::vector<double> PartEstimate::weigh(const Meeting& meeting) {
  std::vector<double> weights(meeting.leaving.size());
  if (!network_.is_node(meeting.vertex)) return weights;
  Junction junction{evidence_, static_cast<NodeId>(meeting.vertex)};
  const std::size_t self_edge = network_.self_edge(junction.node);
  const auto has_rest = [&](std::uint32_t edge) {
    const auto [from, to] = network_.edges()[edge];
    return from != to && edge != self_edge && whole_[edge] > meeting.part[edge];
  };

  // On the side that the part comes from, its flows are the first.
  std::vector<Calls>& near = way_ == Way::down ? junction.in : junction.out;
  double unspent = 0;
  for (const std::uint32_t edge : meeting.arriving) {
    const Cost part = meeting.part[edge];
    const Cost fresh = part - std::exchange(weighed_[edge], part);
    if (fresh <= 0) continue;
    const double calls = calls_of(edge, part) * static_cast<double>(fresh) / static_cast<double>(part);
    unspent += near.emplace_back(flow(edge, meeting.vertex, fresh, calls)).cost;
  }
  const std::size_t part_count = near.size();
  for (const std::uint32_t edge : meeting.arriving) {
    if (has_rest(edge)) near.push_back(rest_of(edge, meeting));
  }
  std::vector<Calls>& far = way_ == Way::down ? junction.out : junction.in;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < meeting.leaving.size(); ++place) {
    if (!has_rest(meeting.leaving[place])) continue;
    far.push_back(rest_of(meeting.leaving[place], meeting));
    places.push_back(place);
  }
  if (part_count == 0 || junction.in.empty()) return weights;

  std::vector<double> calls(weights.size());
  for (const Share& share : estimator_(junction)) {
    if ((way_ == Way::down ? share.in : share.out) >= part_count) continue;
    const std::size_t place = places[way_ == Way::down ? share.out : share.in];
    // On the way up, a share's calls are not those of the arc that it came by. As many of those as can be lead here.
    const double most_calls = way_ == Way::down ? HUGE_VAL : junction.in[share.in].calls;
    weights[place] += share.cost;
    calls[place] = std::min(calls[place] + share.calls, most_calls);
    unspent -= share.cost;
  }
  for (std::size_t place = 0; place < weights.size(); ++place) {
    const std::uint32_t edge = meeting.leaving[place];
    if (edge == self_edge) weights[place] = std::max(unspent, 0.0);
    if (network_.is_arc(edge) && calls[place] > 0) part_prices_[edge] = weights[place] / calls[place];
  }
  return weights;
}

}  // namespace profkit
