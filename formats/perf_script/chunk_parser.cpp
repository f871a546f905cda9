#include "formats/perf_script/chunk_parser.h"

#include <cstring>

#include "libanalysis/support/text.h"

namespace profkit::perf_script {
namespace {

std::string_view without_line_end(std::string_view line) {
  return trim_back(line.ends_with('\n') ? line.substr(0, line.size() - 1) : line);
}

/// Frames are indented by a tab, or by the blanks that an editor made of it.
bool is_indented_as_frame(std::string_view line) {
  constexpr std::size_t kAddressEnd = 17;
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
  if (known_bytes_ > kMostKnownBytes) {
    known_.clear();
    arena_.release();
    known_bytes_ = 0;
  }
  chunk.samples.clear();
  chunk.stack_lines.clear();
  chunk.skipped = {};
  chunk.errors.clear();
  chunk.line_count = 0;
  state_ = State::outside;
  previous_ = nullptr;
  for (std::string_view text = chunk.text.text(); !text.empty();) {
    if (state_ == State::in_stack) {
      StackLine* line = previous_;
      for (StackLine* next = nullptr; (next = line->next) != nullptr && text.starts_with(next->text); line = next) {
        chunk.stack_lines.push_back(next);
        text.remove_prefix(next->text.size());
        ++chunk.line_count;
      }
      previous_ = line;
      if (text.empty()) break;
    }
    const std::string_view line = text.substr(0, text.find('\n') + 1);
    text.remove_prefix(line.size());
    ++chunk.line_count;
    try {
      parse_line(line, chunk);
    } catch (const Error& error) {
      chunk.errors.emplace_back(chunk.line_count, std::string(error.what()) + ": " + excerpt(without_line_end(line)));
      state_ = State::in_side_record;  // which passes over the rest of the sample
    }
  }
  chunk.ends_in_stack = state_ == State::in_stack;
}

void ChunkParser::parse_line(std::string_view line, ParsedChunk& chunk) {
  const std::string_view text = without_line_end(line);
  if (text.empty() || has_only_last_fields(text)) {
    if (state_ == State::in_stack || state_ == State::after_header) {
      state_ = dialect_ == Dialect::full_headers ? State::after_blank : State::outside;
    }
  } else if (const std::optional<HeaderLine> header = as_header(text, dialect_)) {
    start_sample(*header, chunk);
  } else if (StackLine* known = find_or_parse(line)) {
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
  previous_ = nullptr;
  const std::string_view frame = frame_in_header(header);
  has_frame_from_header_ = !frame.empty();
  if (has_frame_from_header_) chunk.stack_lines.push_back(find_or_parse(frame));
}

void ChunkParser::add_stack_line(StackLine* line, ParsedChunk& chunk) {
  if (state_ == State::in_side_record) return;
  if (state_ == State::outside && dialect_ == Dialect::bare_headers) start_sample({}, chunk);
  if (state_ == State::outside || state_ == State::after_unknown_line) {
    throw Error("this frame follows no sample header that can be read");
  }
  if (line->is_source && has_frame_from_header_) return static_cast<void>(chunk.stack_lines.push_back(line));
  // With a stack below it, what looked like a frame in the header was a data address or a tracepoint's text.
  if (std::exchange(has_frame_from_header_, false)) chunk.stack_lines.resize(chunk.samples.back().first_frame);
  chunk.stack_lines.push_back(line);
  if (previous_ != nullptr) previous_->next = line;
  previous_ = line;
  state_ = State::in_stack;
}

StackLine* ChunkParser::find_or_parse(std::string_view text) {
  if (const auto known = known_.find(text); known != known_.end()) return *known;
  const std::optional<SourceLine> source = parse_source_line(without_line_end(text));
  const std::optional<FrameLine> frame = source ? FrameLine{} : parse_frame(without_line_end(text));
  if (!frame) return nullptr;
  known_bytes_ += sizeof(StackLine) + text.size();
  auto* const line = new (arena_.allocate(sizeof(StackLine) + text.size(), alignof(StackLine))) StackLine{
      .frame = *frame, .source = source.value_or(SourceLine{}), .is_source = source.has_value(), .text = text};
  const char* const copy = static_cast<char*>(std::memcpy(static_cast<void*>(line + 1), text.data(), text.size()));
  for (std::string_view* part :
       {&line->text, &line->frame.symbol, &line->frame.object, &line->source.file, &line->source.function_file}) {
    if (!part->empty()) *part = {copy + (part->data() - text.data()), part->size()};
  }
  return *known_.insert(line).first;
}

}  // namespace profkit::perf_script
