#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "apps/profkit/command_line.h"
#include "apps/profkit/print/terminal.h"
#include "formats/io/output.h"

namespace {

constexpr int kBadUsageOrInput = 2;

extern "C" void clean_up_and_die(int signal) {
  profkit::Output::remove_unfinished_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Page faults are a quarter of a run, so the start of the heap gets huge pages. Beyond that, large tables get mappings
/// of their own, in which they grow without being copied.
void use_huge_pages() {
#ifdef __GLIBC__
  constexpr int kHeapSize = 128 << 20;
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapSize);
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, kHeapSize);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile block = std::malloc(1 << 20);  // more than the heap has, so that it grows
  std::free(block);
  mallopt(M_TOP_PAD, 1 << 20);
  madvise(start, static_cast<std::size_t>(static_cast<char*>(sbrk(0)) - start), MADV_HUGEPAGE);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  use_huge_pages();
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
