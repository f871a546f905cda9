#include <fmt/format.h>

#include "apps/profkit/print/page.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

bool may_be_markup(char c) { return contains("\\`*_[]<>&|~!#$@", {&c, 1}); }

/// Character references are text in every position, tables included.
std::string with_references(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) result += may_be_markup(c) ? "&#" + std::to_string(c) + ';' : std::string(1, c);
  return result;
}

/// Within code nothing is markup, and forges make no links or mentions of what they find.
std::string as_span(const std::string& text) {
  if (text.empty()) return "";
  // A backquote would end the span, and a bar its cell.
  return text.find_first_of("`|") == std::string::npos ? '`' + text + '`'
                                                       : "<code>" + with_references(text) + "</code>";
}

std::string as_code(std::string_view name) {
  constexpr std::size_t kLongest = 120;
  return as_span(fitted_name(name, kLongest));
}

/// Outside a table a bar does no harm, and source is full of them.
std::string as_source(std::string_view line) {
  const std::string text = printable(line);
  return text.empty() || contains(text, "`") ? as_span(text) : '`' + text + '`';
}

/// Our own words, which can hold a metric's name or unit.
std::string as_prose(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (may_be_markup(c)) result += '\\';
    result += c;
  }
  return result;
}

class MarkdownPage : public Page {
 public:
  explicit MarkdownPage(Output& out) : out_(out) {}

  bool is_brief() const override { return true; }

  void heading(std::string_view text) override { add_block("#### " + as_prose(text)); }
  void sentence(std::string_view text, Colour colour) override { sentence_about(text, "", "", colour); }
  void sentence_about(std::string_view before, std::string_view typed, std::string_view after, Colour colour) override {
    const std::string emphasis = colour == Colour::red || colour == Colour::bold ? "**" : "";
    add_block(emphasis + as_prose(before) + as_code(typed) + as_prose(after) + emphasis);
  }

  void table(const std::vector<Column>& columns, const std::vector<Row>& rows) override {
    const std::vector<std::size_t> used = used_columns(columns.size(), rows);
    const auto line = [&](auto cell) {
      std::string text;
      for (const std::size_t column : used) text += "| " + cell(column) + ' ';
      return text + '|';
    };
    add_block(line([&](std::size_t column) { return as_prose(columns[column].title); }));
    add_line(
        line([&](std::size_t column) { return std::string(columns[column].align == Align::right ? "--:" : ":--"); }));
    for (const Row& row : rows) {
      add_line(line([&](std::size_t column) {
        if (!columns[column].holds_names) return as_prose(row.cells[column]);
        return (column + 1 == columns.size() ? arrow_from(as_code(row.former)) : "") + as_code(row.cells[column]);
      }));
    }
  }

  void path(std::string_view text, const std::vector<Step>& steps, const std::vector<Quote>& quotes,
            Colour /*colour*/) override {
    std::vector<std::string> names;
    names.reserve(steps.size());
    for (const Step& step : steps)
      names.push_back(step.function ? arrow_from(as_code(step.former)) + as_code(step.text) : as_prose(step.text));
    add_block("- " + as_prose(text) + "  \n  " + join(names, " > "));
    for (const Quote& quote : quotes)
      add_line(std::string(trim_back(
          fmt::format("  - {} at {} {}", as_prose(quote.figure), as_source(quote.place), as_source(quote.text)))));
  }

  void begin_details(std::string_view title) override {
    out_ << "\n<details><summary>" << with_references(title) << "</summary>\n";
  }
  void end_details() override {
    if (is_full_) out_ << "\nThe rest is left out, so that this fits a comment. `--format json` has it all.\n";
    out_ << "\n</details>\n";
  }

 private:
  void add_block(const std::string& text) { add_line((size_ > 0 ? "\n" : "") + text); }

  void add_line(const std::string& line) {
    constexpr std::size_t kMostBytes = 60'000;  // GitHub takes 65,536 characters, and others may add a few
    size_ += line.size() + 1;
    is_full_ |= size_ > kMostBytes;
    if (!is_full_) out_ << line << '\n';
  }

  Output& out_;
  std::size_t size_ = 0;
  bool is_full_ = false;
};

}  // namespace

std::unique_ptr<Page> markdown_page(Output& out) { return std::make_unique<MarkdownPage>(out); }

}  // namespace profkit
