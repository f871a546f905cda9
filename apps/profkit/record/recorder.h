#pragma once

#include "apps/profkit/record/workplace.h"
#include "libanalysis/support/log.h"

namespace profkit {

enum class Tool { callgrind, perf };
inline constexpr std::string_view kToolNames[] = {"callgrind", "perf"};

struct RecordingOptions {
  Tool tool = Tool::callgrind;
  std::vector<std::string> program;       ///< With its arguments.
  std::vector<std::string> for_the_tool;  ///< They come after our own, and so override them.
  bool follows_children = false;
};

/// One run of the program.
struct Recording {
  std::vector<std::string> paths;
  Ending ending;
};

/// Runs a program under valgrind or perf, with the options that the analysis needs. Its files last as long as it does.
class Recorder {
 public:
  /// Throws, and says what to do, if the tool or the program is missing.
  Recorder(RecordingOptions options, Log& log);

  /// Throws if there is no profile. A program that fails still has one.
  Recording run(const std::vector<std::string>& context_options = {});

 private:
  Recording run_callgrind(const std::filesystem::path& folder, const std::vector<std::string>& context_options);
  Recording run_perf(const std::filesystem::path& folder);
  Ending run_tool(std::vector<std::string> words, Workplace::Program program);

  RecordingOptions options_;
  Log& log_;
  off_t input_offset_;
  int runs_ = 0;
  Workplace workplace_;
};

}  // namespace profkit
