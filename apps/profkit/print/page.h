#pragma once

#include "apps/profkit/print/text_table.h"

namespace profkit {

/// A report of headings, sentences and tables, for a terminal or as Markdown.
class Page {
 public:
  struct Column {
    std::string title;
    Align align = Align::right;
    bool holds_names = false;  ///< Text from a profile, which must never count as markup.
  };
  struct Row {
    std::vector<std::string> cells;
    Colour colour = Colour::none;
    std::string file{};  ///< Tells it from a row that looks the same.
  };

  virtual ~Page() = default;

  virtual void heading(std::string_view text) = 0;
  virtual void sentence(std::string_view text, Colour colour) = 0;
  /// A column in which no row has anything is left out.
  virtual void table(const std::vector<Column>& columns, const std::vector<Row>& rows) = 0;
  /// A sentence, and below it a call path.
  virtual void path(std::string_view text, const std::vector<std::string>& names, Colour colour) = 0;
};

/// Unless `width` is 0, long names are cut to fit it.
std::unique_ptr<Page> text_page(Output& out, std::size_t width, bool has_colours);
std::unique_ptr<Page> markdown_page(Output& out);

}  // namespace profkit
