#pragma once

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <array>
#include <protozero/pbf_message.hpp>

#include "formats/common/id_table.h"
#include "libanalysis/support/column.h"

// Small helpers for reading protobuf messages.
namespace profkit::pprof {

using protozero::data_view;
using protozero::pbf_wire_type;

/// The integer fields of a small message, by field number.
template <typename Field>
class Numbers {
 public:
  Numbers() = default;

  /// `on_bytes(field, bytes)` gets the fields that are not integers.
  template <typename OnBytes>
  Numbers(data_view bytes, OnBytes on_bytes) {
    for (protozero::pbf_message<Field> message(bytes); message.next();) {
      if (message.wire_type() == pbf_wire_type::length_delimited) {
        const Field field = message.tag();
        on_bytes(field, message.get_view());
      } else {
        take(message);
      }
    }
  }
  explicit Numbers(data_view bytes) : Numbers(bytes, [](Field, data_view) {}) {}

  void take(protozero::pbf_message<Field>& message) {
    const std::size_t field = row_of(message.tag());
    if (message.wire_type() != pbf_wire_type::varint || field >= values_.size()) return message.skip();
    values_[field] = message.get_uint64();
  }

  std::uint64_t operator[](Field field) const { return values_[row_of(field)]; }
  std::int64_t signed_value(Field field) const { return static_cast<std::int64_t>((*this)[field]); }

 private:
  std::array<std::uint64_t, 16> values_{};
};

/// Visits a repeated integer field, which may be packed or not.
template <typename Field, typename Visit>
[[gnu::flatten]] void for_each_number(protozero::pbf_message<Field>& message, Visit visit) {
  if (message.wire_type() == pbf_wire_type::varint) return visit(message.get_uint64());
  if (message.wire_type() != pbf_wire_type::length_delimited) throw Error("a field has the wrong type");
  const data_view bytes = message.get_view();
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) visit(protozero::decode_varint(&at, end));
}

/// The messages of one kind, each of which must have an id of its own.
template <typename Value>
class Definitions {
 public:
  explicit Definitions(std::string_view kind) : kind_(kind) {}

  void add(std::uint64_t id, Value value) {
    if (std::exchange(values_[id], value))
      throw Error(fmt::format("the {} id {} is used twice; were several profiles joined into one file?", kind_, id));
  }

  const Value& operator[](std::uint64_t id) const {
    const Value* const value = values_.find(id);
    if (value == nullptr) fail_on(id);
    return *value;
  }

 private:
  [[noreturn]] void fail_on(std::uint64_t id) const {
    throw Error(fmt::format("there is no {} with the id {}", kind_, id));
  }

  std::string_view kind_;
  IdTable<Value> values_;
};

}  // namespace profkit::pprof
