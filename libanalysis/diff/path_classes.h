#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "libanalysis/support/column.h"

namespace profkit {

/// Recognises objects or source files from one run to the next, in another folder or under another version.
class PathClasses {
 public:
  struct Item {
    std::string_view path;
    std::vector<std::string_view> functions{};  ///< Their names. They can identify an object that was renamed.
  };

  explicit PathClasses(bool is_exact) : is_exact_(is_exact) {}

  /// The class of each of one run's paths, which must differ. No two get the same.
  Column<std::uint32_t> add_run(std::vector<Item> items);

  /// The path that it had last.
  std::string_view path(std::uint32_t id) const { return classes_[id].path; }
  std::size_t size() const { return classes_.size(); }

 private:
  bool is_exact_;
  std::vector<Item> classes_;
  std::map<std::string_view, std::uint32_t> seen_;
};

}  // namespace profkit
