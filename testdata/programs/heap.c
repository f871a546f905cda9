/* Known allocations: 81,000 bytes in all, 51,000 at the peak, and 1,000 that leak. */
#include <stdlib.h>

static void* volatile kept;

static inline __attribute__((always_inline)) void* fresh(size_t size) { return kept = malloc(size); }

__attribute__((noinline)) static void leak(void) {
  for (int i = 0; i < 10; ++i) fresh(100);
#ifdef LEAK_MORE
  kept = malloc(7000);
#endif
}

__attribute__((noinline)) static void* table(void) { return kept = malloc(50000); }

__attribute__((noinline)) static void scratch(void) {
  for (int i = 0; i < 100; ++i) free(kept = malloc(300));
}

int main(void) {
  leak();
  free(table());
  scratch();
  return 0;
}
