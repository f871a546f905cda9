#include "apps/profkit/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "libanalysis/support/parallel.h"

namespace profkit {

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

void give_each_thread_a_heap() {
#ifdef __GLIBC__
  mallopt(M_ARENA_MAX, static_cast<int>(thread_count()));
#endif
}

}  // namespace profkit
