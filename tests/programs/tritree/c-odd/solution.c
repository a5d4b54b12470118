/* A right solution of tritree (model-written from the statement alone). Its faults need odd lines. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <regex.h>
typedef struct N { char *s; struct N *c[3], *p; int d, slot, id; } N;
N *root, **q; int n, made, lineno, last; char prev;
int M(const char *re, const char *s) { regex_t r; regcomp(&r, re, REG_EXTENDED|REG_NOSUB); int k = !regexec(&r, s, 0, 0, 0); regfree(&r); return k; }
char *cat(const char *a, const char *b) { char *r; if (asprintf(&r, "%s%s", a, b) < 0) exit(2); return r; }
int kids(N *x) { return !!x->c[0] + !!x->c[1] + !!x->c[2]; }
void fail(void) { puts("Input error."); exit(0); }
N *mk(char *s, N *p, int k) { N *x = calloc(1, sizeof *x); x->s = strdup(s); x->p = p; x->d = p ? p->d + 1 : 0; x->slot = k; x->id = made++; return x; }
void levels(void) {
  q = realloc(q, made * sizeof *q); n = 0; q[n++] = root;
  for (int i = 0; i < n; i++) for (int k = 0; k < 3; k++) if (q[i]->c[k]) q[n++] = q[i]->c[k];
}
N *pick(char *a, int right) {
  N *b = 0; levels();
  for (int i = 0; i < n; i++) { N *x = q[i];
    if (strcmp(x->s, a)) continue;
    if (!b || x->d > b->d) b = x;
    else if (right) b = x;
  }
  return b;
}
void add(char *a, char *b, int k) {
  int over = b[0] == '$';
  if (over) b++;
  N *t = pick(a, 1);
  if (!t) return;
  if (!t->c[k]) t->c[k] = mk(b, t, k);
  else if (over) t->c[k]->s = strdup(b);
  else puts("Add operation not possible.");
}
void del(char *a, int k) {
  N *u = pick(a, 0);
  if (u) u->c[k] = 0;
}
void exchange(char *a, char *b) {
  char *to = b[0] == '$' ? cat(a, b + 1) : strdup(b);
  levels();
  for (int j = 0; j < n; j++) if (!strcmp(q[j]->s, a)) q[j]->s = to;
}
void print(void) {
  levels();
  for (int i = 0; i < n; i++) {
    fputs(q[i]->s, stdout);
    int end = i + 1 == n || q[i+1]->d != q[i]->d;
    fputs(end ? "\n" : " ; ", stdout);
  }
}
void command(char *l) {
  int len = strlen(l);
  for (char *p = l; *p; p++) if (*p <= 32 || *p > 126) fail();
  if (!strcmp(l, "Print()")) { print(); return; }
  char *open = strchr(l, '(');
  if (!open || l[len-1] != ')') fail();
  char *name = strndup(l, open - l), *arg = strndup(open + 1, l + len - open - 2);
  int isx = !strcmp(name, "Exchange"), k = 0;
  if (!isx) {
    if (strlen(name) != 4 || !strchr("LMR", name[3])) fail();
    k = name[3] == 'L' ? 0 : name[3] == 'M' ? 1 : 2;
  }
  if (!strncmp(name, "Del", 3)) { if (!*arg) fail(); del(arg, k); return; }
  if (!isx && strncmp(name, "Add", 3)) fail();
  char *c = strchr(arg, ',');
  if (!c) fail();
  while (c[1] == ',') c++;
  char *a = strndup(arg, c - arg), *b = c + 1;
  if (!*a || !*b) fail();
  if (isx) exchange(a, b); else add(a, b, k);
}
int main(void) {
  root = mk("root", 0, 0);
  char *line = 0; size_t cap; ssize_t got;
  while ((got = getline(&line, &cap, stdin)) > 0) {
    if (line[got-1] == '\n') line[--got] = 0;
    int ch = getchar(); last = ch == EOF; ungetc(ch, stdin); lineno++;
    command(line);
    prev = line[0];
  }
  return 0;
}
