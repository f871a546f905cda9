#include "apps/viewer/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "libanalysis/support/text.h"

namespace profkit::viewer {
namespace {

/// Waits for the command, which gets neither our streams nor our signals. Returns whether it succeeded.
bool run_apart(std::vector<std::string> words) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::vector<char*> arguments = argument_vector(words);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments.front(), &streams, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  int status = 0;
  return error == 0 && waitpid(child, &status, 0) == child && status == 0;
}

/// By convention $BROWSER is a list of commands, in which "%s" stands for the address.
std::vector<std::string> words_of(std::string_view command, const std::string& address) {
  std::vector<std::string> words;
  for (std::string_view word; !(word = take_word(command)).empty();) words.emplace_back(word == "%s" ? address : word);
  if (std::find(words.begin(), words.end(), address) == words.end()) words.push_back(address);
  return words;
}

}  // namespace

void open_in_browser(const std::string& address, Log& log) {
  const char* const chosen = std::getenv("BROWSER");
  const std::string commands = std::string(chosen != nullptr ? chosen : "") + ":xdg-open";
  std::thread([commands, address, &log] {
    for (std::string_view rest = commands; !rest.empty();) {
      const std::string_view command = trim(take_until(rest, ':'));
      if (!command.empty() && run_apart(words_of(command, address))) return;
    }
    log.note("no browser could be started; open the address yourself");
  }).detach();
}

}  // namespace profkit::viewer
