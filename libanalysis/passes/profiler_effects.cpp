#include <fmt/format.h>

#include <numeric>

#include "libanalysis/engines/overhead.h"
#include "libanalysis/passes/passes.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

/// "120ns", or a bare number in the metric's unit.
struct Quantity {
  explicit Quantity(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789. "), text.size());
    const std::optional<double> parsed = parse_decimal(trim(text.substr(0, digits)));
    unit = find_unit(trim(text.substr(digits)));
    if (!parsed || (unit == nullptr && digits < text.size()))
      throw Error(fmt::format("{} is no cost such as 120ns or 12", excerpt(text)));
    number = *parsed;
  }

  double in(const Metric& metric) const {
    if (unit == nullptr) return number;
    const Unit* own = find_unit(metric.unit);
    if (own == nullptr || own->dimension != unit->dimension)
      throw Error(fmt::format("the metric '{}' counts {}", metric.name, metric.unit));
    return number * static_cast<double>(unit->size) / static_cast<double>(own->size);
  }

  double number = 0;
  const Unit* unit = nullptr;
};

/// No call can take less than the part of the overhead that lies between the profiler's two readings of the clock.
double cheapest_call(const Graph& graph, std::size_t column) {
  Column<double, NodeId> self(graph.nodes.size()), calls(graph.nodes.size());
  for (const std::size_t row : graph.self.ids())
    self[graph.self[row].node] += static_cast<double>(graph.self.costs(row)[column]);
  for (const Arc& arc : graph.arcs) calls[arc.callee] += static_cast<double>(arc.calls);
  // A few calls say little under a coarse clock.
  const double enough = calls.empty() ? 1 : std::max(*std::max_element(calls.begin(), calls.end()) / 1000, 1.0);
  double cheapest = std::numeric_limits<double>::max();
  for (const NodeId node : calls.ids()) {
    if (calls[node] >= enough) cheapest = std::min(cheapest, std::max(self[node], 0.0) / calls[node]);
  }
  return cheapest;
}

/// The highest number up to `limit` that `holds` for.
template <typename Predicate>
double highest(double limit, Predicate holds) {
  double low = 0, high = limit;
  for (int step = 0; step < 100 && high - low > 1e-9 * high; ++step)
    (holds((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

class Overhead {
 public:
  explicit Overhead(const PassInput& input) : input_(input) {
    if (!input.profile.has_call_counts())
      throw Error("the profile has no call counts; a sampling profiler adds no cost to calls");
    const std::optional<std::size_t> column = input.profile.metrics.column_of(input.metric.name);
    if (!column) throw Error(fmt::format("'{}' is derived from other metrics; pick one of those", input.metric.name));
    column_ = *column;
    cheapest_ = cheapest_call(*input.profile.graph(), column_);
  }

  SubtractOverhead of_parts(const std::vector<Quantity>& parts) const {
    const auto part = [&](std::size_t index) { return index < parts.size() ? parts[index].in(input_.metric) : 0; };
    return parts.size() == 1 && is_xdebug() ? noted(split(part(0)))
                                            : SubtractOverhead{column_, part(0), part(1), part(2)};
  }

  SubtractOverhead fitted_to(double wanted) const {
    const auto total = static_cast<double>(input_.profile.total(input_.metric));
    if (wanted > total) throw Error("that is more than the profile's total");
    const Graph& graph = *input_.profile.graph();
    const auto removed = [&](const SubtractOverhead& plan) {
      const Column<Cost, NodeId> parts = overhead_in(graph, plan);
      return static_cast<double>(std::accumulate(parts.begin(), parts.end(), Cost{0}));
    };
    // If functions would pay for their calls with more than they cost, the calls cannot be the cause.
    constexpr double kPayableShare = 0.99;
    double calls = 0, calls_by_roots = 0;  // the latter have nobody above their caller
    NodeSet is_called(graph.nodes.size());
    for (const Arc& arc : graph.arcs) is_called[arc.callee] |= arc.calls > 0;
    for (const Arc& arc : graph.arcs) {
      calls += static_cast<double>(arc.calls);
      if (!is_called[arc.caller]) calls_by_roots += static_cast<double>(arc.calls);
    }
    SubtractOverhead plan = split(highest(total, [&](double cost) {
      const double paid = removed(split(cost));
      return total - paid >= wanted && paid + 0.5 * static_cast<double>(graph.nodes.size()) >=
                                           kPayableShare * (cost * calls - split(cost).above_caller * calls_by_roots);
    }));
    constexpr double kCloseEnough = 0.001;
    if (total - removed(plan) <= (1 + kCloseEnough) * wanted + static_cast<double>(graph.nodes.size()))
      return noted(plan);
    for (const FunctionId id : input_.symbols.functions().ids())
      plan.slowed.push_back(input_.symbols.file(id) != "php:internal");
    const double share = highest(1, [&](double some) {
      plan.slowdown_share = some;
      return total - removed(plan) >= wanted;
    });
    if (share > 1 - kCloseEnough) throw Error("no overhead brings the total that low");
    plan.slowdown_share = share;
    return noted(plan);
  }

 private:
  bool is_xdebug() const { return input_.metric.name == "Time_(10ns)"; }

  SubtractOverhead split(double cost) const {
    // Xdebug writes out a function's calls after it has stopped that function's clock.
    constexpr double kXdebugWritingShare = 0.4;
    const double inner = std::min(cost / 2, cheapest_);
    const double above = is_xdebug() ? kXdebugWritingShare * (cost - inner) : 0;
    return {column_, inner, cost - inner - above, above};
  }

  SubtractOverhead noted(const SubtractOverhead& plan) const {
    input_.log.note(fmt::format("a call's overhead is taken as {:.2f}+{:.2f}+{:.2f} ({})", plan.in_callee,
                                plan.in_caller, plan.above_caller, input_.metric.unit));
    if (plan.slowdown_share > 0)
      input_.log.note(
          fmt::format("calls do not explain all of it, so code is taken to have run {:.2f} times slower too",
                      1 / (1 - plan.slowdown_share)));
    return plan;
  }

  const PassInput& input_;
  std::size_t column_ = 0;
  double cheapest_ = 0;
};

}  // namespace

Pass stitch() {
  return {.description = "--stitch", .plan = [](const PassInput&) { return Stitch{}; }, .is_guess = true};
}

Pass subtract_overhead(std::string_view cost) {
  std::string_view rest = cost;
  const bool is_total = take_prefix(rest, "total=");
  std::vector<Quantity> parts{Quantity(take_until(rest, '+'))};
  while (!rest.empty()) parts.emplace_back(take_until(rest, '+'));
  if (parts.size() > (is_total ? 1 : 3)) throw Error("it has too many parts");
  const auto plan = [=](const PassInput& input) {
    return is_total ? Overhead(input).fitted_to(parts[0].in(input.metric)) : Overhead(input).of_parts(parts);
  };
  return {.description = "--subtract-overhead " + std::string(cost),
          .plan = plan,
          .depends_on_metric = true,
          .is_guess = true};
}

}  // namespace profkit
