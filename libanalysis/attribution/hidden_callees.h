#pragma once

#include <map>
#include <tuple>

#include "libanalysis/model/profile.h"

namespace profkit {

/// Tells which hidden callees are behind the self cost that the lines of a graph gain when hidden nodes go.
class HiddenCallees {
 public:
  /// Before they go.
  HiddenCallees(const Graph& graph, const NodeSet& hidden);

  /// After they have gone.
  CostTable<HiddenCost> costs_in(const Graph& graph) &&;

 private:
  struct Callee {
    std::vector<Cost> costs;  ///< Inclusive.
    bool is_estimated = false;
    bool calls_visible_code = false;
  };
  struct Line {
    std::map<FunctionId, Callee> callees;
    std::vector<Cost> gain;
    bool is_estimated = false;
  };

  void add_self_rows(const Graph& graph, Cost sign);
  static void share_out_rest(Line& line);

  std::map<std::tuple<FunctionId, FileId, std::uint32_t>, Line> lines_;
};

}  // namespace profkit
