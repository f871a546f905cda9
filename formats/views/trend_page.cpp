#include "formats/views/trend_page.h"

#include <fmt/format.h>

#include <cmath>

#include "formats/io/xml.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/reports/change_words.h"
#include "libanalysis/reports/trend_text.h"
#include "libanalysis/support/printable.h"
#include "libanalysis/support/units.h"

namespace profkit {
namespace {

pugi::xml_node add_words(pugi::xml_node parent, const char* name, std::string_view text,
                         std::initializer_list<std::pair<const char*, std::string>> attributes = {}) {
  pugi::xml_node element = add_element(parent, name, attributes);
  element.text() = printable(text).c_str();
  return element;
}

/// Its colours suit a light page and a dark one.
class TrendChart {
 public:
  TrendChart(const Trend& trend, pugi::xml_node parent)
      : trend_(trend),
        svg_(add_element(parent, "svg",
                         {{"xmlns", "http://www.w3.org/2000/svg"},
                          {"viewBox", fmt::format("0 0 {} {}", kWidth, kHeight)},
                          {"role", "img"},
                          {"font-family", "sans-serif"},
                          {"font-size", "12"},
                          {"fill", kGrey}})) {
    for (const Trend::Point& point : trend.points) {
      low_ = std::min(low_, point.cost.cost - point.cost.margin());
      high_ = std::max(high_, point.cost.cost + point.cost.margin());
    }
    // A flat series is to look flat, whatever its last digits do.
    constexpr double kPadding = 0.1;
    const double padding = std::max({kPadding * (high_ - low_), trend.least.of(std::abs(high_)), 1.0});
    low_ = low_ >= 0 ? std::max(low_ - padding, 0.0) : low_ - padding;
    high_ += padding;
  }

  void draw() {
    add_words(svg_, "title", trend_summary(trend_));
    draw_axes();
    for (const Trend::Event& event : trend_.events) draw_band(event);
    std::string path;
    for (std::size_t index = 0; index < trend_.points.size(); ++index)
      path += fmt::format("{:.1f},{:.1f} ", x_of(index), y_of(trend_.points[index].cost.cost));
    add_element(svg_, "polyline", {{"points", path}, {"fill", "none"}, {"stroke", kBlue}, {"stroke-width", "2"}});
    for (std::size_t index = 0; index < trend_.points.size(); ++index) draw_point(index);
  }

 private:
  static constexpr double kWidth = 960, kHeight = 300, kLeft = 110, kRight = 60, kTop = 24, kBottom = 30;
  static constexpr const char* kGrey = "#80868f";
  static constexpr const char* kBlue = "#3b7dd8";

  static std::string at(double coordinate) { return fmt::format("{:.1f}", coordinate); }
  double x_of(std::size_t index) const {
    return kLeft +
           (kWidth - kLeft - kRight) * static_cast<double>(index) / static_cast<double>(trend_.points.size() - 1);
  }
  double y_of(double cost) const { return kTop + (kHeight - kTop - kBottom) * (high_ - cost) / (high_ - low_); }

  void draw_line(double x1, double y1, double x2, double y2, const char* colour) {
    add_element(
        svg_, "line",
        {{"x1", at(x1)}, {"y1", at(y1)}, {"x2", at(x2)}, {"y2", at(y2)}, {"stroke", colour}, {"opacity", "0.35"}});
  }

  void draw_axes() {
    constexpr double kGridLines = 5, kGap = 8;
    constexpr std::size_t kMostNames = 8, kWidestName = 16;
    const double rough = (high_ - low_) / kGridLines;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double spacing = std::max(power * (rough <= 2 * power ? 2 : (rough <= 5 * power ? 5 : 10)), 1.0);
    for (std::int64_t tick = std::llround(std::ceil(low_ / spacing)); static_cast<double>(tick) * spacing <= high_;
         ++tick) {
      const double cost = static_cast<double>(tick) * spacing;
      draw_line(kLeft, y_of(cost), kWidth - kRight, y_of(cost), kGrey);
      add_words(svg_, "text", readable_amount(cost, trend_.unit),
                {{"x", at(kLeft - kGap)}, {"y", at(y_of(cost) + kGap / 2)}, {"text-anchor", "end"}});
    }
    for (std::size_t index = 0; index < trend_.points.size(); index += (trend_.points.size() - 1) / kMostNames + 1) {
      add_words(svg_, "text", fitted_name(trend_.points[index].name, kWidestName),
                {{"x", at(x_of(index))}, {"y", at(kHeight - kGap)}, {"text-anchor", "middle"}});
    }
  }

  void draw_band(const Trend::Event& event) {
    constexpr double kLabelRise = 6;
    const Shift& shift = event.shift;
    const char* const colour = !event.function.empty() ? kGrey : (shift.after > shift.before ? "#e0483c" : "#2f9e55");
    add_element(svg_, "rect",
                {{"x", at(x_of(shift.from))},
                 {"y", at(kTop)},
                 {"width", at(x_of(shift.to) - x_of(shift.from))},
                 {"height", at(kHeight - kTop - kBottom)},
                 {"fill", colour},
                 {"opacity", "0.15"}});
    if (!event.function.empty()) return;
    add_words(svg_, "text", signed_percent(shift.after - shift.before, shift.before),
              {{"x", at((x_of(shift.from) + x_of(shift.to)) / 2)},
               {"y", at(kTop - kLabelRise)},
               {"text-anchor", "middle"},
               {"fill", colour}});
  }

  void draw_point(std::size_t index) {
    const auto& [name, cost, is_estimated] = trend_.points[index];
    if (cost.variance > 0)
      draw_line(x_of(index), y_of(cost.cost - cost.margin()), x_of(index), y_of(cost.cost + cost.margin()), kBlue);
    const pugi::xml_node dot = add_element(
        svg_, "circle", {{"cx", at(x_of(index))}, {"cy", at(y_of(cost.cost))}, {"r", "3.5"}, {"fill", kBlue}});
    add_words(dot, "title", name + (is_estimated ? ": ~" : ": ") + readable_amount(cost.cost, trend_.unit));
  }

  const Trend& trend_;
  pugi::xml_node svg_;
  double low_ = HUGE_VAL, high_ = -HUGE_VAL;
};

class HtmlPage : public Page {
 public:
  explicit HtmlPage(pugi::xml_node body) : body_(body) {}

  void heading(std::string_view text) override { add_words(body_, "h2", text); }
  void sentence(std::string_view text, Colour colour) override {
    add_words(body_, "p", text, {{"class", class_of(colour)}});
  }

  void table(const std::vector<Column>& columns, const std::vector<Row>& rows) override {
    const pugi::xml_node table = add_element(body_, "table");
    const std::vector<std::size_t> used = used_columns(columns.size(), rows);
    const auto add_row = [&](const char* tag, Colour colour, auto cell) {
      const pugi::xml_node row = add_element(table, "tr", {{"class", class_of(colour)}});
      for (const std::size_t column : used) {
        add_words(row, tag, cell(column), {{"class", columns[column].align == Align::right ? "figure" : ""}});
      }
    };
    add_row("th", Colour::none, [&](std::size_t column) { return columns[column].title; });
    for (const Row& row : rows) add_row("td", row.colour, [&](std::size_t column) { return row.cells[column]; });
  }

  void path(std::string_view text, const std::vector<Step>& steps, const std::vector<Quote>& quotes,
            Colour colour) override {
    constexpr std::size_t kWidestName = 100;
    sentence(text, colour);
    const pugi::xml_node list = add_element(body_, "ol");
    for (const Step& step : steps)
      add_words(list, "li", arrow_from(fitted_name(step.former, kWidestName)) + fitted_name(step.text, kWidestName));
    for (const Quote& quote : quotes)
      add_words(body_, "pre", fmt::format("{}  {}  {}", quote.figure, quote.place, quote.text));
  }

 private:
  static std::string class_of(Colour colour) { return std::string(kColourClasses[row_of(colour)]); }

  pugi::xml_node body_;
};

constexpr std::string_view kTrendHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>profkit trend</title>
<style>
:root { color-scheme: light dark; }
body { font: 14px/1.5 system-ui, sans-serif; max-width: 960px; margin: 24px auto; padding: 0 16px; }
h1 { font-size: 18px; } h2 { font-size: 15px; margin: 24px 0 4px; } p { margin: 8px 0 0; }
ol, pre { margin: 0 0 0 24px; padding: 0; font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; }
ol { list-style: "› "; white-space: normal; } pre { font-weight: bold; }
th, td { padding: 0 8px; text-align: left; } .figure { text-align: right; }
.grew { color: #e0483c; } .shrank { color: #2f9e55; } .noise { color: #80868f; }
</style>
)";

}  // namespace

std::string trend_chart(const Trend& trend) {
  pugi::xml_document document;
  TrendChart(trend, document).draw();
  std::string text;
  Output out = Output::to_string(text);
  write_xml(document, out);
  out.commit();
  return text;
}

void write_trend_page(const Trend& trend, Output& out) {
  pugi::xml_document document;
  const pugi::xml_node body = add_element(document, "body");
  add_words(body, "h1", trend_summary(trend));
  TrendChart(trend, body).draw();
  HtmlPage page(body);
  for (const Trend::Event& event : trend.events) print_event(trend, event, page);
  print_points(trend, page);
  write_xml(document, out << kTrendHead);
}

}  // namespace profkit
