/* Linked into a copy of a program, to tell where it is. hint/probe.rs describes its orders and what it writes. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

#include "probe.h"

enum { SLOTS = 1 << 16, DETAILED = 20000, FRAMES = 64, SAMPLES = 24, TICKS = 250 };

int tritree_edit;
static char mode;
static volatile int current;
static long steps, limit;
static int channel = 2, seen[SLOTS], distinct, frames, samples;

#ifdef __linux__
extern char __executable_start;
#define BASE ((unsigned long)&__executable_start)
#else
#define BASE 0UL
#endif

static _Unwind_Reason_Code tell_frame(struct _Unwind_Context *frame, void *unused) {
    int is_exact = 0;
    unsigned long address = _Unwind_GetIPInfo(frame, &is_exact);
    (void)unused;
    dprintf(channel, "#%d (program+0x%lx)\n", frames, address - !is_exact - BASE);
    return ++frames < FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void tell_stack(void) {
    frames = 0;
    dprintf(channel, "\036S");
    _Unwind_Backtrace(tell_frame, NULL);
}

static void on_signal(int number) {
    if (mode == 'p' && number == SIGPROF && ++samples <= TICKS) {
        dprintf(channel, "\036%d\037", current);
        return;
    }
    if (mode == 'p') _exit(3);
    if (mode == 'r') dprintf(channel, "\036S");
    else tell_stack();
    if (number != SIGPROF || ++samples == SAMPLES) _exit(3);
}

static int is_new(int step) {
    unsigned slot = (unsigned)step * 2654435761u >> 16;
    while (seen[slot] && seen[slot] != step) slot = (slot + 1) % SLOTS;
    if (seen[slot] || distinct == SLOTS - 1) return 0;
    seen[slot] = step;
    return ++distinct;
}

void tritree_step(int step) {
    if (!mode) return;
    current = step;
    if (mode == 'p') return;
    if (++steps > limit) on_signal(0);
    if (mode == 'r' || (mode == 'h' && steps < limit / 2)) return;
    if (is_new(step) || (mode == 't' && steps < DETAILED)) {
        if (mode == 't') fflush(stdout);
        dprintf(channel, "\036%d\037", step);
    }
}

__attribute__((constructor)) static void obey(void) {
    static char spare_stack[1 << 17];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF, SIGALRM};
    static struct sigaction action;
    static stack_t stack;
    static struct itimerval every = {{0, 4000}, {0, 250000}}, ticks = {{0, 5000}, {0, 5000}};
    static char text[64];
    int order = open(getenv("TRITREE_ORDER"), O_RDONLY);
    if (read(order, text, sizeof text - 1) < 0 || sscanf(text, "%c %d %ld", &mode, &tritree_edit, &limit) != 3) _exit(3);
    close(order);
    if (mode == 'r') return;
    int nowhere = open("/dev/null", O_WRONLY);
    channel = dup(2);
    dup2(mode == 't' ? channel : nowhere, 1);
    if (mode != 'x') dup2(nowhere, 2);
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, NULL);
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    for (size_t at = 0; at < sizeof signals / sizeof *signals; at++) sigaction(signals[at], &action, NULL);
    if (mode == 'p') setitimer(ITIMER_PROF, &ticks, NULL);
    if (mode == 'h') {
        setitimer(ITIMER_PROF, &every, NULL);
        alarm(2);
    }
}
