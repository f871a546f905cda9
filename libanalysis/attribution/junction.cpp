#include "libanalysis/attribution/junction.h"

#include <climits>
#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::uint64_t start_of(std::string_view name) {
  constexpr std::uint64_t kAddressBit = std::uint64_t{1} << 63;
  constexpr int kPageBits = 12;
  constexpr std::size_t kCharacters = 4;
  if (std::string_view digits = name; take_prefix(digits, "0x"))
    return kAddressBit | parse_integer<std::uint64_t>(digits, 16).value_or(0) >> kPageBits;
  const auto ends_path = [](char c) { return c == '(' || c == '<'; };
  name = {name.begin(), std::find_if(name.begin(), name.end(), ends_path)};
  name.remove_prefix(name.rfind(' ') + 1);  // a template's return type
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  std::uint64_t start = 1;
  for (const char c : name.substr(0, kCharacters)) start = start << CHAR_BIT | static_cast<unsigned char>(c);
  return start;
}

}  // namespace

Calls CallEvidence::flow(std::span<const Cost> costs, std::int64_t calls, std::optional<NodeId> end,
                         std::optional<std::uint32_t> arc) const {
  const bool is_counted = arc ? graph_.arcs[*arc].calls > 0 : graph_.counts_known;
  return {.cost = std::abs(static_cast<double>(costs[guide_])),
          .calls = is_counted ? std::max(static_cast<double>(calls), 1.0) : 0,
          .end = end,
          .arc = arc,
          .all_costs = costs};
}

Calls CallEvidence::whole_arc(std::uint32_t arc) const {
  return flow(graph_.arcs.costs(arc), graph_.arcs[arc].calls, graph_.arcs[arc].caller, arc);
}

std::uint64_t CallEvidence::name_start(NodeId id) const {
  name_starts_.resize(symbols_.functions().size());
  std::uint64_t& start = name_starts_[node(id).function];
  if (start == 0) start = start_of(symbols_.name(node(id).function));
  return start;
}

}  // namespace profkit
