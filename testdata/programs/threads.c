// Two threads that sort through libc, with a dump in between.
#include <pthread.h>
#include <stdlib.h>
#include <valgrind/callgrind.h>

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

static void* sort(void* count) {
  int numbers[300];
  for (long i = 0; i < (long)count; i++) numbers[i] = (int)(i * 7919 % 101);
  qsort(numbers, (size_t)count, sizeof(int), compare);
  return NULL;
}

int main(void) {
  pthread_t thread;
  sort((void*)100);
  CALLGRIND_DUMP_STATS;
  pthread_create(&thread, NULL, sort, (void*)300);
  sort((void*)200);
  return pthread_join(thread, NULL);
}
