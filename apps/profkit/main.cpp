#include <csignal>
#include <new>

#include "apps/profkit/command_line.h"
#include "apps/profkit/heap.h"
#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"

namespace {

constexpr int kBadUsageOrInput = 2;

extern "C" void clean_up_and_die(int signal) {
  profkit::Output::remove_unfinished_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

int main(int argc, char** argv) {
  profkit::use_huge_pages();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, clean_up_and_die) == SIG_IGN && signal != SIGPIPE) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // the write then fails, and is reported
  profkit::TerminalLog log;
  try {
    return profkit::run_command_line({argv + 1, argv + argc}, log);
  } catch (const std::bad_alloc&) {
    log.error("out of memory");
  } catch (const std::exception& error) {
    log.error(error.what());
  }
  return kBadUsageOrInput;
}
