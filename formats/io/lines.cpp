#include "formats/io/lines.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"

namespace profkit {

void require_line_feeds(Input& input) {
  const std::string_view head = trim_back(input.peek(1 << 14));
  if (contains(head, "\r") && !contains(head, "\n"))
    input.fail(1, "its lines end in CR alone; convert them to LF or CRLF");
}

ChunkReader::ChunkReader(Input& input, ChunkOptions options) : input_(input), options_(std::move(options)) {
  if (options_.has_lines) require_line_feeds(input);
}

bool ChunkReader::next(TextChunk& chunk) {
  chunk.bytes.clear();
  chunk.bytes.append(carried_.begin(), carried_.size());
  carried_.clear();
  chunk.lacks_last_newline = false;
  while (chunk.bytes.size() < kLongestRecord) {
    const std::size_t wanted =
        std::min(std::max(options_.size, chunk.bytes.size()), kLongestRecord - chunk.bytes.size());
    if (input_.read(chunk.bytes, wanted) < wanted) {
      chunk.lacks_last_newline = !chunk.bytes.empty() && chunk.bytes.back() != '\n';
      if (chunk.lacks_last_newline) chunk.bytes.push_back('\n');
      return !chunk.bytes.empty();
    }
    std::size_t end = options_.has_lines ? chunk.text().rfind('\n') + 1 : chunk.bytes.size();
    if (options_.record_end) end = options_.record_end(chunk.text().substr(0, end));
    if (end > 0) {
      carried_.append(chunk.bytes.begin() + end, chunk.bytes.size() - end);
      chunk.bytes.resize(end);
      return true;
    }
  }
  input_.fail(0, fmt::format("a line or sample is longer than the limit of {} MB", kLongestRecord >> 20));
}

void for_each_line(Input& input, const std::function<void(std::uint64_t, std::string_view)>& take) {
  ChunkReader chunks(input);
  std::uint64_t number = 0;
  for (TextChunk chunk; chunks.next(chunk);) {
    for (std::string_view text = chunk.text(); !text.empty();) {
      ++number;
      if (const std::string_view line = trim_back(take_until(text, '\n')); !line.empty()) take(number, line);
    }
  }
}

void report_bad_line(Input& input, std::uint64_t number, std::string_view line, const Error& error) {
  if (std::string_view(error.what()).starts_with(input.name() + ':')) throw;
  input.report_damage(number, fmt::format("{}, in {}", error.what(), excerpt(trim(line))));
}

void SkippedLines::add(std::uint64_t line, std::string_view text) {
  if (count_++ > 0) return;
  first_line_ = line;
  first_text_ = excerpt(trim(text));
}

void SkippedLines::add(const SkippedLines& later, std::uint64_t lines_before) {
  if (count_ == 0) {
    first_line_ = lines_before + later.first_line_;
    first_text_ = later.first_text_;
  }
  count_ += later.count_;
}

void SkippedLines::warn(const Input& input, std::string_view what) const {
  if (count_ == 0) return;
  input.warn(first_line_, fmt::format("skipped {} {}, first {}", count_of(count_, "line"), what, first_text_));
}

}  // namespace profkit
