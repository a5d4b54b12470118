/* Starts a program on a system that seems to offer less.
 * Usage: launcher FLAGS PROGRAM ARGUMENT...
 * FLAGS holds n to refuse namespaces, l to refuse Landlock, m to refuse files in memory, r to refuse
 * renames between folders as Landlock's first version does, and u to give up root. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534, LANDLOCK_CREATE_RULESET = 444, LANDLOCK_RESTRICT_SELF = 446 };

static int refuse(unsigned call, unsigned error) {
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof code / sizeof *code, code};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/* Any ruleset that does not mention such renames forbids them. This one is about block devices. */
static int refuse_renames(void) {
    unsigned long long handled = 1 << 11;
    int ruleset = syscall(LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0);
}

int main(int argc, char **argv) {
    if (argc < 3) return 99;
    /* Opened first, as the path may lead through a folder that only root can enter. */
    int program = open(argv[2], O_RDONLY | O_CLOEXEC);
    signal(SIGINT, SIG_DFL);
    int failed = (strchr(argv[1], 'n') && refuse(SYS_unshare, EPERM))
        || (strchr(argv[1], 'l') && refuse(LANDLOCK_CREATE_RULESET, ENOSYS))
        || (strchr(argv[1], 'm') && refuse(SYS_memfd_create, ENOSYS))
        || (strchr(argv[1], 'r') && refuse_renames())
        || (strchr(argv[1], 'u') && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)));
    if (!failed) fexecve(program, argv + 2, environ);
    perror("launcher");
    return 99;
}
