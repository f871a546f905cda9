// Prints where its code is in its file, for tests that make up samples in it. With an argument it runs for a while.
#include <stdio.h>

extern char __executable_start;

__attribute__((noinline)) void show(void) { printf("%ld\n", (char*)__builtin_return_address(0) - &__executable_start); }

static inline __attribute__((always_inline)) void inlined(void) {
  show();
  __asm__ volatile("nop");
}

static __attribute__((noinline)) void work(long rounds) {
  inlined();
  for (volatile long i = 0; i < rounds; i = i + 1) continue;
  show();
  __asm__ volatile("nop");
}

int main(int argc, char** argv) {
  (void)argv;
  work(argc > 1 ? 200000000 : 0);
  show();
  return 0;
}
