#include <unistd.h>

static volatile long work;

__attribute__((noinline)) void busy(void) {
  while (++work % 3000000 != 0) continue;
}

__attribute__((noinline)) void nap(void) {
  usleep(50000);
  ++work;
}

int main(void) {
  for (int round = 0; round < 4; ++round) {
    busy();
    nap();
  }
}
