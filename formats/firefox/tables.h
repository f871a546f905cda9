#pragma once

#include "formats/io/json_document.h"
#include "formats/stack_collector.h"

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

/// Throws if the profile is of a version that is not read.
void require_version(std::string_view layout, Json version, std::int64_t oldest, std::int64_t newest);

Column<StackId> read_stacks(Json table, const Column<FrameId>& frames, StackCollector& collector);
/// `meta` is that of the thread's process, whose clock starts `delay` nanoseconds after the first.
void read_samples(Json thread, Json meta, std::int64_t delay, const Column<StackId>& stacks, StackCollector& collector);

void read_raw(Json profile, StackCollector& collector);
void read_sps(Json profile, StackCollector& collector);
void read_processed(Json profile, const Input& input, StackCollector& collector);

}  // namespace profkit::firefox
