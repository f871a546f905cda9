#include "formats/callgrind/line_parser.h"

#include <fmt/format.h>

#include "formats/callgrind/cursor.h"

namespace profkit::callgrind {
namespace {

constexpr bool starts_cost_line(char c) { return is_digit(c) || c == '+' || c == '-' || c == '*'; }

constexpr std::uint64_t with_letter(std::uint64_t packed, char letter) {
  return packed << 8 | static_cast<unsigned char>(letter);
}

/// A short key's letters as one number, to switch on.
constexpr std::uint64_t packed_key(std::string_view letters) {
  std::uint64_t packed = 0;
  for (const char letter : letters) packed = with_letter(packed, letter);
  return packed;
}

Key key_of_specification(std::uint64_t letters) {
  switch (letters) {
    case packed_key("calls"):
    case packed_key("rcalls"):
      return Key::call;
    case packed_key("jump"):
      return Key::jump;
    case packed_key("jcnd"):
      return Key::conditional_jump;
    case packed_key("ob"):
      return Key::object;
    case packed_key("fl"):
      return Key::function_file;
    case packed_key("fi"):
    case packed_key("fe"):
      return Key::file;
    case packed_key("fn"):
      return Key::function;
    case packed_key("cfni"):
      return Key::inlined_function;
    case packed_key("cob"):
      return Key::callee_object;
    case packed_key("cfi"):
    case packed_key("cfl"):
      return Key::callee_file;
    case packed_key("cfn"):
      return Key::callee;
    case packed_key("jfi"):
      return Key::jump_file;
    case packed_key("jfn"):
      return Key::jump_function;
    default:
      return Key::unknown;
  }
}

/// Each of its steps takes a cursor, and returns one at the end of the line.
class LineParser {
 public:
  explicit LineParser(ParsedLines& parsed) : parsed_(parsed), layout_(parsed.layout), text_(parsed.text) {}

  void run() {
    for (Cursor cursor{text_.data()}; cursor.at != text_.end(); ++cursor.at) {
      ++number_;
      cursor.skip_blanks();
      start_ = cursor.at;
      try {
        if (starts_cost_line(*start_)) {
          cursor = parse_costs(cursor);
        } else if (*start_ != '\n') {
          cursor = parse_other(cursor);
        }
      } catch (const Error& error) {
        add_line(Key::damaged, parsed_.errors.size());
        parsed_.errors.emplace_back(error.what());
        may_be_special_ = true;
        is_run_open_ = false;
        cursor = end_of_line({start_});
      }
    }
    parsed_.text = text_;
    parsed_.line_count = number_;
  }

 private:
  /// Field by field, since copying what was just written in pieces stalls the processor.
  static void set_step(Line& line, const Step& step) {
    line.step.distance.address = step.distance.address;
    line.step.distance.line = step.distance.line;
    line.step.from_zero = step.from_zero;
  }

  [[gnu::always_inline]] Line& add_line(Key key, std::size_t first = 0, const Step& step = {}) {
    Line& line = *parsed_.lines.extend(1);
    set_step(line, step);
    line.key = key;
    line.is_id_alone = false;
    line.number = number_;
    line.start = static_cast<std::uint32_t>(start_ - text_.data());
    line.first = static_cast<std::uint32_t>(first);
    line.count = 0;
    return line;
  }

  void add_number(Line& line, Cost number) {
    parsed_.numbers.push_back(number);
    ++line.count;
  }

  Cursor end_of_line(Cursor cursor) const {
    if (*cursor.at == '\n') return cursor;
    return {static_cast<const char*>(std::memchr(cursor.at, '\n', static_cast<std::size_t>(text_.end() - cursor.at)))};
  }

  /// Goes on from `step`. With `may_be_short`, those that the line lacks are 0.
  [[gnu::always_inline]] Step parse_step(Cursor& cursor, Step step = {}, bool may_be_short = false) const {
    const auto parse = [&](std::uint64_t & distance, std::uint8_t part) __attribute__((always_inline)) {
      const bool is_lacking = may_be_short && !cursor.has_more();
      const Cursor::Distance next = is_lacking ? Cursor::Distance{} : cursor.subposition();
      distance = next.value + (next.is_relative ? distance : 0);
      if (!next.is_relative) step.from_zero |= part;
    };
#pragma GCC unroll 3
    for (const Subposition kind : layout_.subpositions) {
      if (kind == Subposition::address) {
        parse(step.distance.address, Step::kAddress);
      } else if (kind == Subposition::line) {
        parse(step.distance.line, Step::kLine);
      } else if (kind == Subposition::ignored) {
        std::uint64_t unused = 0;
        parse(unused, 0);
      }
    }
    return step;
  }

  // +3 * 114 0 12
  [[gnu::always_inline]] Cursor parse_costs(Cursor cursor) {
    const Step step = parse_step(cursor, is_run_open_ ? parsed_.lines.back().step : Step{});
    Line& line = is_run_open_ ? parsed_.lines.back() : add_line(Key::costs, parsed_.numbers.size());
    set_step(line, step);
    is_run_open_ = layout_.adds_up_lines && !may_be_special_;
    may_be_special_ = false;

    Cost cost = 0;
    for (Cost& sum : std::span(parsed_.numbers.begin() + line.first, line.count)) {
      if (!cursor.take_cost(cost)) return cursor;
      add_cost(sum, cost);
    }
    while (cursor.take_cost(cost)) {
      if (line.count == layout_.event_count) fail_on_extra_cost();
      add_number(line, cost);
    }
    return cursor;
  }

  [[noreturn]] void fail_on_extra_cost() const {
    if (layout_.event_count == 0) throw Error("costs come before the events: line");
    throw Error(fmt::format("there are more costs than the {}", count_of(layout_.event_count, "event")));
  }

  Cursor parse_other(Cursor cursor) {
    is_run_open_ = false;
    std::uint64_t letters = 0;
    for (; *cursor.at >= 'a' && *cursor.at <= 'z'; ++cursor.at) letters = with_letter(letters, *cursor.at);
    if (letters == 0 || !cursor.take('=')) return parse_text(cursor, letters != 0 && *cursor.at == ':');

    cursor.skip_blanks();
    const Key key = key_of_specification(letters);
    if (key == Key::call) return parse_call(cursor);
    if (key == Key::jump || key == Key::conditional_jump) return parse_jump(cursor, key);
    return parse_name(cursor, key);
  }

  Cursor parse_text(Cursor cursor, bool is_header) {
    cursor = end_of_line(cursor);
    add_line(is_header ? Key::header : (*start_ == '#' ? Key::comment : Key::free_text));
    if (is_header) text_ = {text_.data(), cursor.at + 1};
    may_be_special_ = true;
    return cursor;
  }

  // cfn=(3846) malloc
  Cursor parse_name(Cursor cursor, Key key) {
    const bool is_function = key == Key::function || key == Key::callee || key == Key::jump_function;
    std::uint64_t id = 0;
    const bool has_id = key != Key::inlined_function && cursor.take_id(id);
    if (!cursor.has_more() && has_id && id <= UINT32_MAX) {
      add_line(key, id).is_id_alone = true;
      if (is_function) parsed_.function_ids.push_back(static_cast<std::uint32_t>(id));
      return cursor;
    }
    const Cursor end = end_of_line(cursor);
    add_line(key, parsed_.names.push_back({trim_back({cursor.at, end.at}), has_id ? std::optional(id) : std::nullopt}));
    if (is_function) parsed_.names.back().split();
    return end;
  }

  // calls=194 0x98930 3281
  Cursor parse_call(Cursor cursor) {
    const Cost calls = cursor.cost();
    if (calls < 0) throw Error("a call count is negative");
    add_number(add_line(Key::call, parsed_.numbers.size(), parse_step(cursor, {}, true)), calls);
    may_be_special_ = true;
    return end_of_line(cursor);
  }

  // jump=74 0x71562 431
  // jcnd=40/129 0x715a0 +76    valgrind: taken/executed
  // jcnd=129 40 0x715a0 +76    the specification: executed, taken
  Cursor parse_jump(Cursor cursor, Key key) {
    may_be_special_ = true;
    if (!layout_.has_jumps) {
      add_line(key);
      return end_of_line(cursor);
    }
    Cost executed = cursor.cost();
    Cost taken = executed;
    if (key == Key::conditional_jump && cursor.take('/')) {
      executed = cursor.cost();
    } else if (key == Key::conditional_jump && cursor.has_more()) {
      taken = cursor.cost();
    }
    Line& line = add_line(key, parsed_.numbers.size(), parse_step(cursor));
    add_number(line, executed);
    add_number(line, taken);
    return end_of_line(cursor);
  }

  ParsedLines& parsed_;
  const Layout layout_;
  std::string_view text_;
  const char* start_ = nullptr;
  std::uint32_t number_ = 0;
  bool may_be_special_ = true;  // the next cost line may be that of a call, a jump or a mark
  bool is_run_open_ = false;    // the next cost line is added to the last
};

}  // namespace

void ParsedLines::parse(std::string_view all_lines, Layout new_layout) {
  text = all_lines;
  layout = new_layout;
  lines.clear();
  numbers.clear();
  names.clear();
  function_ids.clear();
  errors.clear();
  LineParser(*this).run();
}

std::string_view ParsedLines::text_of(const Line& line) const {
  std::string_view rest = text.substr(line.start);
  return trim_back(take_until(rest, '\n'));
}

}  // namespace profkit::callgrind
