#include "libanalysis/reports/lines.h"

#include "libanalysis/measure/line_groups.h"

namespace profkit {

std::vector<LineCost> line_costs(const Profile& profile, const Metric& metric,
                                 const std::vector<FunctionId>& functions) {
  const MetricColumn columns[] = {{metric.name, metric}};
  return line_costs(profile, columns, functions);
}

std::vector<LineCost> line_costs(const Profile& profile, std::span<const MetricColumn> columns,
                                 const std::vector<FunctionId>& functions) {
  const Symbols& symbols = profile.symbols;
  FunctionSet is_wanted(symbols.functions().size());
  Column<std::size_t, FunctionId> ranks(is_wanted.size());
  for (std::size_t rank = 0; rank < functions.size(); ++rank) {
    is_wanted[functions[rank]] = true;
    ranks[functions[rank]] = rank;
  }
  const LineGroups groups(profile, is_wanted);
  const ColumnCosts costs(columns, [&](const Metric& metric) { return groups.costs(metric); });
  auto hidden = hidden_callees_by(profile, columns.front().metric,
                                  [&](const HiddenCost& row) { return line_at(symbols, row.function, row.site); });

  std::vector<LineCost> lines;
  for (const Groups::Id id : costs.leading().ids()) {
    if (!costs.has_cost(id)) continue;
    const auto [function, file, number] = groups[id];
    const GroupCost& cost = costs.leading()[id];
    lines.push_back({function, file, number, cost.self, cost.inclusive, cost.is_inclusive_estimated,
                     std::move(hidden[groups[id]])});
    if (has_several_figures(columns)) lines.back().columns = costs.figures(id);
  }
  const auto order = [&](const LineCost& line) {
    const bool is_elsewhere = line.file != symbols.functions()[line.function].file;
    return std::tuple(ranks[line.function], is_elsewhere, symbols.files[line.file], line.line);
  };
  std::sort(lines.begin(), lines.end(), [&](const LineCost& a, const LineCost& b) { return order(a) < order(b); });
  return lines;
}

}  // namespace profkit
