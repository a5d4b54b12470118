/* A right solution of tritree (model-written from the statement alone). Its faults are hard to hit. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node { char *s; struct Node *kid[3], *up; int depth, slot; long tag; } Node;
static Node *root, *best;
static int bestd, count, lineno;
/* state */

static int same(const char *x, const char *y) { return strcmp(x, y) == 0; }
static void fail(void) { puts("Input error."); exit(0); }

static Node *make(const char *s, Node *up, int slot) {
    Node *n = calloc(1, sizeof *n);
    n->s = strdup(s);
    n->up = up;
    n->slot = slot;
    n->depth = up ? up->depth + 1 : 0;
    count++;
    return n;
}
static void drop(Node *n) {
    if (!n) return;
    for (int i = 0; i < 3; i++) drop(n->kid[i]);
    count--;
}
static void walk(Node *n, int d, const char *a, int right) {
    if (!n) return;
    if (same(n->s, a) && (d > bestd || (right && d == bestd))) { best = n; bestd = d; }
    for (int k = 0; k < 3; k++) walk(n->kid[k], d + 1, a, right);
}
static Node *find(const char *a, int right) {
    best = NULL; bestd = -1;
    walk(root, 0, a, right);
    return best;
}
static void add(int k, char *a, char *b) {
    int force = b[0] == '$';
    if (force) b++;
    Node *p = find(a, 1);
    if (!p) return;
    if (!p->kid[k]) { p->kid[k] = make(b, p, k); }
    else if (force) { p->kid[k]->s = strdup(b); }
    else { puts("Add operation not possible."); }
}
static void del(int k, char *a) {
    Node *q = find(a, 0);
    if (!q || !q->kid[k]) return;
    drop(q->kid[k]);
    q->kid[k] = NULL;
}
static void swap(Node *n, char *a, char *b, int append) {
    if (!n) return;
    if (same(n->s, a)) {
        char *t = malloc(strlen(a) + strlen(b) + 1);
        sprintf(t, "%s%s", append ? a : "", b);
        n->s = t;
    }
    for (int j = 0; j < 3; j++) swap(n->kid[j], a, b, append);
}
static void exchange(char *a, char *b) {
    int append = b[0] == '$';
    swap(root, a, b + append, append);
}
static void print(void) {
    static Node *queue[8192];
    int head = 0, tail = 0, level = 0;
    queue[tail++] = root;
    while (head < tail) {
        int start = head, end = tail;
        for (; head < end; head++) {
            Node *n = queue[head];
            if (head > start) fputs(" ; ", stdout);
            fputs(n->s, stdout);
            for (int c = 0; c < 3; c++) if (n->kid[c]) queue[tail++] = n->kid[c];
        }
        putchar('\n');
        level++;
    }
}
static char *split(char *s, int op) { /* op: 0..2 Add, 3 Exchange */
    char *c = strchr(s, ',');
    if (!c) fail();
    while (c[1] == ',') c++;
    if (c == s || !c[1]) fail();
    *c = 0;
    return c + 1;
}
int main(void) {
    static const char *names[] = {"AddL(", "AddM(", "AddR(", "Exchange(", "DelL(", "DelM(", "DelR("};
    char *line = NULL; size_t cap = 0; ssize_t len;
    root = make("root", NULL, 0);
    while ((len = getline(&line, &cap, stdin)) > 0) {
        lineno++;
        if (line[len - 1] == '\n') line[--len] = 0;
        if (!strcmp(line, "Print()")) { print(); continue; }
        int op = 0;
        while (op < 7 && strncmp(line, names[op], strlen(names[op]))) op++;
        if (op == 7) fail();
        if (strchr(line, ' ')) fail();
        if (line[len - 1] != ')') fail();
        line[len - 1] = 0;
        char *a = line + strlen(names[op]);
        if (!*a) fail();
        if (op > 3) { del(op - 4, a); continue; }
        char *b = split(a, op);
        if (op == 3) exchange(a, b); else add(op, a, b);
    }
    return 0;
}
