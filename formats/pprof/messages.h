#pragma once

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <array>
#include <protozero/pbf_message.hpp>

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

/// Values by a message's id. Ids mostly count up from 1, which needs no hashing.
template <typename Value>
class ById {
 public:
  explicit ById(std::string_view kind) : kind_(kind) {}

  void add(std::uint64_t id, Value value) {
    if (id - 1 < dense_.size() || sparse_.contains(id)) {
      throw Error(fmt::format("the {} id {} is used twice; were several profiles joined into one file?", kind_, id));
    }
    if (id - 1 == dense_.size()) {
      dense_.push_back(value);
    } else {
      sparse_.emplace(id, value);
    }
  }
  const Value& operator[](std::uint64_t id) const { return id - 1 < dense_.size() ? dense_[id - 1] : find_sparse(id); }

 private:
  [[gnu::noinline]] const Value& find_sparse(std::uint64_t id) const {
    const auto found = sparse_.find(id);
    if (found == sparse_.end()) throw Error(fmt::format("there is no {} with the id {}", kind_, id));
    return found->second;
  }

  std::string_view kind_;
  Column<Value> dense_;
  absl::flat_hash_map<std::uint64_t, Value> sparse_;
};

}  // namespace profkit::pprof
