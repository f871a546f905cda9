#pragma once

#include <mutex>
#include <unordered_map>

#include "formats/io/json_writer.h"
#include "libanalysis/model/symbols.h"

namespace profkit {

/// The functions that a page knows. Its data and its address refer to them by number, whatever the profile and the
/// passes. The list only grows, and any thread may use it.
class FunctionList {
 public:
  std::size_t number_of(const FunctionView& function);
  /// Its texts live as long as the list. Throws if there is none of this number.
  FunctionView operator[](std::size_t number) const;
  /// By number.
  std::vector<std::string_view> names() const;

  /// One object with those from `first` on.
  void write(std::size_t first, JsonWriter& json) const;

 private:
  std::vector<FunctionView> from(std::size_t first) const;

  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::size_t> numbers_;  // its keys hold the texts
  std::vector<FunctionView> functions_;
};

/// Asks a list only once for each function of a profile.
class FunctionNumbers {
 public:
  FunctionNumbers(FunctionList& list, const Symbols& symbols)
      : list_(list), symbols_(symbols), numbers_(symbols.functions().size()) {}

  std::size_t operator()(FunctionId id) {
    std::optional<std::size_t>& number = numbers_[row_of(id)];
    if (!number) number = list_.number_of(symbols_.view(id));
    return *number;
  }

 private:
  FunctionList& list_;
  const Symbols& symbols_;
  std::vector<std::optional<std::size_t>> numbers_;
};

}  // namespace profkit
