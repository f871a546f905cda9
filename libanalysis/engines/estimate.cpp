#include "libanalysis/engines/estimate.h"

namespace profkit {

std::vector<Share> estimate_shares(const Junction& junction) {
  double total = 0;
  for (const Flow& in : junction.in) total += in.cost;
  std::vector<Share> shares;
  for (std::uint32_t out = 0; out < junction.out.size(); ++out) {
    for (std::uint32_t in = 0; in < junction.in.size(); ++in) {
      const double part = total > 0 ? junction.in[in].cost / total : 1.0 / static_cast<double>(junction.in.size());
      shares.push_back({in, out, part * junction.out[out].cost, part * junction.out[out].calls});
    }
  }
  return shares;
}

}  // namespace profkit
