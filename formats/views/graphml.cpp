#include <fmt/format.h>

#include "formats/io/xml.h"
#include "formats/views/views.h"
#include "libanalysis/reports/function_graph.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/text.h"

namespace profkit {

void write_graphml(const Subject& subject, Output& output, const WriteOptions& /*options*/) {
  const Profile& profile = subject.profile;
  const std::vector<Metric> metrics = subject.metrics;
  const FunctionGraph graph(profile, metrics);
  const auto prefix = [&](std::size_t metric) { return std::string(metric + 1 < metrics.size() ? "base_" : ""); };
  pugi::xml_document document;
  // Each element is written on its own, since a document of all would take ten times the size of the file.
  const auto flush = [&] {
    write_xml(document, output);
    document.reset();
  };
  output << "<?xml version=\"1.0\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
  const auto add_key = [&](const std::string& owner, const std::string& name, const char* type) {
    add_element(document, "key",
                {{"id", owner.front() + ('_' + name)}, {"for", owner}, {"attr.name", name}, {"attr.type", type}});
  };
  for (const char* name : {"metric", "unit", "passes"}) add_key("graph", name, "string");
  for (const char* name : {"label", "object", "file"}) add_key("node", name, "string");
  for (const char* owner : {"node", "edge"}) {
    add_key(owner, "calls", "long");
    add_key(owner, "estimated", "boolean");
  }
  add_key("edge", "weight", "double");
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    for (const char* name : {"self", "inclusive"}) add_key("node", prefix(metric) + name, "long");
    add_key("edge", prefix(metric) + "cost", "long");
  }

  const auto set = [](pugi::xml_node owner, const std::string& name, const auto& value) {
    add_element(owner, "data", {{"key", (owner.parent().empty() ? 'g' : owner.name()[0]) + ('_' + name)}}).text() =
        printable(fmt::format("{}", value)).c_str();
  };
  const auto id_of = [](Groups::Id id) { return fmt::format("n{}", row_of(id)); };
  flush();
  output << "<graph id=\"calls\" edgedefault=\"directed\">\n";
  const pugi::xml_node body = document.root();
  set(body, "metric", subject.metric_name);
  set(body, "unit", metrics.back().unit);
  set(body, "passes", join(profile.metadata.passes, " "));
  for (const Groups::Id id : graph.present) {
    const FunctionView function = profile.symbols.view(static_cast<FunctionId>(id));
    const GroupCost& last = graph.costs.back()[id];
    const pugi::xml_node node = add_element(document, "node", {{"id", id_of(id)}});
    set(node, "label", function.name);
    set(node, "object", function.object);
    set(node, "file", function.file);
    for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
      set(node, prefix(metric) + "self", graph.costs[metric][id].self);
      set(node, prefix(metric) + "inclusive", graph.costs[metric][id].inclusive);
    }
    if (profile.has_call_counts() && last.has_calls) set(node, "calls", last.calls);
    set(node, "estimated", last.is_self_estimated || last.is_inclusive_estimated);
    flush();
  }
  for (std::size_t row = 0; row < graph.arcs.back().size(); ++row) {
    const GroupArc& arc = graph.arcs.back()[row];
    const pugi::xml_node edge =
        add_element(document, "edge", {{"source", id_of(arc.caller)}, {"target", id_of(arc.callee)}});
    for (std::size_t metric = 0; metric < metrics.size(); ++metric)
      set(edge, prefix(metric) + "cost", graph.arcs[metric][row].inclusive);
    set(edge, "weight", arc.inclusive);
    if (profile.has_call_counts() && arc.has_calls) set(edge, "calls", arc.calls);
    set(edge, "estimated", arc.is_inclusive_estimated);
    flush();
  }
  flush();
  output << "</graph>\n</graphml>\n";
}

}  // namespace profkit
