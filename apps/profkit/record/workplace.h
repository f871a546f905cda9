#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>
#include <vector>

namespace profkit {

/// How a process ended.
struct Ending {
  pid_t process = 0;
  int status = 0;  ///< As from waitpid().

  bool is_success() const { return status == 0; }
  /// "ended with status 3", or "was ended by signal 11 (Segmentation fault)".
  std::string description() const;
};

/// A private folder, and a way to run a recorder in it. While that runs, signals go to its program. At other times
/// they end profkit as usual, but remove the folder first. No other thread may exist when this is made.
class Workplace {
 public:
  Workplace();
  Workplace(const Workplace&) = delete;
  Workplace& operator=(const Workplace&) = delete;
  ~Workplace();

  const std::filesystem::path& folder() const { return folder_; }

  enum class Program { in_recorder, child_of_recorder };

  /// Waits for the command, which has our standard streams. No shell is involved.
  Ending run(std::vector<std::string> words, Program program);

 private:
  void watch_signals();
  pid_t program_process() const;

  std::filesystem::path folder_;
  sigset_t watched_{};
  sigset_t old_mask_{};
  std::mutex mutex_;  // for the next three
  pid_t recorder_ = 0;
  Program program_ = Program::in_recorder;
  bool is_closing_ = false;
  std::thread watcher_;
};

/// Whether a name is that of a program, as a shell would look for it.
bool is_program(const std::string& name);

}  // namespace profkit
