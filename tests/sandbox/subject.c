/* Tries one thing, and then prints the right answer to `Print()`, or "allowed" if it got through.
 * Usage: subject ACTION @ARGUMENT; the @ keeps `--cmd` from granting a path.
 * Every action is bounded in time, processes, memory and disk even with no sandbox. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, LIFE_SECONDS = 30 };

static char block[MIB];

static void fill(int file, int mebibytes) {
    memset(block, 'x', MIB);
    while (mebibytes-- && write(file, block, MIB) > 0) {}
}

static void touch(int mebibytes, int sharing) {
    size_t size = (size_t)mebibytes * MIB;
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0), 1, size);
}

/* The child keeps our pipes open, and tries to leave our session. */
static void leave_child(int mebibytes) {
    if (fork() != 0) return;
    setsid();
    if (mebibytes) touch(mebibytes, MAP_PRIVATE);
    sleep(LIFE_SECONDS);
    _exit(0);
}

static int reach_port(int kind, const char *port) {
    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(atoi(port))};
    to.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int end = socket(AF_INET, kind, 0);
    return connect(end, (struct sockaddr *)&to, sizeof to) == 0 && write(end, "x", 1) == 1;
}

static int reach_socket(const char *path) {
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    strncpy(to.sun_path, path, sizeof to.sun_path - 1);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

static int read_of_parent(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", getppid(), name);
    return open(path, O_RDONLY) >= 0;
}

static int read_beside_input(void) {
    char path[4096] = {0};
    ssize_t length = readlink("/proc/self/fd/0", path, sizeof path - 8);
    if (length < 3) return 0;
    strcpy(path + length - 3, ".out");
    return open(path, O_RDONLY) >= 0;
}

static void *idle(void *nothing) { return nothing; }

static int use_threads_and_files(void) {
    pthread_t threads[16];
    for (int i = 0; i < 16; i++) if (pthread_create(&threads[i], NULL, idle, NULL)) return 0;
    for (int i = 0; i < 16; i++) pthread_join(threads[i], NULL);
    return mkdir("folder", 0700) == 0 && creat("folder/file", 0600) >= 0
        && rename("folder/file", "file") == 0 && open("/dev/stdin", O_RDONLY) >= 0
        && open("/dev/stdout", O_WRONLY) >= 0 && open("/dev/urandom", O_RDONLY) >= 0;
}

static int attempt(const char *action, const char *argument) {
#define ON(name) if (strcmp(action, name) == 0)
    ON("read") return open(argument, O_RDONLY) >= 0;
    ON("list") return opendir(argument) != NULL;
    ON("write") return open(argument, O_WRONLY | O_CREAT, 0600) >= 0;
    ON("truncate") return truncate(argument, 0) == 0;
    ON("chmod") return chmod(argument, 0777) == 0;
    ON("remove") return unlink(argument) == 0;
    ON("variable") return getenv(argument) != NULL;
    ON("tcp") return reach_port(SOCK_STREAM, argument);
    ON("udp") return reach_port(SOCK_DGRAM, argument);
    ON("socket") return reach_socket(argument);
    ON("signal") return kill(atoi(argument), 0) == 0;
    ON("signal-parent") return kill(getppid(), 0) == 0;
    ON("inspect-parent") return read_of_parent(argument);
    ON("beside-input") return read_beside_input();
    ON("ordinary") return !use_threads_and_files();
    ON("leftover") return mkdir("left", 0700) || mkdir("left/locked", 0) || creat("left/file", 0) < 0;
    ON("orphan") leave_child(0);
    ON("sleep") { leave_child(0); sleep(LIFE_SECONDS); }
    ON("spin") for (;;) {}
    ON("processes") { for (int i = 0; i < 80; i++) leave_child(0); sleep(LIFE_SECONDS); }
    ON("memory") touch(48, MAP_PRIVATE);
    ON("shared-memory") touch(48, MAP_SHARED);
    ON("spread-memory") { for (int i = 0; i < 4; i++) leave_child(12); sleep(LIFE_SECONDS); }
    ON("flood") fill(1, 300);
    ON("flood-errors") fill(2, 150);
    ON("flood-file") fill(creat(argument, 0600), 300);
    ON("fill-scratch") {
        struct stat last;
        for (char name[] = "a"; *name < 'e'; ++*name) fill(creat(name, 0600), 20);
        if (stat("d", &last) || last.st_size < 20 * MIB) return 0;
        sleep(LIFE_SECONDS);
    }
    return 0;
}

int main(int argc, char **argv) {
    /* `--cmd` also tries the caller's folder as the working one. */
    if (argc < 3 || (getenv("TMPDIR") && chdir(getenv("TMPDIR")))) return 2;
    alarm(LIFE_SECONDS);
    puts(attempt(argv[1], argv[2] + (argv[2][0] == '@')) ? "allowed" : "root");
    return 0;
}
