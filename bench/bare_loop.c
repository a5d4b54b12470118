/* The least that any checker must do: start the program, feed it, read its answer, wait, compare.
   Usage: bare_loop JOBS PROGRAM CASE.in... */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROOM = 1 << 16, MAX_JOBS = 64 };

static char **cases, *program;
static int count;
static atomic_int next, failed;

static size_t read_and_close(int fd, char *into) {
    size_t length = 0;
    for (ssize_t got; (got = read(fd, into + length, ROOM - length)) > 0;) length += (size_t)got;
    close(fd);
    return length;
}

static void *work(void *unused) {
    char input[ROOM], expected[ROOM], actual[ROOM], answer[4096];
    for (int at; (at = next++) < count;) {
        snprintf(answer, sizeof answer, "%.*sout", (int)strlen(cases[at]) - 2, cases[at]);
        size_t input_length = read_and_close(open(cases[at], O_RDONLY | O_CLOEXEC), input);
        size_t length = read_and_close(open(answer, O_RDONLY | O_CLOEXEC), expected);
        int in[2], out[2];
        pid_t child;
        posix_spawn_file_actions_t files;
        if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC) || write(in[1], input, input_length) < 0) exit(2);
        close(in[1]);
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, in[0], 0);
        posix_spawn_file_actions_adddup2(&files, out[1], 1);
        if (posix_spawn(&child, program, &files, NULL, (char *[]){program, NULL}, (char *[]){NULL})) exit(2);
        posix_spawn_file_actions_destroy(&files);
        close(in[0]);
        close(out[1]);
        failed += read_and_close(out[0], actual) != length || memcmp(actual, expected, length) != 0;
        waitpid(child, NULL, 0);
    }
    return unused;
}

int main(int argc, char **argv) {
    int jobs = argc > 3 ? atoi(argv[1]) : 0;
    if (jobs < 1 || jobs > MAX_JOBS) return 2;
    program = argv[2], cases = argv + 3, count = argc - 3;
    pthread_t threads[MAX_JOBS];
    for (int job = 0; job < jobs; job++) pthread_create(&threads[job], NULL, work, NULL);
    for (int job = 0; job < jobs; job++) pthread_join(threads[job], NULL);
    return failed > 0;
}
