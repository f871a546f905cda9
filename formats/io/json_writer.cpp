#include "formats/io/json_writer.h"

#include <rapidjson/memorystream.h>
#include <rapidjson/writer.h>

#include <cmath>

namespace profkit {
namespace {

/// RapidJSON's view of an Output.
struct JsonStream {
  using Ch = char;

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON sets the names
  void Put(char c) {
    if (!space.empty() && c != ',' && c != ':') out << std::exchange(space, {});
    if (c == '\x7f' || (c == '<' && is_in_page)) [[unlikely]] {
      out << (c == '<' ? "\\u003c" : "\\u007f");
    } else {
      out << c;
    }
  }
  void Flush() {}
  // NOLINTEND(readability-identifier-naming)

  Output& out;
  bool is_in_page;
  std::string_view space{};
};

// NOLINTNEXTLINE(readability-identifier-naming): RapidJSON looks for it beside the stream
void PutUnsafe(JsonStream& stream, char c) { stream.Put(c); }

std::string as_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    unsigned code = 0;
    const bool is_valid = rapidjson::UTF8<>::Decode(bytes, &code);
    const std::size_t length = is_valid ? bytes.Tell() : 1;
    valid += is_valid ? text.substr(0, length) : "\xef\xbf\xbd";
    text.remove_prefix(length);
  }
  return valid;
}

}  // namespace

struct JsonWriter::State {
  State(Output& out, bool is_in_page) : stream{out, is_in_page} {}

  JsonStream stream;
  rapidjson::Writer<JsonStream, rapidjson::UTF8<>, rapidjson::ASCII<>> writer{stream};
};

JsonWriter::JsonWriter(Output& out, Place place) : state_(std::make_unique<State>(out, place == Place::page)) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::begin_object() {
  state_->writer.StartObject();
  return *this;
}

JsonWriter& JsonWriter::end_object() {
  state_->writer.EndObject();
  return *this;
}

JsonWriter& JsonWriter::begin_array() {
  state_->writer.StartArray();
  return *this;
}

JsonWriter& JsonWriter::end_array() {
  state_->writer.EndArray();
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) { return value(name); }

JsonWriter& JsonWriter::space(std::string_view text) {
  state_->stream.space = text;
  return *this;
}

JsonWriter& JsonWriter::value(std::nullopt_t /*null*/) {
  state_->writer.Null();
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  const std::string mended = is_ascii ? "" : as_valid_utf8(text);
  if (!is_ascii || text.empty()) text = mended;
  state_->writer.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return value(std::nullopt);
  state_->writer.Double(number);
  return *this;
}

JsonWriter& JsonWriter::flag(bool is_set) {
  state_->writer.Bool(is_set);
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t number) {
  state_->writer.Int64(number);
  return *this;
}

}  // namespace profkit
