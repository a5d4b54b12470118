/* Preloaded into a native program, to fork it for each case once it is loaded and before any of its own code runs.
   resident.rs describes the dialogue. It leaves the heap and stdio alone, which the program must find untouched. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { ORDERS = 3, ANSWERS, OWN_FILE = 8 };

static void say(const char *text, size_t length) {
    if (write(ANSWERS, text, length) < 0) _exit(1);
}

/* Writes backwards from `end`, and returns the new start. */
static char *with_number(char *end, long number) {
    long rest = number < 0 ? -number : number;
    *--end = ' ';
    do *--end = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--end = '-';
    return end;
}

static long microseconds(struct timeval time) { return time.tv_sec * 1000000L + time.tv_usec; }

/* The program's arguments lie right below its environment, with their number below them. Its start reads them there. */
static void take_arguments(char *order, char *end) {
    char **last = environ - 1, **spare = last, **first;
    if (!(order = memchr(order, '\t', (size_t)(end - order)))) return;
    while (spare[-1][0] == 1) spare--;
    for (first = spare; (size_t)first[-1] != (size_t)(last - first);) first--;
    for (*end = 0; ++order < end;) {
        if (*order != '\t') continue;
        *order = 0;
        *spare++ = order + 1;
    }
    first[-1] = (char *)(spare - first);
    while (spare < last) *spare++ = NULL;
}

__attribute__((constructor)) static void serve(void) {
    static char line[80], order[4096];
    static struct rusage usage;
    static int status;
    unsetenv("LD_PRELOAD");
    for (int file = ANSWERS + 1; file <= OWN_FILE; file++) close(file);
    say("ready\n", 6);
    for (;;) {
        pid_t child = fork();
        if (child == 0) {
            ssize_t length = read(ORDERS, order, sizeof order);
            if (length <= 0) _exit(0);
            take_arguments(order, order + length - 1);
            close(ORDERS);
            close(ANSWERS);
            return;
        }
        if (child < 0 || wait4(child, &status, 0, &usage) != child) break;
        /* Orphans fall to us, and must not live to see the next case. */
        if (waitpid(-1, NULL, WNOHANG | __WALL) >= 0) break;
        char *start = with_number(line + sizeof line, microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
        start = with_number(start, usage.ru_maxrss);
        start = with_number(start, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
        say(start, (size_t)(line + sizeof line - start));
    }
    _exit(0);
}
