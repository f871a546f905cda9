#include "libanalysis/support/digraph.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace profkit {

Digraph::Digraph(std::size_t vertex_count, std::vector<Edge> edges)
    : vertex_count_(vertex_count), edges_(std::move(edges)) {}

Digraph Digraph::reversed() const {
  Digraph result = *this;
  for (auto& [from, to] : result.edges_) std::swap(from, to);
  return result;
}

Column<bool> Digraph::reachable_from(Column<bool> marked) const {
  Column<std::uint32_t> labels;
  for (const bool is_marked : marked) labels.push_back(is_marked ? 0 : kNoLabel);
  labels = spread_labels(std::move(labels));
  for (const std::size_t vertex : marked.ids()) marked[vertex] = labels[vertex] != kNoLabel;
  return marked;
}

Column<std::uint32_t> Digraph::spread_labels(Column<std::uint32_t> labels) const {
  const Buckets leaving(vertex_count_, edges_.size(), [&](std::size_t edge) { return edges_[edge].first; });
  std::vector<Vertex> pending;
  for (Vertex vertex = 0; vertex < vertex_count_; ++vertex) {
    if (labels[vertex] != kNoLabel) pending.push_back(vertex);
  }
  while (!pending.empty()) {
    const Vertex from = pending.back();
    pending.pop_back();
    for (const std::uint32_t edge : leaving[from]) {
      const Vertex to = edges_[edge].second;
      const std::uint32_t joined = join_labels(labels[to], labels[from]);
      if (std::exchange(labels[to], joined) != joined) pending.push_back(to);
    }
  }
  return labels;
}

Column<std::uint32_t> Digraph::components() const {
  using SparseGraph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                         boost::no_property, Vertex, std::uint32_t>;
  const SparseGraph graph(boost::edges_are_unsorted_multi_pass, edges_.begin(), edges_.end(),
                          static_cast<Vertex>(vertex_count_));
  Column<std::uint32_t> component(vertex_count_);
  boost::strong_components(graph,
                           boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
  return component;
}

}  // namespace profkit
