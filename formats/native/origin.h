#pragma once

// Evidence of which kernel and which files were recorded, for recordings without build ids.

#include <cstdint>
#include <string>

namespace profkit {

class ElfFile;

/// A machine, as uname describes it. Empty texts are not known.
struct System {
  std::string release{}, architecture{};

  /// False if it is certainly another than the one that runs now.
  bool may_be_running() const;
};

/// What a recording tells of a file, apart from its build id. Zero is not known.
struct Origin {
  System system{};
  std::uint64_t device = 0, inode = 0, generation = 0;
  std::uint64_t offset = 0, size = 0;  ///< Of its code, when it was first mapped.
  std::int64_t end_time = 0;           ///< The recording was over by then. Nanoseconds since 1970.

  /// False if the file is made for another processor.
  bool suits(const ElfFile& file) const;
  /// False if the file at the recorded path was replaced or changed since, or belongs to another machine.
  bool may_be_at(const std::string& path, const ElfFile& file) const;
};

/// When a regular file was last written, in nanoseconds since 1970, or 0.
std::int64_t modification_time(const std::string& path);

}  // namespace profkit
