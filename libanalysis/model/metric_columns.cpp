#include "libanalysis/model/metric_columns.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class ColumnParser {
 public:
  ColumnParser(const Metrics& metrics, std::string_view list) : metrics_(metrics), list_(list), rest_(list) {}

  std::vector<MetricColumn> parse() && {
    std::vector<MetricColumn> columns;
    do {
      columns.push_back(column());
    } while (take(","));
    if (!trim(rest_).empty()) fail(fmt::format("{} cannot follow here", excerpt(trim(rest_))));
    return columns;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(
        fmt::format("in the metrics {}, {}; write them like 'Ir,D1mr+D1mw,(D1mr+D1mw)/Ir'", excerpt(list_), cause));
  }

  bool take(std::string_view sign) {
    rest_ = trim_front(rest_);
    return take_prefix(rest_, sign);
  }

  std::string text_since(std::string_view start) const {
    return std::string(trim(start.substr(0, start.size() - rest_.size())));
  }

  MetricColumn column() {
    const std::string_view start = rest_;
    MetricColumn result;
    result.metric = sum();
    const bool is_enclosed = is_enclosed_;
    if (take("/")) {
      result.divisor = sum();
      if (!is_enclosed || !is_enclosed_) fail("a sum in a ratio needs parentheses");
    }
    result.title = text_since(start);
    return result;
  }

  Metric sum() {
    const std::string_view start = rest_;
    const bool has_parentheses = name_length() == 0 && take("(");
    Metric result = term(1);
    bool has_one_term = true;
    while (true) {
      const bool is_added = take("+");
      if (!is_added && !take("-")) break;
      const Metric next = term(is_added ? 1 : -1);
      if (next.unit != result.unit) fail(fmt::format("{} and {} cannot be added", result.unit, next.unit));
      result.terms.insert(result.terms.end(), next.terms.begin(), next.terms.end());
      if (next.has_estimated_stacks()) result.name = next.name;
      has_one_term = false;
    }
    if (has_parentheses && !take(")")) fail("a parenthesis is not closed");
    is_enclosed_ = has_parentheses || has_one_term;
    if (has_one_term && !is_scaled_) return result;

    const bool is_estimated = result.has_estimated_stacks();
    result.name = text_since(start);
    if (is_estimated && !result.has_estimated_stacks()) result.name += kEstimatedEnding;
    result.description.clear();
    return result;
  }

  // Bm, 10*Bm, 10 Bm
  Metric term(Cost sign) {
    Cost factor = sign;
    rest_ = trim_front(rest_);
    const std::string_view digits = rest_.substr(0, name_length() > 0 ? 0 : rest_.find_first_not_of("0123456789"));
    is_scaled_ = !digits.empty();
    if (is_scaled_) {
      const std::optional<Cost> number = parse_integer<Cost>(digits);
      if (!number) fail("a factor is too large");
      factor *= *number;
      rest_.remove_prefix(digits.size());
      take("*");
    }
    Metric metric = named();
    for (Metric::Term& part : metric.terms) part.factor = multiply_cost(part.factor, factor);
    return metric;
  }

  Metric named() {
    rest_ = trim_front(rest_);
    const std::size_t known_length = name_length();
    const std::string_view name = rest_.substr(0, known_length > 0 ? known_length : rest_.find_first_of(",+/"));
    if (name.empty()) fail("a name is missing");
    rest_.remove_prefix(name.size());
    return metrics_.find(trim(name));
  }

  /// Of the longest name or unit that the rest begins with, or 0.
  std::size_t name_length() const {
    const std::string_view text = trim_front(rest_);
    std::size_t longest = 0;
    for (const Metric& metric : all_) {
      for (const std::string& name : {metric.name, metric.unit}) {
        if (!text.starts_with(name)) continue;
        const bool ends_there = text.size() == name.size() || contains(",+-/) ", text.substr(name.size(), 1));
        if (ends_there) longest = std::max(longest, name.size());
      }
    }
    return longest;
  }

  const Metrics& metrics_;
  std::vector<Metric> all_ = metrics_.all();
  std::string_view list_, rest_;
  bool is_enclosed_ = false;  // the last sum
  bool is_scaled_ = false;    // the last term
};

}  // namespace

std::optional<double> ColumnValue::number() const {
  if (divisor == 0) return std::nullopt;
  return static_cast<double>(cost) / static_cast<double>(divisor.value_or(1));
}

std::vector<MetricColumn> parse_metric_columns(const Metrics& metrics, std::string_view list) {
  if (list.empty() || metrics.column_of(list)) return {{metrics.find(list).name, metrics.find(list)}};
  return ColumnParser(metrics, list).parse();
}

Metric leading_metric(const Metrics& metrics, std::string_view list) {
  return parse_metric_columns(metrics, list).front().metric;
}

}  // namespace profkit
