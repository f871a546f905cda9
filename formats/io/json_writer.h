#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>

#include "formats/io/output.h"

namespace profkit {

/// Writes one JSON value as it comes. The text is ASCII, so that no control character reaches a terminal, and bytes
/// that are not UTF-8 become U+FFFD.
class JsonWriter {
 public:
  enum class Place {
    file,
    page,  ///< It must not hold a '<', which could end its script element.
  };

  explicit JsonWriter(Output& out, Place place = Place::file);
  ~JsonWriter();

  JsonWriter& begin_object();
  JsonWriter& end_object();
  JsonWriter& begin_array();
  JsonWriter& end_array();
  JsonWriter& key(std::string_view name);
  /// Puts white space before the next key, value or bracket. The text must live until then.
  JsonWriter& space(std::string_view text);

  JsonWriter& value(std::nullopt_t null);
  JsonWriter& value(std::string_view text);
  /// A number that is not finite becomes null.
  JsonWriter& value(double number);
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    if constexpr (std::is_same_v<Integer, bool>) return flag(number);
    return integer(static_cast<std::int64_t>(number));
  }
  template <typename Value>
  JsonWriter& value(const std::optional<Value>& maybe) {
    return maybe ? value(*maybe) : value(std::nullopt);
  }

  template <typename Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

  /// A field that is an array of what `value_of` gives for each item.
  template <typename Items, typename ValueOf = std::identity>
  JsonWriter& column(std::string_view name, const Items& items, ValueOf value_of = {}) {
    key(name).begin_array();
    for (const auto& item : items) value(value_of(item));
    return end_array();
  }

 private:
  JsonWriter& flag(bool is_set);
  JsonWriter& integer(std::int64_t number);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace profkit
