#pragma once

#include "formats/io/input.h"

namespace profkit {

/// Printed Lisp data, token by token, as Emacs and Guile write it.
class LispReader {
 public:
  enum class Kind { open, close, atom, string, end };
  struct Token {
    Kind kind = Kind::end;
    std::string_view text{};  ///< Without escapes. Valid until the next token.

    bool is_atom(std::string_view name) const { return kind == Kind::atom && text == name; }
  };

  explicit LispReader(Input& input) : input_(input) {}

  /// Lists and vectors are alike. "#s(" is an atom and an opening.
  Token next();
  /// The next token, which must be of this kind. `what` names it in the error.
  Token expect(Kind kind, std::string_view what) { return check(next(), kind, what); }
  Token check(Token token, Kind kind, std::string_view what) const;
  std::int64_t integer(std::string_view what);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  /// Whether there is a byte at `at_`, after reading more if need be.
  bool has_byte() { return at_ < buffer_.size() || read_more(); }
  bool read_more();
  Token read_text(Kind kind);
  void read_escape_in_string();

  Input& input_;
  Column<char> buffer_;
  std::size_t start_ = 0;  // of the token
  std::size_t at_ = 0;
  std::uint64_t offset_ = 0;  // of the buffer
  std::string text_;
};

}  // namespace profkit
