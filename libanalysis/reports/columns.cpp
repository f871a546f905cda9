#include "libanalysis/reports/columns.h"

namespace profkit {

void ColumnFigures::add(const ColumnFigures& other) {
  for (const auto figure : {&ColumnFigures::self, &ColumnFigures::inclusive}) {
    ColumnValue& sum = this->*figure;
    const ColumnValue& part = other.*figure;
    add_cost(sum.cost, part.cost);
    Cost divisor = sum.divisor.value_or(0);
    add_cost(divisor, part.divisor.value_or(0));
    if (part.divisor) sum.divisor = divisor;
    sum.is_nearly_exact = !sum.is_marked() && !part.is_marked();
    sum.is_estimated |= part.is_estimated;
  }
}

ColumnCosts::ColumnCosts(std::span<const MetricColumn> columns,
                         const std::function<GroupCosts(const Metric&)>& measure) {
  for (const MetricColumn& column : columns) {
    Measured& own = columns_.emplace_back(Measured{measure(column.metric)});
    if (column.divisor) own.divisors = measure(*column.divisor);
  }
}

ColumnFigures ColumnCosts::figures(Groups::Id row, std::size_t column) const {
  const Measured& own = columns_[column];
  const ColumnFigures plain = figures_of(own.costs[row]);
  if (!own.divisors) return plain;
  const ColumnFigures divisors = figures_of((*own.divisors)[row]);
  const auto ratio = [](const ColumnValue& a, const ColumnValue& b) {
    const bool is_nearly_exact = a.is_estimated != b.is_estimated && !a.is_marked() && !b.is_marked();
    return ColumnValue{a.cost, b.cost, a.is_estimated || b.is_estimated, is_nearly_exact};
  };
  return {ratio(plain.self, divisors.self), ratio(plain.inclusive, divisors.inclusive)};
}

std::vector<ColumnFigures> ColumnCosts::figures(Groups::Id row) const {
  std::vector<ColumnFigures> all;
  for (std::size_t column = 0; column < columns_.size(); ++column) all.push_back(figures(row, column));
  return all;
}

bool ColumnCosts::has_cost(Groups::Id row) const {
  const auto is_paid = [&](const GroupCosts& costs) { return costs[row].self != 0 || costs[row].inclusive != 0; };
  return std::any_of(columns_.begin(), columns_.end(), [&](const Measured& own) {
    return is_paid(own.costs) || (own.divisors && is_paid(*own.divisors));
  });
}

ColumnValue total_of(const MetricColumn& column, const Profile& profile) {
  ColumnValue total{profile.total(column.metric), {}, profile.metadata.provenance.has_estimated_total};
  if (column.divisor) total.divisor = profile.total(*column.divisor);
  return total;
}

}  // namespace profkit
