#include "libanalysis/flow/balance.h"

namespace profkit {

Column<Cost> balance(std::vector<MaxFlow::Edge> edges, const Column<Cost>& excess) {
  const auto surplus = static_cast<MaxFlow::Vertex>(excess.size());
  const MaxFlow::Vertex shortage = surplus + 1;
  Column<Cost> flows(edges.size());
  for (MaxFlow::Vertex vertex = 0; vertex < surplus; ++vertex) {
    if (excess[vertex] != 0)
      edges.push_back(excess[vertex] > 0 ? MaxFlow::Edge{surplus, vertex, excess[vertex]}
                                         : MaxFlow::Edge{vertex, shortage, -excess[vertex]});
  }
  MaxFlow network(shortage + 1, edges);
  network.push(surplus, shortage);
  for (const std::size_t edge : flows.ids()) flows[edge] = network.flow(edge);
  return flows;
}

}  // namespace profkit
