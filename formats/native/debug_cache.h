#pragma once

#include <filesystem>

#include "formats/native/elf_file.h"

namespace profkit {

/// A place on disk for the unpacked debug information of one file. It only saves time, so no failure is an error.
class DebugCacheEntry {
 public:
  /// For small files, and if the user has turned the cache off, nothing is ever found or kept.
  explicit DebugCacheEntry(const ElfFile& packed);

  /// Null if it is not there, or not whole.
  std::unique_ptr<ElfFile> find() const;
  void keep(const ElfFile& unpacked) const;

 private:
  std::filesystem::path path_;
};

}  // namespace profkit
