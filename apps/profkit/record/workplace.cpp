#include "apps/profkit/record/workplace.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "formats/io/output.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr int kPassedSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
constexpr int kWakingSignal = SIGURG;  // which by itself does nothing

void remove_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
}

}  // namespace

std::string Ending::description() const {
  if (WIFEXITED(status)) return fmt::format("ended with status {}", WEXITSTATUS(status));
  return fmt::format("was ended by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

Workplace::Workplace() {
  sigemptyset(&watched_);
  sigaddset(&watched_, kWakingSignal);
  for (const int signal : kPassedSignals) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&watched_, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);  // or else there might be no status to wait for

  const char* const chosen = std::getenv("TMPDIR");
  const std::filesystem::path parent = std::filesystem::absolute(chosen != nullptr && *chosen != 0 ? chosen : "/tmp");
  std::string name = parent / "profkit-XXXXXX";
  pthread_sigmask(SIG_BLOCK, &watched_, &old_mask_);
  if (mkdtemp(name.data()) == nullptr)
    throw Error(fmt::format("{}: cannot record there: {}; set TMPDIR to another folder", parent.native(),
                            std::strerror(errno)));
  folder_ = name;
  watcher_ = std::thread(&Workplace::watch_signals, this);
}

Workplace::~Workplace() {
  remove_folder(folder_);
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    pthread_kill(watcher_.native_handle(), kWakingSignal);
  }
  watcher_.join();
  pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
}

pid_t Workplace::program_process() const {
  pid_t child = 0;
  if (program_ == Program::child_of_recorder)
    std::ifstream(fmt::format("/proc/{0}/task/{0}/children", recorder_)) >> child;
  return child > 0 ? child : recorder_;
}

void Workplace::watch_signals() {
  for (siginfo_t signal{};;) {
    if (sigwaitinfo(&watched_, &signal) < 0) continue;
    const std::lock_guard lock(mutex_);
    if (is_closing_) return;
    if (signal.si_signo == kWakingSignal) continue;
    if (recorder_ != 0) {
      // A terminal has sent it to the program already.
      if (signal.si_code != SI_KERNEL) kill(program_process(), signal.si_signo);
      continue;
    }
    remove_folder(folder_);
    Output::remove_unfinished_file();
    std::signal(signal.si_signo, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &watched_, nullptr);
    std::raise(signal.si_signo);
  }
}

Ending Workplace::run(std::vector<std::string> words, Program program) {
  const std::vector<char*> arguments = argument_vector(words);
  sigset_t ignored_by_us;
  sigemptyset(&ignored_by_us);
  sigaddset(&ignored_by_us, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &old_mask_);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  Ending ending;
  std::unique_lock lock(mutex_);
  const int error = posix_spawnp(&ending.process, arguments.front(), nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw Error(fmt::format("{}: cannot run it: {}", words.front(), std::strerror(error)));
  recorder_ = ending.process;
  program_ = program;
  lock.unlock();

  // Its number stays taken until no signal can be sent to it.
  siginfo_t ended{};
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(ending.process), &ended, WEXITED | WNOWAIT));
  lock.lock();
  recorder_ = 0;
  waitpid(ending.process, &ending.status, 0);
  return ending;
}

bool is_program(const std::string& name) {
  const auto can_run = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
  };
  if (contains(name, "/")) return can_run(name);
  const char* const path = std::getenv("PATH");
  for (std::string_view rest = path != nullptr ? path : "/bin:/usr/bin"; !rest.empty();) {
    if (can_run(std::filesystem::path(take_until(rest, ':')) / name)) return true;
  }
  return false;
}

}  // namespace profkit
