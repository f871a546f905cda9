#pragma once

#include "formats/common/stack_collector.h"
#include "formats/io/json_document.h"

// What the raw and the processed format share: tables of stacks and of samples.
namespace profkit::firefox {

/// A table that is either columns by name, or a schema and rows.
class Table {
 public:
  class Field {
   public:
    bool exists() const { return !values_.is_null(); }
    Json operator[](std::size_t row) const { return place_ ? values_[row][*place_] : values_[row]; }

   private:
    friend class Table;
    Json values_;
    std::optional<std::size_t> place_;
  };

  explicit Table(Json table) : table_(table) {}

  Field operator[](std::string_view name) const;
  /// The number of rows, as far as this field goes.
  std::size_t size(std::string_view name) const { return (*this)[name].values_.size(); }

 private:
  Json table_;
};

/// Decides whether a version can be read. One that is newer than we know can, if it has the columns that we need.
class Version {
 public:
  /// Throws if it is too old.
  Version(std::string_view layout, Json number, std::int64_t oldest, std::int64_t newest);

  /// Throws if the version is new and the table has none of these columns.
  void require(std::string_view table_name, Json table, std::initializer_list<std::string_view> columns) const;
  /// The same for all that read_stacks and read_samples need.
  void require_stacks_and_samples(Json stack_table, Json thread) const;

 private:
  [[noreturn]] void fail(std::string_view reason) const;

  std::string_view layout_;
  std::int64_t number_, oldest_, newest_;
};

/// A mapping with what a symbol server needs to know of a library. Addresses in it count from the library's start.
MappingId mapping_of(Json library, Symbols& symbols);

/// The path by which a library is known, or else its name.
std::string_view path_of(Json library);

Column<StackId> read_stacks(Json table, const Column<FrameId>& frames, StackCollector& collector);
/// `meta` is that of the thread's process, whose clock starts `delay` nanoseconds after the first.
void read_samples(Json thread, Json meta, std::int64_t delay, const Column<StackId>& stacks, StackCollector& collector);

void read_raw(Json profile, StackCollector& collector);
void read_sps(Json profile, StackCollector& collector);
void read_processed(Json profile, const Input& input, StackCollector& collector);

}  // namespace profkit::firefox
