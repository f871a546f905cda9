#include "formats/io/json_document.h"

#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <boost/endian/conversion.hpp>

#include <array>
#include <cmath>

#include "formats/io/json_slabs.h"
#include "formats/io/lines.h"
#include "libanalysis/model/costs.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr std::size_t kBlockSize = 1 << 16;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON chooses these names
class Stream {
 public:
  using Ch = char;

  /// `check` is called before each further block.
  Stream(Input& input, std::function<void()> check) : input_(input), check_(std::move(check)) { refill(); }

  char Peek() const { return *next_; }
  char Take() {
    const char c = *next_;
    if (++next_ == end_) refill();
    return c;
  }
  std::size_t Tell() const { return before_ + static_cast<std::size_t>(next_ - block_.begin()); }
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  bool has_ended() const { return has_ended_; }

 private:
  [[gnu::noinline]] void refill() {
    check_();
    if (!has_ended_) before_ += block_.size();
    block_.clear();
    has_ended_ = input_.read(block_, kBlockSize) == 0;
    if (has_ended_) block_.push_back('\0');
    next_ = block_.begin();
    end_ = block_.end();
  }

  Input& input_;
  std::function<void()> check_;
  Column<char> block_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::size_t before_ = 0;
  bool has_ended_ = false;
};

}  // namespace

class JsonDocument::Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  using Kind = Json::Kind;

  Builder(JsonDocument& document, std::initializer_list<std::string_view> unwanted) : document_(document) {
    for (const std::string_view key : unwanted) document.texts_.intern(key);
    unwanted_count_ = document.texts_.size();
  }

  bool Null() { return is_skipped() || add(Kind::null, 0); }
  bool Bool(bool truth) { return is_skipped() || add(Kind::truth, truth ? 1 : 0); }
  bool Int(int number) { return Int64(number); }
  bool Uint(unsigned number) { return Int64(number); }
  bool Uint64(std::uint64_t number) { return Int64(static_cast<std::int64_t>(number)); }  // such as kernel addresses
  bool Int64(std::int64_t number) {
    if (is_skipped()) return true;
    const std::uint64_t from_minus_one = static_cast<std::uint64_t>(number) + 1;
    return from_minus_one < kMostValues ? add(Kind::small, from_minus_one)
                                        : add(Kind::large, document_.integers_.push_back(number));
  }
  bool Double(double number) { return is_skipped() || add(Kind::real, document_.reals_.push_back(number)); }
  bool String(const char* text, std::size_t size, bool /*copy*/) {
    return is_skipped() || add(Kind::text, intern({text, size}));
  }
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    if (skipped_depth_ != kNotSkipping) return true;
    const std::size_t key = intern({text, size});
    if (key < unwanted_count_) skipped_depth_ = open_.size();
    return key < unwanted_count_ || add(Kind::text, key);
  }
  bool StartArray() {
    constexpr std::size_t kDeepest = 500;
    if (open_.size() == kDeepest) throw Error(fmt::format("its JSON nests deeper than the limit of {}", kDeepest));
    open_.push_back(pending_.size());
    return true;
  }
  bool StartObject() { return StartArray(); }
  bool EndArray(std::size_t /*count*/) { return close(Kind::array); }
  bool EndObject(std::size_t count) {
    return slabs_ != nullptr && count == 1 && is_placeholder() ? replace_placeholder() : close(Kind::object);
  }
  // NOLINTEND(readability-identifier-naming)

  std::uint32_t root() const { return pending_[0]; }

  /// Only if nothing else is open.
  bool close_last_array() { return open_.size() == 1 && close(Kind::array); }

  void read(const Slabs& slabs) {
    slabs_ = &slabs;
    slab_cells_.resize(slabs.all.size());
    add_slab(slabs.root);
  }

  void check_limits() {
    const std::size_t size = 4 * (pending_.size() + document_.cells_.size() + document_.starts_.size()) +
                             8 * (document_.integers_.size() + document_.reals_.size()) + text_size_;
    if (size > kLargestDocument)
      throw Error(fmt::format("its JSON takes more than the limit of {} MB of memory", kLargestDocument / 1'000'000));
    idle_size_ = std::exchange(has_new_value_, false) ? 0 : idle_size_ + kBlockSize;
    if (idle_size_ > ChunkReader::kLongestRecord) throw Error("a text in its JSON is longer than the limit for a line");
  }

 private:
  static constexpr std::size_t kMostValues = std::size_t{1} << (32 - Json::kKindBits);
  static_assert(kLargestDocument / 4 < kMostValues);
  static constexpr std::size_t kNotSkipping = ~std::size_t{0};

  bool is_placeholder() const {
    return skipped_depth_ == kNotSkipping && pending_.size() == open_.back() + 2 &&
           Json(&document_, pending_[open_.back()]).text() == "$s";
  }

  bool replace_placeholder() {
    const auto index = static_cast<std::size_t>(Json(&document_, pending_.back()).integer());
    pending_.resize(open_.back());
    add_slab(index);  // while the object is open, so that a slab within itself meets the limit on nesting
    open_.pop_back();
    return true;
  }

  void add_slab(std::size_t index) {
    if (index >= slabs_->all.size()) throw Error(fmt::format("it refers to slab {}, which is not there", index));
    if (const std::optional<std::uint32_t> known = slab_cells_[index])
      return static_cast<void>(pending_.push_back(*known));
    const auto [type, bytes] = slabs_->all[index];
    using enum Slab::Type;
    switch (type) {
      case i8:
        add_numbers<std::int8_t>(bytes);
        break;
      case u8:
        add_numbers<std::uint8_t>(bytes);
        break;
      case i16:
        add_numbers<std::int16_t>(bytes);
        break;
      case u16:
        add_numbers<std::uint16_t>(bytes);
        break;
      case i32:
        add_numbers<std::int32_t>(bytes);
        break;
      case u32:
        add_numbers<std::uint32_t>(bytes);
        break;
      case f32:
        add_numbers<float>(bytes);
        break;
      case f64:
        add_numbers<double>(bytes);
        break;
      case i64:
      case u64:
        add_numbers<std::int64_t>(bytes);
        break;
      case json:
        // Slabs nest only so deep. The linter would flag a direct call inside RapidJSON, where it cannot be told that.
        std::invoke(&Builder::add_json, this, bytes, index);
        break;
    }
    slab_cells_[index] = pending_.back();
    check_limits();
  }

  void add_json(std::string_view text, std::size_t slab) {
    Input input = Input::from_bytes("its slab", std::string(text));
    Stream stream(input, [&] { check_limits(); });
    const rapidjson::ParseResult result = rapidjson::Reader().Parse(stream, *this);
    if (result.IsError())
      throw Error(fmt::format("bad JSON in slab {}: {}", slab, rapidjson::GetParseError_En(result.Code())));
  }

  template <typename Number>
  void add_numbers(std::string_view bytes) {
    StartArray();
    for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
      const auto number = boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::little>(
          reinterpret_cast<const unsigned char*>(bytes.data() + at));
      if constexpr (std::is_floating_point_v<Number>) {
        Double(number);
      } else {
        Int64(number);
      }
      if (at % kBlockSize == 0) check_limits();
    }
    close(Kind::array);
  }

  /// To be asked once at the end of each value.
  bool is_skipped() {
    has_new_value_ = true;
    if (skipped_depth_ == kNotSkipping) return false;
    if (skipped_depth_ == open_.size()) skipped_depth_ = kNotSkipping;
    return true;
  }

  /// Keys and short values repeat all the time, and a guess is quicker than a hash.
  std::size_t intern(std::string_view text) {
    constexpr std::size_t kLongestGuessed = 16, kPrime = 31;
    if (text.empty() || text.size() > kLongestGuessed) return look_up(text);
    const std::size_t slot = (text.size() * kPrime + static_cast<unsigned char>(text.front())) * kPrime +
                             static_cast<unsigned char>(text.back());
    auto& [guess, number] = guesses_[slot % guesses_.size()];
    if (guess.size() != text.size() ||
        !std::equal(text.begin(), text.end(), guess.begin(), [](char a, char b) { return a == b; })) {
      number = look_up(text);
      guess = document_.texts_[static_cast<StringId>(number)];
    }
    return number;
  }

  std::size_t look_up(std::string_view text) {
    constexpr std::size_t kEntrySize = 64;
    const std::size_t known = document_.texts_.size();
    const std::size_t number = row_of(document_.texts_.intern(text));
    if (number == known) text_size_ += text.size() + kEntrySize;
    return number;
  }

  bool add(Kind kind, std::size_t payload) {
    pending_.push_back(static_cast<std::uint32_t>(payload << Json::kKindBits) | static_cast<std::uint32_t>(kind));
    return true;
  }

  bool close(Kind kind) {
    const std::size_t first = open_.back();
    open_.pop_back();
    if (is_skipped()) return true;
    document_.cells_.append(pending_.begin() + first, pending_.size() - first);
    pending_.resize(first);
    return add(kind, document_.starts_.push_back(static_cast<std::uint32_t>(document_.cells_.size())));
  }

  JsonDocument& document_;
  std::array<std::pair<std::string_view, std::size_t>, 1024> guesses_{};
  std::size_t unwanted_count_;
  std::size_t text_size_ = 0, idle_size_ = 0;
  bool has_new_value_ = false;
  std::size_t skipped_depth_ = kNotSkipping;
  Column<std::uint32_t> pending_;
  std::vector<std::size_t> open_;
  const Slabs* slabs_ = nullptr;
  std::vector<std::optional<std::uint32_t>> slab_cells_;
};

JsonDocument::JsonDocument(Input& input, std::initializer_list<std::string_view> unwanted, End end) {
  const bool may_be_open = end == End::array_may_be_open && trim_space(input.peek(kBlockSize)).starts_with('[');
  Builder builder(*this, unwanted);
  if (Slabs::begin(input.peek(kBlockSize))) {
    const Column<char> file = input.read_all();
    builder.read(Slabs({file.begin(), file.size()}));
    root_ = builder.root();
    return;
  }
  Stream stream(input, [&] { builder.check_limits(); });
  rapidjson::ParseResult result = rapidjson::Reader().Parse(stream, builder);
  if (result.IsError() && stream.has_ended() && may_be_open && builder.close_last_array()) result.Clear();
  if (result.IsError() && stream.has_ended()) input.fail(0, "the file is cut off: its JSON does not end");
  if (result.IsError() || !stream.has_ended())
    input.fail(0, fmt::format("bad JSON at offset {}: {}", stream.Tell(),
                              result.IsError() ? rapidjson::GetParseError_En(result.Code()) : "a zero byte"));
  root_ = builder.root();
}

void Json::fail_as(Kind wanted) const {
  constexpr std::string_view kNames[] = {"nothing",  "a truth value", "a number", "a number",
                                         "a number", "a text",        "an array", "an object"};
  throw Error(fmt::format("its JSON has {} where {} belongs", kNames[row_of(kind())], kNames[row_of(wanted)]));
}

std::string_view Json::text() const {
  if (!is_text() && !is_null()) fail_as(Kind::text);
  return is_null() ? "" : document_->texts_[static_cast<StringId>(payload())];
}

double Json::number() const {
  return kind() == Kind::real ? document_->reals_[payload()] : static_cast<double>(integer());
}

std::int64_t Json::large_integer(std::int64_t factor) const {
  if (kind() == Kind::large) return multiply_cost(document_->integers_[payload()], factor);
  if (kind() != Kind::real) fail_as(Kind::small);
  const double scaled = document_->reals_[payload()] * static_cast<double>(factor);
  if (!(std::abs(scaled) < 9e18)) throw Error("a number does not fit 64 bits");
  return std::llround(scaled);
}

void Json::fail_in(std::string_view table) const {
  throw Error(fmt::format("it refers to {} {}, which is not there", table, integer()));
}

Json Json::operator[](std::string_view key) const {
  const std::span<const std::uint32_t> cells = children(Kind::object);
  for (std::size_t i = 0; i < cells.size(); i += 2) {
    const std::string_view own = document_->texts_[static_cast<StringId>(cells[i] >> kKindBits)];
    if (own.size() == key.size() && own.starts_with(key.front()) && own == key) return {document_, cells[i + 1]};
  }
  return {};
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  const std::span<const std::uint32_t> cells = children(Kind::object);
  std::vector<std::pair<std::string_view, Json>> result;
  for (std::size_t i = 0; i < cells.size(); i += 2)
    result.emplace_back(Json(document_, cells[i]).text(), Json(document_, cells[i + 1]));
  return result;
}

bool is_json_with(std::string_view head, std::initializer_list<std::string_view> keys) {
  return trim_space(head).starts_with('{') && std::any_of(keys.begin(), keys.end(), [&](std::string_view key) {
           return contains(head, fmt::format("\"{}\"", key));
         });
}

}  // namespace profkit
