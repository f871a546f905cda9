/* A program whose shared helpers call back into it, for tests that record it. */
#include <stdlib.h>

static volatile long sink;
static int numbers[200];

void apply(void (*action)(int), int value) { action(value); }

void each(void (*action)(int), int count) {
  for (int i = 0; i < count; i++) apply(action, i);
}

void descend(void (*action)(int), int depth) {
  action(depth);
  if (depth > 0) descend(action, depth - 1);
}

void fill(int i) { numbers[i] = i * 7919 % 211; }

void spin(int rounds) {
  while (rounds-- > 0) sink++;
}

int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

void sort_numbers(void) {
  each(fill, 200);
  qsort(numbers, 200, sizeof(int), compare);
}

void wait_long(void) {
  each(spin, 90);
  descend(spin, 30);
}

void wait_short(void) {
  each(spin, 20);
  apply(fill, 3);
  descend(fill, 9);
}

int main(void) {
  sort_numbers();
  wait_long();
  wait_short();
  return 0;
}
