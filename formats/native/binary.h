#pragma once

#include <memory>
#include <string>

#include "formats/native/origin.h"

namespace profkit {

class ElfFile;
class UnwindTable;

/// A program or library that a process had loaded. Its files are found and opened when they are first needed, and
/// never over the network. Only one thread at a time may use it.
class Binary {
 public:
  /// With a `build_id` (in hex), only a file that has it is used. `root` comes before all paths of the recorded
  /// machine. Without either, only a file that fits `origin` is used.
  explicit Binary(std::string path, std::string build_id = "", std::string root = "", Origin origin = {});
  ~Binary();

  const std::string& path() const { return path_; }
  const std::string& build_id() const { return build_id_; }
  const std::string& root() const { return root_; }

  /// Null if there is none that fits. Where only its debug file is found, that takes its place.
  const ElfFile* file();
  /// Whether a file is at its path, but of another build.
  bool was_replaced() { return file() == nullptr && has_other_build_; }
  /// The file with its debug information: a separate one, else file().
  const ElfFile* debug_file();
  /// The file that holds what debug_file() shares with others (dwz), if any.
  std::unique_ptr<ElfFile> open_shared_debug_file();

  UnwindTable& unwind_table() { return unwind_table_ ? *unwind_table_ : make_unwind_table(); }

 private:
  UnwindTable& make_unwind_table();
  std::unique_ptr<ElfFile> find_file();
  std::unique_ptr<ElfFile> find_debug_file();
  std::unique_ptr<ElfFile> debug_file_with(const std::string& id);

  std::string path_, build_id_, root_, debug_path_;
  Origin origin_;
  std::unique_ptr<ElfFile> file_, debug_file_;
  std::unique_ptr<UnwindTable> unwind_table_;
  bool has_sought_file_ = false, has_sought_debug_file_ = false, has_other_build_ = false;
};

/// Where perf keeps its copy of the file with this build id. `kind` is "elf", "debug", "vdso" or "kallsyms".
std::string build_id_cache_path(const std::string& build_id, std::string_view kind);

}  // namespace profkit
