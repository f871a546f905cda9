#include "apps/profkit/print/page.h"

#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

class TextPage : public Page {
 public:
  TextPage(Output& out, std::size_t width, bool has_colours) : out_(out), width_(width), has_colours_(has_colours) {}

  void heading(std::string_view text) override {
    out_ << '\n' << coloured(printable(text), shown(Colour::bold)) << '\n';
  }
  void sentence(std::string_view text, Colour colour) override {
    out_ << '\n' << coloured(printable(text), shown(colour)) << '\n';
  }

  void table(const std::vector<Column>& columns, const std::vector<Row>& rows) override {
    std::vector<Align> aligns;
    std::vector<std::string> titles;
    for (const Column& column : columns) {
      titles.push_back(is_used(titles.size(), rows) ? column.title : "");
      aligns.push_back(column.align);
    }
    TextTable table(aligns);
    table.add(titles);
    for (const Row& row : rows) table.add(row.cells, shown(row.colour), row.function ? row.function->file : "");
    table.print(out_, width_);
  }

  void path(std::string_view text, const std::vector<Step>& steps, Colour colour) override {
    constexpr std::size_t kIndent = 6;
    out_ << coloured(printable(text), shown(colour)) << '\n';
    for (const Step& step : steps) {
      out_ << (&step == steps.data() ? "      " : "    > ")
           << (width_ > kIndent ? fitted_name(step.text, width_ - kIndent) : printable(step.text)) << '\n';
    }
  }

 private:
  Colour shown(Colour colour) const { return has_colours_ ? colour : Colour::none; }

  Output& out_;
  std::size_t width_;
  bool has_colours_;
};

class MarkdownPage : public Page {
 public:
  explicit MarkdownPage(Output& out) : out_(out) {}

  void heading(std::string_view text) override { out_ << "\n#### " << escaped(text) << "\n\n"; }
  void sentence(std::string_view text, Colour colour) override {
    const std::string_view emphasis = colour == Colour::red ? "**" : "";
    out_ << '\n' << emphasis << escaped(text) << emphasis << '\n';
  }

  void table(const std::vector<Column>& columns, const std::vector<Row>& rows) override {
    std::vector<std::size_t> used;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (is_used(column, rows)) used.push_back(column);
    }
    const auto line = [&](auto cell) {
      for (const std::size_t column : used) out_ << "| " << cell(column) << ' ';
      out_ << "|\n";
    };
    line([&](std::size_t column) { return escaped(columns[column].title); });
    line([&](std::size_t column) { return std::string(columns[column].align == Align::right ? "--:" : ":--"); });
    for (const Row& row : rows) {
      line([&](std::size_t column) {
        return columns[column].holds_names ? code(row.cells[column]) : escaped(row.cells[column]);
      });
    }
  }

  void path(std::string_view text, const std::vector<Step>& steps, Colour /*colour*/) override {
    out_ << "- " << escaped(text) << "<br>";
    for (const Step& step : steps) out_ << (&step == steps.data() ? "" : " &gt; ") << code(step.text);
    out_ << '\n';
  }

 private:
  /// Character references are text in every position, tables included.
  static std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : printable(text)) {
      result += contains("\\`*_[]<>&|~!#$@", {&c, 1}) ? "&#" + std::to_string(c) + ';' : std::string(1, c);
    }
    return result;
  }

  /// Within code, forges make no links or mentions of what they find.
  static std::string code(std::string_view name) {
    constexpr std::size_t kLongest = 120;
    return name.empty() ? "" : "<code>" + escaped(fitted_name(name, kLongest)) + "</code>";
  }

  Output& out_;
};

}  // namespace

std::unique_ptr<Page> text_page(Output& out, std::size_t width, bool has_colours) {
  return std::make_unique<TextPage>(out, width, has_colours);
}
std::unique_ptr<Page> markdown_page(Output& out) { return std::make_unique<MarkdownPage>(out); }

}  // namespace profkit
