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
    aligns.reserve(columns.size());
    for (const Column& column : columns) aligns.push_back(column.align);
    std::vector<std::string> titles(columns.size());
    for (const std::size_t column : used_columns(columns.size(), rows)) titles[column] = columns[column].title;
    TextTable table(aligns);
    table.add(titles);
    for (const Row& row : rows) {
      std::vector<std::string> cells = row.cells;
      cells.back().insert(0, arrow_from(row.former));
      table.add(cells, shown(row.colour), row.function ? row.function->file : "");
    }
    table.print(out_, width_);
  }

  void path(std::string_view text, const std::vector<Step>& steps, const std::vector<Quote>& quotes,
            Colour colour) override {
    constexpr std::size_t kIndent = 6;
    out_ << coloured(printable(text), shown(colour)) << '\n';
    for (const Step& step : steps) {
      const std::size_t room = width_ > kIndent ? (width_ - kIndent) / (step.former.empty() ? 1 : 2) : SIZE_MAX;
      out_ << (&step == steps.data() ? "      " : "    > ") << arrow_from(fitted_name(step.former, room))
           << fitted_name(step.text, room) << '\n';
    }
    TextTable table({Align::right, Align::left, Align::left});
    for (const Quote& quote : quotes) table.add({std::string(kIndent, ' ') + quote.figure, quote.place, quote.text});
    if (!quotes.empty()) table.print(out_, width_);
  }

 private:
  Colour shown(Colour colour) const { return has_colours_ ? colour : Colour::none; }

  Output& out_;
  std::size_t width_;
  bool has_colours_;
};

}  // namespace

std::unique_ptr<Page> text_page(Output& out, std::size_t width, bool has_colours) {
  return std::make_unique<TextPage>(out, width, has_colours);
}

}  // namespace profkit
