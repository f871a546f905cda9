#include "formats/perf_script/syntax.h"

#include <algorithm>
#include <utility>

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_script {
namespace {

// Where a number could be either of two fields, the width of its column tells, counting the blank before it.
constexpr std::size_t kPeriodWidth = 11;
constexpr std::size_t kAddressWidth = 17;
constexpr std::size_t kBareCpuWidth = 4;
constexpr std::size_t kPhysicalAddressWidth = 16;  // no blank comes before it

bool is_number(std::string_view word) { return !word.empty() && std::all_of(word.begin(), word.end(), is_digit); }
bool is_hex(std::string_view word) {
  return !word.empty() && word.size() <= 16 && std::all_of(word.begin(), word.end(), is_hex_digit);
}
bool is_cpu(std::string_view word) {
  return word.size() >= 5 && word.front() == '[' && word.back() == ']' && is_number(word.substr(1, word.size() - 2));
}
bool is_ids(std::string_view word) {
  const std::string_view first = take_until(word, '/');
  return parse_integer<std::int64_t>(first) && (word.empty() || parse_integer<std::int64_t>(word));
}

/// The last word of some text.
struct Tail {
  explicit Tail(std::string_view text) : end(trim_back(text).size()) {
    std::size_t start = end;
    while (start > 0 && !is_blank(text[start - 1])) --start;
    word = text.substr(start, end - start);
    before = trim_back(text.substr(0, start));
  }
  std::size_t width() const { return end - before.size() + (before.empty() ? 1 : 0); }

  std::size_t end;
  std::string_view word;
  std::string_view before;
};

// "1747.618858:"
std::optional<std::int64_t> parse_time(std::string_view word) {
  constexpr std::size_t kDecimals = 9;
  if (!word.ends_with(':') || !is_digit(word.front())) return std::nullopt;
  word.remove_suffix(1);
  const auto seconds = parse_integer<std::uint64_t>(take_until(word, '.'));
  auto fraction = parse_integer<std::uint32_t>(word);
  if (!seconds || !fraction || word.size() > kDecimals) return std::nullopt;
  for (std::size_t digits = word.size(); digits < kDecimals; ++digits) *fraction *= 10;
  constexpr std::uint64_t kSecond = 1'000'000'000;
  if (*seconds >= INT64_MAX / kSecond) return 0;  // perf puts the sums of --off-cpu at the end of time
  return static_cast<std::int64_t>(*seconds * kSecond + *fraction);
}

std::int64_t parse_period(std::string_view word) {
  const auto period = parse_integer<std::int64_t>(word);
  if (!period) throw Error("the period does not fit 63 bits");
  return *period;
}

// The command is not quoted and can hold anything, so the fields are taken from the right:
// my pool 12 [3] 20002/20002 [000] U     2026-12-31 23:08:40.664603908
void read_identity(std::string_view text, HeaderLine& header) {
  Tail tail(text);
  if (tail.word.size() > 8 && tail.word[2] == ':' && tail.word[5] == ':') tail = Tail(Tail(tail.before).before);
  if (!tail.word.empty() && tail.word.find_first_not_of("KUHGgMESp") == std::string_view::npos) {
    if (const Tail previous(tail.before); is_cpu(previous.word) || is_ids(previous.word)) tail = previous;
  }
  const auto follows_short_command = [](const Tail& ids) {  // as `perf script -L` prints it
    return is_ids(ids.word) && (ids.end == 14 || ids.end == 16 || contains(ids.word, "/"));
  };
  if (is_cpu(tail.word)) {
    header.cpu = parse_integer<std::int64_t>(tail.word.substr(1, tail.word.size() - 2));
    tail = Tail(tail.before);
  } else if (tail.width() == kBareCpuWidth && is_number(tail.word) && follows_short_command(Tail(tail.before))) {
    header.cpu = parse_integer<std::int64_t>(tail.word);
    tail = Tail(tail.before);
  }
  header.command = trim(text.substr(0, tail.end));
  if (!is_ids(tail.word)) return;
  header.command = trim(tail.before);
  header.thread = parse_integer<std::int64_t>(take_until(tail.word, '/'));
  if (!tail.word.empty()) header.process = std::exchange(header.thread, parse_integer<std::int64_t>(tail.word));
}

// my pool 12 [3] 19498    5000000
void read_identity_and_period(std::string_view text, HeaderLine& header) {
  const Tail tail(text);
  const std::string_view previous = Tail(tail.before).word;
  if (is_number(tail.word) &&
      (tail.width() >= kPeriodWidth || is_cpu(previous) || (is_ids(previous) && contains(previous, "/")))) {
    header.period = parse_period(tail.word);
    text = tail.before;
  }
  read_identity(text, header);
}

//    5000000 cpu-clock:      555951b6c155 outer+0xc (/srv/job/t)
void read_after_time(std::string_view text, HeaderLine& header) {
  std::string_view rest = text;
  std::string_view word = take_word(rest);
  if (is_number(word)) {
    std::string_view after_next = rest;
    const std::string_view next = take_word(after_next);
    if (next.ends_with(':') || text.size() - rest.size() < kAddressWidth) {
      header.period = parse_period(word);
      text = std::exchange(rest, after_next);
      word = next;
    }
  }
  if (word.ends_with(':')) header.event = word.substr(0, word.size() - 1);
  header.rest = word.ends_with(':') ? rest : text;
}

/// Where the last word that fills an address column begins, with its padding.
std::size_t find_address_column(std::string_view text) {
  std::size_t found = std::string_view::npos;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    if (is_hex(take_word(rest)) && text.size() - rest.size() - start >= kAddressWidth) found = start;
  }
  return found;
}

/// Where the parenthesis opens that `text` ends by closing. Paths and names can hold more of them.
std::size_t find_opening(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += text[at] == ')' ? 1 : (text[at] == '(' ? -1 : 0);
    if (depth == 0) return text[at] == '(' ? at : std::string_view::npos;
  }
  return std::string_view::npos;
}

std::string_view without_offset(std::string_view text) {
  const std::size_t plus = text.rfind("+0x");
  return plus != std::string_view::npos && is_hex(text.substr(plus + 3)) ? text.substr(0, plus) : text;
}

bool take_last_words(std::string_view& text, std::string_view words) {
  if (!take_suffix(text, words)) return false;
  text = trim_back(text);
  return true;
}

// #@ vector.h:12 inlined of=main.cc
SourceLine parse_own_source_line(std::string_view line) {
  SourceLine source{.file = take_word(line), .is_ours = true};
  source.line = take_last_number(source.file, ':').value_or(0);
  source.function_file = source.file;
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    source.inlined |= word == "inlined";
    if (take_prefix(word, "of=")) source.function_file = word;
  }
  return source;
}

// "4K", "2M", "N/A"
bool is_page_size(std::string_view word) {
  return word == "N/A" || (word.size() > 1 && contains("BKMGT", word.substr(word.size() - 1)) &&
                           is_number(word.substr(0, word.size() - 1)));
}

}  // namespace

std::optional<HeaderLine> parse_header(std::string_view line) {
  HeaderLine header;
  std::string_view previous;
  std::optional<std::pair<std::string_view, std::string_view>> untimed;  // the event, and what follows it
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (word.ends_with(':')) {
      if ((header.time = parse_time(word))) {
        read_identity({line.data(), word.data()}, header);
        read_after_time(rest, header);
        return header;
      }
      // Past the longest command, a time can only be part of a tracepoint's text.
      constexpr std::ptrdiff_t kLongestCommand = 16;
      if (!untimed && word.size() > 1 && (is_ids(previous) || is_cpu(previous))) {
        untimed = {word, rest};
        if (rest.data() - trim_front(line).data() > kLongestCommand) break;
      }
    }
    previous = word;
  }
  if (!untimed) return std::nullopt;
  read_identity_and_period({line.data(), untimed->first.data()}, header);
  header.event = untimed->first.substr(0, untimed->first.size() - 1);
  header.rest = untimed->second;
  return header;
}

HeaderLine parse_bare_header(std::string_view line) {
  HeaderLine header;
  const std::size_t frame = std::min(find_address_column(line), line.size());
  header.rest = line.substr(frame);
  line = line.substr(0, frame);
  if (const Tail tail(line); tail.word.ends_with(':')) {
    header.event = tail.word.substr(0, tail.word.size() - 1);
    line = tail.before;
  }
  read_identity_and_period(line, header);
  return header;
}

//  ABI:2    AX:0x8  ilen: 4 insn: 48 c1 e2 05               0 N/A 4K
std::string_view without_last_fields(std::string_view text) {
  text = trim_back(text);
  if (text.empty() || text.ends_with(')')) return text;
  for (const std::string_view start : {" ABI:", " ilen: ", " insn: ", " IPC: ", "\t\t"})
    text = text.substr(0, text.find(start));
  // A branch stack: " 0x4011a0/0x401180/P/-/-/0"
  if (const std::size_t branch = text.find("/0x"); branch != std::string_view::npos) {
    if (const Tail from(text.substr(0, branch)); from.word.starts_with("0x")) text = from.before;
  }
  Tail tail(text);
  while (is_page_size(tail.word) && tail.end - tail.before.size() == tail.word.size() + 1) tail = Tail(tail.before);
  const bool is_physical = is_hex(tail.word) && tail.word.size() < kPhysicalAddressWidth &&
                           tail.end - tail.before.size() == kPhysicalAddressWidth;
  return is_physical ? tail.before : text.substr(0, tail.end);
}

std::string_view frame_in_header(const HeaderLine& header) {
  std::string_view text = without_last_fields(header.rest.substr(0, header.rest.find(" => ")));
  if (text.empty()) return {};
  const std::size_t column = find_address_column(text);
  if (column != std::string_view::npos) text.remove_prefix(column);
  const std::optional<FrameLine> frame = parse_frame(text);
  if (!frame) return {};
  // A tracepoint, named "group:event", prints free text, which must look very much like a frame to count as one.
  const std::string_view modifiers = header.event.substr(std::min(header.event.find(':'), header.event.size()));
  const bool is_tracepoint = modifiers.find_first_not_of(":ukhIGHpPSDWeb") != std::string_view::npos;
  const bool has_object = contains(frame->object, "/") || frame->object.starts_with('[');
  return has_object || (!is_tracepoint && (column != std::string_view::npos || !frame->symbol.empty())) ? trim(text)
                                                                                                        : "";
}

// 	           2724a __libc_start_call_main+0x7a (/usr/lib/x86_64-linux-gnu/libc.so.6)
std::optional<FrameLine> parse_frame(std::string_view line) {
  const std::string_view address = take_word(line);
  if (!is_hex(address)) return std::nullopt;
  FrameLine frame{.address = parse_integer<std::uint64_t>(address, 16).value_or(0)};
  line = trim_back(line);
  frame.inlined = take_last_words(line, " (inlined)");
  std::size_t open = find_opening(line);
  if (open == std::string_view::npos && line.ends_with(')')) open = line.rfind(" (/") + 1;
  if (open != std::string_view::npos && open > 0 && is_blank(line[open - 1])) {
    std::string_view object = without_offset(line.substr(open + 1, line.size() - open - 2));
    take_last_words(object, " (deleted)");
    // Without objects, a name can end like one: "call (anonymous namespace)", "void (int)".
    const bool is_object = contains(object, "/") || object.starts_with('[') || !contains(object, " ");
    if (is_object && object != "cookie") {
      frame.object = object;
      line = line.substr(0, open);
    }
  }
  frame.symbol = without_offset(trim(line));
  return frame;
}

//   t.c:4 (inlined)
//   ld-2.29.so[11634]
std::optional<SourceLine> parse_source_line(std::string_view line) {
  if (take_prefix(line, kSourceMark)) return parse_own_source_line(line);
  if (!line.starts_with("  ") || line.size() < 3 || is_blank(line[2])) return std::nullopt;
  line = trim(without_last_fields(line));
  SourceLine source{.inlined = take_last_words(line, " (inlined)")};
  if (const std::size_t note = line.find(" (discriminator "); note != std::string_view::npos)
    line = line.substr(0, note);
  if (line.ends_with(']') || line.ends_with(":?")) return source;
  const std::size_t colon = line.rfind(':');
  const auto number = parse_integer<std::uint32_t>(line.substr(colon + 1));
  if (colon == std::string_view::npos || !number) {
    return without_offset(line) != line && !contains(line, " ") ? std::optional(source) : std::nullopt;
  }
  if (line.substr(0, colon) != "??") source = {line.substr(0, colon), *number, source.inlined};
  return source;
}

bool is_annotation(std::string_view line) {
  if (line.starts_with('#') || line.starts_with('|') || line.starts_with("PERF_RECORD_")) return true;
  return take_word(line) == "metric:";
}

bool has_only_last_fields(std::string_view line) {
  // Most frames and headers can be told at once.
  if (!line.starts_with(' ') && !line.starts_with("\t\t") && !line.starts_with("\t IPC") && !line.starts_with("0x"))
    return false;
  return trim(without_last_fields(line)).empty();
}

bool is_side_record(const HeaderLine& header) {
  const std::string_view rest = trim_front(header.rest);
  return header.event.starts_with("PERF_RECORD_") || header.event == "metric" || rest.starts_with("PERF_RECORD_") ||
         rest.starts_with("metric:");
}

}  // namespace profkit::perf_script
