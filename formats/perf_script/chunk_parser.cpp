#include "formats/perf_script/chunk_parser.h"

#include <cstring>

#include "libanalysis/support/text.h"

namespace profkit::perf_script {
namespace {

std::string_view without_line_end(std::string_view line) {
  return trim_back(line.ends_with('\n') ? line.substr(0, line.size() - 1) : line);
}

constexpr std::size_t kAddressEnd = 17;  // after a tab and 16 places

/// Frames are indented by a tab, or by the blanks that an editor made of it.
bool is_indented_as_frame(std::string_view line) {
  std::string_view rest = line;
  take_word(rest);
  return line.starts_with('\t') || (line.starts_with("  ") && line.size() - rest.size() > kAddressEnd);
}

std::optional<HeaderLine> as_header(std::string_view line, Dialect dialect) {
  if (line.empty() || line.starts_with('\t') || is_annotation(line) || has_only_last_fields(line)) return std::nullopt;
  if (dialect == Dialect::full_headers) return parse_header(line);
  if (parse_source_line(line) || (is_indented_as_frame(line) && parse_frame(line))) return std::nullopt;
  return parse_bare_header(line);
}

/// A slot of KnownLines::recent, from the length and from where perf prints the end of an address.
std::size_t glance_at(std::string_view line) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t digits = 0;
  if (line.size() >= kAddressEnd) std::memcpy(&digits, line.data() + kAddressEnd - sizeof(digits), sizeof(digits));
  return (digits + line.size()) * kGoldenRatio >> (64 - KnownLines::kRecentBits);
}

void prefetch(const StackLine& line) {
  constexpr std::size_t kCacheLine = 64;
  const auto* const start = reinterpret_cast<const char*>(&line.number);
  __builtin_prefetch(start);
  __builtin_prefetch(start + kCacheLine);
  __builtin_prefetch(start + 2 * kCacheLine);
}

[[gnu::always_inline]] inline void append(StackLine* line, ParsedChunk& chunk) {
  chunk.stack_lines.push_back(line);
  chunk.stack_line_numbers.push_back(line->number);
}

void keep_first_lines(std::size_t count, ParsedChunk& chunk) {
  chunk.stack_lines.resize(count);
  chunk.stack_line_numbers.resize(count);
}

}  // namespace

std::size_t before_last_sample(std::string_view lines, Dialect dialect) {
  for (std::size_t end = lines.size(); end > 1;) {
    const std::size_t start = lines.rfind('\n', end - 2) + 1;
    const std::string_view line = without_line_end(lines.substr(start, end - start));
    if (line.empty() && dialect == Dialect::bare_headers) return end;
    try {
      if (as_header(line, dialect)) return start;
    } catch (const Error&) {
      return start;  // parse() will report it, with the line's number
    }
    end = start;
  }
  return 0;
}

void ChunkParser::parse(ParsedChunk& chunk) {
  // Code that is compiled at run time brings ever new addresses.
  constexpr std::size_t kMostKnownBytes = 128 << 20;
  if (known_->bytes > kMostKnownBytes) known_ = std::make_shared<KnownLines>();
  chunk.known = known_;
  chunk.samples.clear();
  keep_first_lines(0, chunk);
  chunk.skipped = {};
  chunk.errors.clear();
  chunk.line_count = 0;
  state_ = State::outside;
  for (std::string_view text = chunk.text.text(); !text.empty();) {
    look_up_batch(text);
    for (const Lookup& lookup : batch_) {
      ++chunk.line_count;
      if (state_ == State::in_stack && lookup.known != nullptr) {
        append(lookup.known, chunk);
        continue;
      }
      try {
        parse_line(lookup, chunk);
      } catch (const Error& error) {
        chunk.errors.emplace_back(chunk.line_count,
                                  std::string(error.what()) + ": " + excerpt(without_line_end(lookup.text)));
        state_ = State::in_side_record;  // which passes over the rest of the sample
      }
    }
  }
  chunk.ends_in_stack = state_ == State::in_stack;
}

/// The known lines outgrow the processor's cache. Step by step for many lines, it waits for them all at once.
void ChunkParser::look_up_batch(std::string_view& text) {
  constexpr std::size_t kBatchSize = 256;
  for (batch_.clear(); batch_.size() < kBatchSize && !text.empty();) {
    Lookup& next = *batch_.extend(1);
    next.text = text.substr(0, text.find('\n') + 1);
    next.recent = &known_->recent[glance_at(next.text)];
    next.known = *next.recent;
    if (next.known != nullptr) prefetch(*next.known);
    text.remove_prefix(next.text.size());
  }
  misses_.clear();
  for (Lookup& next : batch_) {
    if (next.known != nullptr && next.known->text == next.text) continue;
    next.hash = TextHash()(next.text);
    known_->by_hash.prefetch(next.hash);
    misses_.push_back(&next);
  }
  for (Lookup* const next : misses_) {
    const auto found = known_->by_hash.find(next->hash);
    next->known = found != known_->by_hash.end() ? found->second : nullptr;
    if (next->known != nullptr) prefetch(*next->known);
  }
  for (Lookup* const next : misses_) {
    if (next->known != nullptr && next->known->text != next->text) next->known = nullptr;
    if (next->known != nullptr) *next->recent = next->known;
  }
}

void ChunkParser::parse_line(const Lookup& lookup, ParsedChunk& chunk) {
  const std::string_view text = without_line_end(lookup.text);
  if (text.empty() || has_only_last_fields(text)) {
    if (state_ == State::in_stack || state_ == State::after_header) {
      state_ = dialect_ == Dialect::full_headers ? State::after_blank : State::outside;
    }
  } else if (const std::optional<HeaderLine> header = as_header(text, dialect_)) {
    start_sample(*header, chunk);
  } else if (StackLine* known = lookup.known != nullptr ? lookup.known : find_or_parse(lookup.text)) {
    add_stack_line(known, chunk);
  } else if (!is_annotation(text)) {
    chunk.skipped.add(chunk.line_count, text);
    if (state_ == State::after_blank && !text.starts_with('\t')) state_ = State::after_unknown_line;
  }
}

void ChunkParser::start_sample(const HeaderLine& header, ParsedChunk& chunk) {
  state_ = is_side_record(header) ? State::in_side_record : State::after_header;
  if (state_ == State::in_side_record) return;
  chunk.samples.push_back({header, chunk.line_count, static_cast<std::uint32_t>(chunk.stack_lines.size())});
  const std::string_view frame = frame_in_header(header);
  has_frame_from_header_ = !frame.empty();
  if (has_frame_from_header_) append(find_or_parse(frame), chunk);
}

void ChunkParser::add_stack_line(StackLine* line, ParsedChunk& chunk) {
  if (state_ == State::in_side_record) return;
  if (state_ == State::outside && dialect_ == Dialect::bare_headers) start_sample({}, chunk);
  if (state_ == State::outside || state_ == State::after_unknown_line) {
    throw Error("this frame follows no sample header that can be read");
  }
  if (line->is_source && has_frame_from_header_) return append(line, chunk);
  // With a stack below it, what looked like a frame in the header was a data address or a tracepoint's text.
  if (std::exchange(has_frame_from_header_, false)) keep_first_lines(chunk.samples.back().first_frame, chunk);
  append(line, chunk);
  state_ = State::in_stack;
}

StackLine* ChunkParser::find_or_parse(std::string_view text) {
  const std::size_t hash = TextHash()(text);
  if (const auto found = known_->by_hash.find(hash); found != known_->by_hash.end() && found->second->text == text)
    return found->second;
  const std::optional<SourceLine> source = parse_source_line(without_line_end(text));
  const std::optional<FrameLine> frame = source ? FrameLine{} : parse_frame(without_line_end(text));
  if (!frame) return nullptr;
  known_->bytes += sizeof(StackLine) + text.size();
  auto* const line = new (known_->arena.allocate(sizeof(StackLine) + text.size(), alignof(StackLine)))
      StackLine{.frame = *frame,
                .source = source.value_or(SourceLine{}),
                .is_source = source.has_value(),
                .number = known_->count++,
                .text = text};
  const char* const copy = static_cast<char*>(std::memcpy(static_cast<void*>(line + 1), text.data(), text.size()));
  for (std::string_view* part :
       {&line->text, &line->frame.symbol, &line->frame.object, &line->source.file, &line->source.function_file}) {
    if (!part->empty()) *part = {copy + (part->data() - text.data()), part->size()};
  }
  return known_->by_hash[hash] = line;
}

}  // namespace profkit::perf_script
