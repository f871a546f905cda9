#pragma once

#include <string>
#include <vector>

#include "libanalysis/model/symbols.h"

namespace profkit {

enum class Colour { none, red, green, dim, bold };
/// What style sheets call them.
inline constexpr std::string_view kColourClasses[] = {"", "grew", "shrank", "noise", "strong"};

enum class Align {
  left,
  right,
  name,   ///< The last column. It is shortened as a name.
  aside,  ///< It gets only the room that the names do not need.
};

inline constexpr std::string_view kEstimateLegend = "~ estimated: the recording does not decide this figure";

/// Takes a report of headings, sentences and tables: for a terminal, as Markdown, or for a browser.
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
    std::optional<FunctionView> function{};  ///< What it is about.
    std::string former{};                    ///< That function's old name, if it is to be shown.
  };
  struct Step {
    std::string text;
    std::optional<FunctionView> function{};
    std::string former{};
  };
  /// A line of source.
  struct Quote {
    std::string figure, place, text;
  };

  virtual ~Page() = default;

  virtual void heading(std::string_view text) = 0;
  virtual void sentence(std::string_view text, Colour colour) = 0;
  /// With a part that someone typed, which must never count as markup.
  virtual void sentence_about(std::string_view before, std::string_view typed, std::string_view after, Colour colour) {
    sentence(std::string(before).append(typed).append(after), colour);
  }
  virtual void table(const std::vector<Column>& columns, const std::vector<Row>& rows) = 0;
  /// A sentence, and below it a call path and source lines.
  virtual void path(std::string_view text, const std::vector<Step>& steps, const std::vector<Quote>& quotes,
                    Colour colour) = 0;

  /// Whether it is read in passing, as a comment is. Then the verdict comes first, and the rest can be folded away.
  virtual bool is_brief() const { return false; }
  virtual void begin_details(std::string_view /*title*/) {}
  virtual void end_details() {}

 protected:
  static std::string arrow_from(const std::string& former) { return former.empty() ? "" : former + " -> "; }

  /// A column in which no row has anything is left out.
  static std::vector<std::size_t> used_columns(std::size_t count, const std::vector<Row>& rows) {
    std::vector<std::size_t> used;
    for (std::size_t column = 0; column < count; ++column) {
      if (std::ranges::any_of(rows, [&](const Row& row) { return !row.cells[column].empty(); })) used.push_back(column);
    }
    return used;
  }
};

}  // namespace profkit
