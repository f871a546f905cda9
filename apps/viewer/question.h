#pragma once

#include "formats/requests/request.h"

namespace profkit::viewer {

/// What the page asks. It names no file: inputs and functions go by the numbers that the server gave them.
struct Question {
  /// Throws unless `json` is one.
  static Question parse(std::string json);

  std::string ask;  ///< Which answer it wants.
  /// Of the page that asks. It counts up when the page no longer wants earlier answers.
  std::string page;
  std::int64_t turn = 0;
  std::size_t known_functions = 0;

  std::size_t input = 0;
  std::optional<std::size_t> base;  ///< The input to compare it with.
  std::vector<Setting> passes;
  std::string metric;

  // Each of these is for a few kinds of question.
  std::string by;
  std::string text;
  std::optional<std::size_t> function;
  std::vector<std::size_t> zoom;
  bool inverted = false;
  bool fits_kept = false;
};

}  // namespace profkit::viewer
