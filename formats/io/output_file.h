#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace profkit {

/// Writes where a shell's `>` would, through links and under the file's old owner. A regular file changes only when
/// commit() is called.
class OutputFile {
 public:
  /// "-" is standard output.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& name() const { return name_; }
  bool is_regular() const { return !target_.empty(); }

  void write(std::string_view bytes) { write_to(descriptor_, bytes); }
  void commit();

  /// Deletes the file that is being written, if any. Safe to call from a signal handler.
  static void remove_unfinished();

 private:
  bool open_beside_target();
  void open_elsewhere();
  void copy_to_target();
  void write_to(int descriptor, std::string_view bytes) const;
  void check(bool succeeded) const;
  void forget_temporary();

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // empty unless it is to be renamed
  int descriptor_ = -1;
};

}  // namespace profkit
