#pragma once

#include <charconv>
#include <span>
#include <string>

#include "libanalysis/support/column.h"
#include "libanalysis/support/text.h"

// JSON arrays of integers, which is all the JSON that the tables hold.
namespace profkit::db {

class NumberList {
 public:
  /// Begins an array, which may be inside another.
  NumberList& open() {
    text_.push_back('[');
    return *this;
  }
  NumberList& close() {
    (text_.back() == ',' ? text_.back() : *text_.extend(1)) = ']';
    text_.push_back(',');
    return *this;
  }
  template <typename... Numbers>
  NumberList& add(Numbers... numbers) {
    (add_one(static_cast<std::int64_t>(numbers)), ...);
    return *this;
  }
  template <typename Numbers>
  NumberList& add_all(const Numbers& numbers) {
    for (const auto number : numbers) add(number);
    return *this;
  }

  NumberList& clear() {
    text_.clear();
    return *this;
  }
  std::string_view text() const { return {text_.begin(), text_.size() - 1}; }

  template <typename Numbers>
  std::string_view of(const Numbers& numbers) {
    return clear().open().add_all(numbers).close().text();
  }

 private:
  void add_one(std::int64_t number) {
    constexpr std::size_t kLongest = 21;
    char* const start = text_.extend(kLongest);
    char* end = std::to_chars(start, start + kLongest - 1, number).ptr;
    *end++ = ',';
    text_.truncate(end);
  }

  Column<char> text_;
};

/// Replaces `numbers` by all those in `text`, however they are nested.
inline void parse_numbers(std::string_view text, Column<std::int64_t>& numbers) {
  numbers.clear();
  std::int64_t* next = numbers.extend(text.size() / 2 + 1);
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    if (*at == ',' || *at == '[' || *at == ']') {
      ++at;
      continue;
    }
    const auto [after, error] = std::from_chars(at, end, *next++);
    if (error != std::errc{}) throw Error("the database is damaged: a list of numbers holds something else");
    at = after;
  }
  numbers.truncate(next);
}

}  // namespace profkit::db
