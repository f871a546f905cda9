#pragma once

#include "formats/requests/cache.h"
#include "formats/requests/request.h"

namespace profkit::viewer {

/// The profiles that the page can choose from. Each is read when it is first wanted. Any thread may use them.
class Inputs {
 public:
  /// The files are added up, except that a lone database offers each of its profiles.
  Inputs(const Files& files, Log& log);
  /// The two sides of a comparison.
  Inputs(const view::Diff& sides, Log& log);

  const std::vector<std::string>& names() const { return names_; }
  /// Those that a page starts with.
  std::size_t first_choice() const { return names_.size() - 1; }
  std::optional<std::size_t> first_base() const { return first_base_; }

  /// The one that holds them all.
  const std::optional<Files>& database() const { return database_; }

  /// One source, or the repeated runs of a side. Throws if there is no such input.
  const std::vector<Source>& as_files(std::size_t input) const;
  std::vector<Source> in_memory(std::size_t input);
  /// What reading has warned about.
  std::vector<std::string> warnings(std::size_t input);

 private:
  struct Loaded {
    std::vector<Source> runs;
    std::vector<std::string> warnings;
  };
  static constexpr std::size_t kMostHeld = 4;  // a database can hold more than the memory does

  void add(const std::vector<Source>& runs);
  Loaded load(std::size_t input);

  Log& log_;
  std::vector<std::vector<Source>> choices_;
  std::vector<std::string> names_;
  std::optional<std::size_t> first_base_;
  std::optional<Files> database_;
  Cache<std::size_t, Loaded> loaded_{kMostHeld};
};

}  // namespace profkit::viewer
