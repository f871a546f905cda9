/* Stops at many points, and prints its registers and stack there, and the backtrace that libgcc finds. */
#define _GNU_SOURCE
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#define APART __attribute__((noinline, noclone))

static unsigned long registers[33];
static unsigned char copy[1 << 16];
static char* top;
static volatile int sink;

static int print_object(struct dl_phdr_info* object, size_t size, void* unused) {
  for (const ElfW(Phdr)* part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; ++part) {
    const unsigned long start = object->dlpi_addr + part->p_vaddr;
    if (part->p_type == PT_LOAD && (part->p_flags & PF_X))
      printf("map %lx %lx %lx %s\n", start, start + part->p_memsz, (unsigned long)part->p_offset, object->dlpi_name);
  }
  return 0;
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context* frame, void* unused) {
  printf(" %lx", (unsigned long)_Unwind_GetIP(frame));
  return _URC_NO_REASON;
}

APART static void snapshot(void) {
#ifdef __aarch64__
  enum { kSp = 31 };
  __asm__ volatile(
      ".irp n,19,20,21,22,23,24,25,26,27,28,29,30\n str x\\n, [%0, 8 * \\n]\n .endr\n"
      "mov x9, sp\n adr x10, .\n stp x9, x10, [%0, 8 * 31]" ::"r"(registers)
      : "x9", "x10", "memory");
#else
  enum { kSp = 13 };
  __asm__ volatile(
      ".irp n,4,5,6,7,8,9,10,11,14\n str r\\n, [%0, #4 * \\n]\n .endr\n"
      "mov r12, sp\n str r12, [%0, #4 * 13]\n mov r12, pc\n str r12, [%0, #4 * 15]" ::"r"(registers)
      : "r12", "memory");
#endif
  const size_t size = top - (char*)registers[kSp];
  memcpy(copy, (char*)registers[kSp], size);
  printf("registers");
  for (int number = 0; number < 33; ++number) printf(" %lx", registers[number]);
  printf("\nstack ");
  for (size_t at = 0; at < size; ++at) printf("%02x", copy[at]);
  printf("\nframes");
  _Unwind_Backtrace(print_frame, NULL);
  printf("\n");
}

APART static void with_large_frame(void) {
  volatile char room[1500] = {0};
  snapshot();
  sink = room[sink];
}

APART static void with_varying_frame(int size) {
  volatile char room[size];
  room[0] = 0;
  snapshot();
  with_large_frame();
  sink = room[0];
}

APART static double with_many_registers(int depth, double scale) {
  const int a = sink, b = sink, c = sink, d = sink, e = sink, f = sink, g = sink, h = sink;
  snapshot();
  const double rest = depth > 0 ? with_many_registers(depth - 1, scale * 2) : (with_varying_frame(40 + sink), 0);
  return rest * scale + (a ^ sink) + (b ^ sink) + (c ^ sink) + (d ^ sink) + (e ^ sink) + (f ^ sink) + (g ^ sink) +
         (h ^ sink);
}

static int compare(const void* a, const void* b) {
  snapshot();
  return *(const int*)a - *(const int*)b;
}

static void on_signal(int number) {
  with_varying_frame(16 + sink);
  sink = 0;
}

static void on_trap(int number, siginfo_t* details, void* state) {
  snapshot();
  mcontext_t* machine = &((ucontext_t*)state)->uc_mcontext;
#ifdef __aarch64__
  machine->pc += 4;
#elif defined(__thumb__)
  machine->arm_pc += 2;
#else
  machine->arm_pc += 4;
#endif
}

/* Its return address is only in the link register when the signal comes. */
APART static void leaf(void) { __asm__ volatile("nop\n udf #0\n nop"); }

APART static void above_leaf(void) {
  leaf();
  sink = 0;
}

int main(int count, char** arguments) {
  top = (char*)arguments;
  dl_iterate_phdr(print_object, NULL);
  sink = with_many_registers(2, 1.5) < 0;
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof(int), compare);
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
  above_leaf();
  return sink;
}
