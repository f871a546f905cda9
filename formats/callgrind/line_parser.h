#pragma once

#include "formats/callgrind/header.h"
#include "formats/callgrind/name_tables.h"

namespace profkit::callgrind {

/// What a parser must be told by the lines before its own.
struct alignas(std::uint64_t) Layout {
  std::uint32_t event_count = 0;
  Subpositions subpositions{};
  bool adds_up_lines : 1 = false;  ///< Their positions are not wanted, so a run of cost lines may become one.
  bool has_jumps : 1 = false;

  /// Whether lines that were parsed by this one will do for `wanted`.
  bool serves(const Layout& wanted) const {
    return event_count == wanted.event_count && subpositions == wanted.subpositions &&
           (wanted.adds_up_lines || !adds_up_lines);
  }
};

struct Place {
  std::uint64_t address = 0;
  std::uint64_t line = 0;

  Position in(FileId file) const { return {file, line > UINT32_MAX ? 0 : static_cast<std::uint32_t>(line), address}; }
};

/// The subpositions of a line. Each counts from the last place, or from zero.
struct Step {
  static constexpr std::uint8_t kAddress = 1, kLine = 2;

  Place distance{};
  std::uint8_t from_zero = 0;  ///< Which of them do.

  Place from(const Place& last) const {
    return {distance.address + ((from_zero & kAddress) != 0 ? 0 : last.address),
            distance.line + ((from_zero & kLine) != 0 ? 0 : last.line)};
  }
};

enum class Key : std::uint8_t {
  costs,
  call,
  jump,
  conditional_jump,
  object,
  function_file,
  file,
  function,
  inlined_function,
  callee_object,
  callee_file,
  callee,
  jump_file,
  jump_function,
  comment,
  header,
  unknown,  ///< Of the form key=value.
  free_text,
  damaged,
};

/// It goes from one core to another, so it is kept small.
struct Line {
  [[no_unique_address]] Step step{};
  Key key{};
  bool is_id_alone = false;  ///< Then `first` is the id.
  std::uint32_t number = 0;  ///< From 1, within the parsed text.
  std::uint32_t start = 0;
  std::uint32_t first = 0;  ///< Its first number, or its name or error.
  std::uint32_t count = 0;  ///< Of its numbers.
};

/// All that can be read from lines without the names and the place that earlier ones gave.
struct ParsedLines {
  /// Takes whole lines, up to the first of the header, since that can change the layout. Cursor::kPadding must follow.
  void parse(std::string_view all_lines, Layout new_layout);

  /// A cost line's costs, a call's count, or how often a jump was executed and taken.
  std::span<const Cost> numbers_in(const Line& line) const { return {numbers.begin() + line.first, line.count}; }
  NameUse name_in(const Line& line) const {
    return line.is_id_alone ? NameUse{line.first} : NameUse{0, &names[line.first]};
  }
  std::string_view text_of(const Line& line) const;

  std::string_view text;
  Layout layout;
  std::uint32_t line_count = 0;
  Column<Line> lines;
  Column<Cost> numbers;
  Column<Name> names;
  Column<std::uint32_t> function_ids;  ///< Those that stand alone.
  std::vector<std::string> errors;
};

}  // namespace profkit::callgrind
