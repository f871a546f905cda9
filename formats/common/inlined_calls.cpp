#include "formats/common/inlined_calls.h"

#include <isa-l/crc.h>

#include "libanalysis/model/call_cycles.h"

namespace profkit {
namespace {

std::uint32_t checksum_with(std::uint32_t so_far, std::string_view text) {
  return crc32_gzip_refl(so_far, reinterpret_cast<const unsigned char*>(text.data()), text.size());
}

/// Where the copies of one function were inlined.
struct InlinedUses {
  std::optional<FunctionId> host;
  bool is_inlined = false;
  bool may_nest = false;  ///< Unless the graph has no way from it back to it.
};

}  // namespace

std::uint32_t InlinedCalls::site_of(const Node& caller, std::string_view callee, const Position& line) const {
  std::uint32_t site = caller.inline_site;
  if (!caller.is_inlined()) {
    site = checksum_with(caller.level, symbols_.name(caller.function));
    site = checksum_with(site, symbols_.file(caller.function));
    site = checksum_with(site, symbols_.strings[caller.context]);
  }
  site = checksum_with(site + line.line, symbols_.files[line.file]);
  return std::max(checksum_with(site, callee), 1U);
}

void InlinedCalls::add_arcs(Graph& graph) const {
  if (calls_.empty()) return;
  CostMatrix spent(graph.self.width(), graph.nodes.size());
  for (const std::size_t row : graph.self.ids()) add_costs(spent[graph.self[row].node], graph.self.costs(row));
  for (const std::size_t row : graph.arcs.ids()) add_costs(spent[graph.arcs[row].caller], graph.arcs.costs(row));
  for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) add_costs(spent[call->caller], spent[call->callee]);
  for (const Arc& call : calls_) graph.arcs.add(call, spent[call.callee]);
}

void set_inlined_levels(Profile& profile) {
  Graph& graph = *profile.graph();
  Column<std::optional<NodeId>, NodeId> outer(graph.nodes.size());
  for (const Arc& arc : graph.arcs) {
    if (graph.nodes[arc.callee].is_inlined() && arc.caller < arc.callee) outer[arc.callee] = arc.caller;
  }
  Column<InlinedUses, FunctionId> uses(profile.symbols.functions().size());
  for (const NodeId id : graph.nodes.ids()) {
    Node& node = graph.nodes[id];
    InlinedUses& own = uses[node.function];
    own.may_nest |= !node.is_inlined();
    if (!node.is_inlined()) continue;

    NodeId host = id;
    bool is_nested = false;
    for (std::optional<NodeId> next = outer[id]; next && !is_nested; next = outer[host]) {
      host = *next;
      is_nested = graph.nodes[host].function == node.function;
    }
    node.level = Node::kOutermost + (is_nested ? 1 : 0);
    if (is_nested) continue;
    // Copies in the outermost activations of a single function are never on the stack together.
    const FunctionId function = graph.nodes[host].function;
    own.may_nest |= graph.nodes[host].level != Node::kOutermost || own.host.value_or(function) != function;
    own.host = function;
    own.is_inlined = true;
  }
  for (InlinedUses& own : uses) own.may_nest |= own.host && uses[*own.host].is_inlined;
  for (Node& node : graph.nodes) {
    const InlinedUses& own = uses[node.function];
    if (own.is_inlined && own.may_nest && node.level == Node::kOutermost) node.level = Node::kAnyLevel;
  }
  infer_levels(graph, profile.symbols);
}

}  // namespace profkit
