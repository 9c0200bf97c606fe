// Preloaded, this logs each function of the program when it is first called.
// For x86-64 Linux.
//
// It reads addresses from ./functions, and writes them to ./calls-PID. Both
// hold 64-bit integers.

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BREAKPOINT = 0xcc, PAGE = 4096 };

static uint8_t *program;
static uint8_t originals[1 << 28];
static int calls;

static void on_breakpoint(int signal, siginfo_t *info, void *context) {
  greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  uint64_t address = (uint8_t *)--*next - program;
  program[address] = originals[address];
  write(calls, &address, sizeof address);
}

__attribute__((constructor)) static void set_breakpoints(void) {
  unsetenv("LD_PRELOAD");
  program = (uint8_t *)(getauxval(AT_PHDR) & -PAGE);
  char name[32];
  snprintf(name, sizeof name, "calls-%d", getpid());
  calls = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
  sigaction(SIGTRAP,
            &(struct sigaction){.sa_sigaction = on_breakpoint,
                                .sa_flags = SA_SIGINFO},
            NULL);

  FILE *functions = fopen("functions", "r");
  for (uint64_t address; fread(&address, sizeof address, 1, functions);) {
    mprotect(program + (address & -PAGE), PAGE,
             PROT_READ | PROT_WRITE | PROT_EXEC);
    originals[address] = program[address];
    program[address] = BREAKPOINT;
  }
}
