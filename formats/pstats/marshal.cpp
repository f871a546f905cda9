#include "formats/pstats/marshal.h"

#include <fmt/format.h>

#include <cmath>

#include "formats/io/fields.h"
#include "libanalysis/support/text.h"

namespace profkit::pstats {

class Marshalled::Parser {
 public:
  explicit Parser(Marshalled& result) : result_(result), fields_(result.bytes_) {}

  void run() {
    try {
      do {
        read_value();
        while (!open_.empty() && pending_.size() - open_.back().first == open_.back().count) close();
      } while (!open_.empty());
    } catch (const Error& error) {
      if (fields_.rest().size() < sizeof(double)) throw Error("the file is cut off: its data does not end");
      throw Error(fmt::format("bad data at offset {}: {}", offset(), error.what()));
    }
    if (!fields_.rest().empty()) throw Error(fmt::format("more follows its end, at offset {}", offset()));
  }

 private:
  static constexpr std::size_t kUntilEnd = SIZE_MAX;
  struct Open {
    Id id;
    std::size_t first, count;
  };

  std::size_t offset() const { return result_.bytes_.size() - fields_.rest().size(); }
  std::uint8_t take_byte() { return fields_.take<std::uint8_t>(); }

  void read_value() {
    constexpr unsigned kRemembered = 0x80;
    const unsigned code = take_byte();
    const auto type = static_cast<char>(code & ~kRemembered);
    if (type == '0') {
      if (open_.empty() || open_.back().count != kUntilEnd) throw Error("an end without a dictionary");
      return close();
    }
    if (type == 'r') {
      const std::uint32_t index = fields_.u32();
      if (index >= remembered_.size()) throw Error("it refers to a value that is not there");
      return static_cast<void>(pending_.push_back(remembered_[index]));
    }
    const auto id = static_cast<Id>(result_.values_.size());
    if ((code & kRemembered) != 0) remembered_.push_back(id);
    pending_.push_back(id);
    result_.values_.push_back(value_of(type, id));
  }

  Value value_of(char type, Id id) {
    switch (type) {
      case '{':
        return begin_items(id, kUntilEnd);
      case '(':
        return begin_items(id, fields_.u32());
      case ')':
        return begin_items(id, take_byte());
      case 'z':
      case 'Z':
        return take_text(take_byte());
      case 'a':
      case 'A':
      case 's':
      case 't':
      case 'u':
        return take_text(fields_.u32());
      case 'i':
        return of_number(fields_.id());
      case 'g':
        return of_number(fields_.take<double>());
      case 'l':
        return of_number(take_long());
      default:
        throw Error("a kind of value that no profile has");
    }
  }

  static Value of_number(double number) {
    Value value{Kind::number, 0, {}};
    value.number = number;
    return value;
  }

  Value take_text(std::uint32_t size) {
    Value value{Kind::text, size, {}};
    value.start = offset();
    fields_.bytes(size);
    return value;
  }

  double take_long() {
    constexpr int kDigitBits = 15, kMostDigits = 5;
    const std::int32_t count = fields_.id();
    if (count < 0 || count > kMostDigits) throw Error("a count is negative or too large");
    double sum = 0;
    for (int digit = 0; digit < count; ++digit) sum += std::ldexp(fields_.take<std::uint16_t>(), digit * kDigitBits);
    return sum;
  }

  Value begin_items(Id id, std::size_t count) {
    constexpr std::size_t kDeepest = 16;  // a profile has four levels
    if (open_.size() == kDeepest) throw Error("its values nest deeper than a profile's");
    open_.push_back({id, pending_.size(), count});
    Value value{Kind::items, 0, {}};
    value.start = 0;
    return value;
  }

  void close() {
    const auto [id, first, count] = open_.back();
    open_.pop_back();
    result_.values_[id].start = result_.items_.size();
    result_.values_[id].size = static_cast<std::uint32_t>(pending_.size() - first);
    result_.items_.append(pending_.begin() + first, pending_.size() - first);
    pending_.resize(first);
  }

  Marshalled& result_;
  Fields fields_;
  Column<Id> pending_, remembered_;
  std::vector<Open> open_;
};

Marshalled::Marshalled(std::string_view bytes) : bytes_(bytes) { Parser(*this).run(); }

const Marshalled::Value& Marshalled::value(Id id, Kind wanted) const {
  if (values_[id].kind != wanted) throw Error("its data is not laid out as a profile's");
  return values_[id];
}

double Marshalled::number(Id id) const { return value(id, Kind::number).number; }

std::string_view Marshalled::text(Id id) const { return bytes_.substr(value(id, Kind::text).start, values_[id].size); }

std::span<const Marshalled::Id> Marshalled::items(Id id) const {
  return {items_.begin() + value(id, Kind::items).start, values_[id].size};
}

}  // namespace profkit::pstats
