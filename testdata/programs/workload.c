/* Six jobs of different kinds. -DSLOW=N makes job N do half as much again; the argument is the number of rounds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef SLOW
#define SLOW 0
#endif
#define WORK(job, amount) ((SLOW == (job) ? 3 : 2) * (amount))
#define JOB __attribute__((noinline)) static

enum { kSize = 4096 };
static unsigned numbers[kSize];
static char text[kSize];
static volatile unsigned sink;

JOB void shuffle(void) {
  unsigned state = sink;
  for (int i = 0; i < WORK(1, 40000); i++) numbers[i % kSize] = state = state * 1664525 + 1013904223;
}

JOB void checksum(void) {
  unsigned sum = 0;
  for (int i = 0; i < WORK(2, 30000); i++) sum = (sum << 5 | sum >> 27) ^ numbers[i % kSize];
  sink = sum;
}

JOB void chase(void) {
  unsigned at = 0;
  for (int i = 0; i < WORK(3, 12000); i++) at = (numbers[at] + (unsigned)i) % kSize;
  sink = at;
}

JOB void count_words(void) {
  for (int i = 0; i < WORK(4, 30000); i++) sink += text[i % kSize] == ' ';
}

JOB unsigned divide(unsigned a) {
  for (int i = 0; i < 20; i++) a = a / (sink % 7 + 1) + 1000003;
  return a;
}

JOB void many_divisions(void) {
  for (int i = 0; i < WORK(5, 400); i++) numbers[i] += divide(numbers[i]);
}

JOB unsigned descend(int depth) {
  for (int i = 0; i < WORK(6, 100); i++) sink ^= (unsigned)i;
  return depth == 0 ? sink : descend(depth - 1) + descend(depth - 1);
}

static int compare(const void* a, const void* b) { return memcmp(a, b, sizeof(unsigned)); }

int main(int argc, char** argv) {
  for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
    shuffle();
    checksum();
    chase();
    for (int i = 0; i < 200; i++) snprintf(text + 12 * i, 13, "%u ", numbers[i]);
    count_words();
    many_divisions();
    sink = descend(7);
    qsort(numbers, 500, sizeof(unsigned), compare);
  }
  return 0;
}
