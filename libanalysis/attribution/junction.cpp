#include "libanalysis/attribution/junction.h"

#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// FNV-1a, which unlike std::hash is the same everywhere.
std::uint32_t hash_of(std::string_view text) {
  constexpr std::uint32_t kBasis = 2166136261U;
  constexpr std::uint32_t kPrime = 16777619U;
  std::uint32_t hash = kBasis;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * kPrime;
  return hash;
}

CallEvidence::NameParts split_into_parts(std::string_view name) {
  if (std::string_view digits = name; take_prefix(digits, "0x"))
    return {.start = parse_integer<std::uint64_t>(digits, 16).value_or(0), .is_address = true};
  const auto ends_path = [](char c) { return c == '(' || c == '<'; };
  name = {name.begin(), std::find_if(name.begin(), name.end(), ends_path)};
  name.remove_prefix(name.rfind(' ') + 1);  // a template's return type
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));

  CallEvidence::NameParts parts;
  for (std::size_t at = 0; at < sizeof parts.start; ++at)
    parts.start = parts.start << 8 | (at < name.size() ? static_cast<unsigned char>(name[at]) : 0U);
  const std::size_t last = name.find_last_of(":._") + 1;
  parts.scope = last == 0 ? 0 : hash_of(name.substr(0, last));
  parts.last = hash_of(name.substr(last));
  return parts;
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

CallEvidence::NameParts CallEvidence::name_of(NodeId id) const {
  names_.resize(symbols_.functions().size());
  const FunctionId function = node(id).function;
  std::optional<NameParts>& parts = names_[row_of(function)];
  if (!parts) parts = split_into_parts(symbols_.name(function));
  return *parts;
}

std::optional<ObjectId> CallEvidence::next_object(NodeId id) const {
  constexpr std::uint32_t kNoArc = ~0U;
  constexpr int kMostSteps = 12;  // it may be going round a cycle
  if (dearest_arcs_.empty()) {
    dearest_arcs_ = Column<std::uint32_t, NodeId>(graph_.nodes.size(), kNoArc);
    for (std::uint32_t arc = 0; arc < graph_.arcs.size(); ++arc) {
      if (graph_.arcs[arc].caller == graph_.arcs[arc].callee) continue;
      std::uint32_t& dearest = dearest_arcs_[graph_.arcs[arc].caller];
      if (dearest == kNoArc || graph_.arcs.costs(arc)[guide_] > graph_.arcs.costs(dearest)[guide_]) dearest = arc;
    }
  }
  const ObjectId own = function_of(id).object;
  for (int step = 0; step < kMostSteps && dearest_arcs_[id] != kNoArc; ++step) {
    id = graph_.arcs[dearest_arcs_[id]].callee;
    if (function_of(id).object != own) return function_of(id).object;
  }
  return std::nullopt;
}

}  // namespace profkit
