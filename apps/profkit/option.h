#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace profkit {

/// An option of the command line. Parsing, help, completions and the man page all follow from this.
struct Option {
  enum class Type {
    flag,
    text,
    number,
    choice,  ///< One of `words`.
    file,
    files,  ///< All words up to the next option.
    folder,
  };

  static Option flag(std::string_view name, std::string_view help) { return {Type::flag, name, "", help}; }
  /// `words` are what completion offers.
  static Option text(std::string_view name, std::string_view value_name, std::string_view help,
                     std::vector<std::string_view> words = {}) {
    return {Type::text, name, value_name, help, std::move(words)};
  }
  /// A default of 0 goes unmentioned.
  static Option number(std::string_view name, std::string_view help, std::size_t otherwise = 0) {
    return {Type::number, name, "N", help, {}, otherwise};
  }
  /// The first word is the default.
  static Option choice(std::string_view name, std::string_view value_name, std::span<const std::string_view> words) {
    return {Type::choice, name, value_name, "", {words.begin(), words.end()}};
  }
  static Option file(std::string_view name, std::string_view help) { return {Type::file, name, "FILE", help}; }
  static Option files(std::string_view name, std::string_view help) { return {Type::files, name, "FILE...", help}; }
  static Option folder(std::string_view name, std::string_view help) { return {Type::folder, name, "FOLDER", help}; }

  Option with_letter(char own) && {
    letter = own;
    return std::move(*this);
  }

  /// The help, with the choices and the default.
  std::string description() const;
  /// For a number its value, and for a choice its place. Throws if the value is none, or gives the default without one.
  std::size_t parse(const std::optional<std::string>& value) const;

  Type type;
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
  std::vector<std::string_view> words{};
  std::size_t default_number = 0;
  char letter = 0;
};

/// Null if there is none of this name.
const Option* find_option(std::span<const Option> options, std::string_view name);

}  // namespace profkit
