#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "libanalysis/support/error.h"

namespace profkit {

/// Takes one field after another from a record or a section, and throws at its end.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : bytes_(bytes) {}

  std::string_view bytes(std::uint64_t count, std::size_t size = 1) {
    if (count > bytes_.size() / size) throw Error("it is too short for its fields");
    const std::string_view taken(bytes_.data(), count * size);
    bytes_.remove_prefix(taken.size());
    return taken;
  }
  template <typename Value>
  Value take() {
    Value value;
    std::memcpy(&value, bytes(sizeof(Value)).data(), sizeof(Value));
    return value;
  }
  std::uint64_t u64() { return take<std::uint64_t>(); }
  std::uint32_t u32() { return take<std::uint32_t>(); }
  /// A process or thread id, which is -1 for none.
  std::int32_t id() { return take<std::int32_t>(); }

  /// All that is left, up to a zero byte.
  std::string_view text() const { return bytes_.substr(0, bytes_.find('\0')); }
  /// A text that follows its padded length.
  std::string_view counted_text() { return Fields(bytes(u32())).text(); }
  std::string_view rest() const { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace profkit
