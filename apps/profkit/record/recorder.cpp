#include "apps/profkit/record/recorder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <sys/wait.h>
#include <algorithm>
#include <fstream>

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

bool has_content(const fs::path& path) {
  std::error_code error;
  return fs::file_size(path, error) > 0 && !error;
}

std::string advice_on_permission() {
  constexpr int kOwnProcesses = 2;
  int level = 0;
  std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level;
  if (level > kOwnProcesses && geteuid() != 0)
    return fmt::format("this system forbids it; allow it with `sudo sysctl kernel.perf_event_paranoid={}`",
                       kOwnProcesses);
  return "if it lacks permission, as in a container, allow perf_event_open there or leave out --tool perf";
}

}  // namespace

Recorder::Recorder(RecordingOptions options, Log& log)
    : options_(std::move(options)), log_(log), input_offset_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  const bool is_perf = options_.tool == Tool::perf;
  if (!is_program(is_perf ? "perf" : "valgrind")) {
    throw Error(fmt::format("{} is not on PATH; install it, on Debian with `sudo apt install {}`",
                            is_perf ? "perf" : "valgrind", is_perf ? "linux-perf" : "valgrind"));
  }
  const std::string& program = options_.program.front();
  if (!is_program(program)) {
    throw Error(fmt::format("{}: there is no such program, or it may not be run{}", program,
                            is_program("./" + program) ? "; for the one in this folder, write ./" + program : ""));
  }
}

Recording Recorder::run(const std::vector<std::string>& context_options) {
  // Input from a file is there for every run.
  if (runs_ > 0 && input_offset_ >= 0) lseek(STDIN_FILENO, input_offset_, SEEK_SET);
  const fs::path folder = workplace_.folder() / std::to_string(++runs_);
  fs::create_directory(folder);
  return options_.tool == Tool::perf ? run_perf(folder) : run_callgrind(folder, context_options);
}

Ending Recorder::run_tool(std::vector<std::string> words, Workplace::Program program) {
  words.insert(words.end(), options_.for_the_tool.begin(), options_.for_the_tool.end());
  words.emplace_back("--");
  words.insert(words.end(), options_.program.begin(), options_.program.end());
  return workplace_.run(std::move(words), program);
}

Recording Recorder::run_callgrind(const fs::path& folder, const std::vector<std::string>& context_options) {
  std::string pattern;
  for (const char c : folder.native()) pattern.append(c == '%' ? 2 : 1, c);
  std::vector<std::string> words{"valgrind",  "--tool=callgrind", "--quiet",
                                 "--vgdb=no", "--dump-instr=yes", "--callgrind-out-file=" + pattern + "/%p"};
  // A child begins with a copy of its parent's counters, which a dump sets to zero.
  if (options_.follows_children) words.insert(words.end(), {"--trace-children=yes", "--dump-before=fork"});
  words.insert(words.end(), context_options.begin(), context_options.end());
  Recording recording{.ending = run_tool(std::move(words), Workplace::Program::in_recorder)};

  const std::string own_process = std::to_string(recording.ending.process);
  bool has_children = false;
  for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    const std::string process = name.substr(0, name.find_first_of(".-"));  // then come its part and its thread
    if (process != own_process && !options_.follows_children) {
      has_children = true;
    } else if (has_content(file.path())) {
      recording.paths.push_back(file.path());
    }
  }
  std::sort(recording.paths.begin(), recording.paths.end());
  if (recording.paths.empty()) {
    throw Error(
        fmt::format("valgrind {} and left no profile{}", recording.ending.description(),
                    options_.follows_children || !fs::exists(folder / own_process)
                        ? ""
                        : "; if the program puts another in its place, as a wrapper does, give --follow-children"));
  }
  if (has_children && runs_ == 1) log_.note("the program's child processes are left out; see --follow-children");
  return recording;
}

// Where there are no counters, perf itself falls back to cpu-clock.
Recording Recorder::run_perf(const fs::path& folder) {
  const std::string path = folder / "perf.data";
  const Ending ending = run_tool({"perf", "record", "--quiet", "--call-graph=dwarf", "--buildid-mmap",
                                  "--no-buildid-cache", "--switch-events", "--output=" + path},
                                 Workplace::Program::child_of_recorder);
  if (has_content(path)) return {{path}, ending};
  constexpr int kBadUsage = 129;
  if (WIFEXITED(ending.status) && WEXITSTATUS(ending.status) == kBadUsage)
    throw Error("perf does not take these options; profkit needs perf 5.12 or later");
  throw Error(fmt::format("perf {} and left no profile; {}", ending.description(), advice_on_permission()));
}

}  // namespace profkit
