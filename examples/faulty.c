/* The ternary tree, with two mistakes left in on purpose. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
    char text[4096];
    struct Node *child[3];
    int depth;
} Node;

static Node root = {.text = "root"};
static Node *order[100000];

/* Fills `order` level by level, and returns the number of nodes. */
static int list_nodes(void) {
    int count = 1;
    order[0] = &root;
    for (int at = 0; at < count; at++)
        for (int side = 0; side < 3; side++)
            if (order[at]->child[side]) order[count++] = order[at]->child[side];
    return count;
}

static Node *find(const char *text) {
    Node *best = NULL;
    for (int at = 0, count = list_nodes(); at < count; at++)
        if (!strcmp(order[at]->text, text) && (!best || order[at]->depth > best->depth)) best = order[at];
    return best;
}

static void add(Node *parent, int side, const char *b) {
    if (!parent) return;
    if (parent->child[side] && *b != '$') {
        puts("Add operation not possible.");
        return;
    }
    if (!parent->child[side]) parent->child[side] = calloc(1, sizeof(Node));
    parent->child[side]->depth = parent->depth + 1;
    strcpy(parent->child[side]->text, b + (*b == '$'));
}

static void exchange(const char *a, const char *b) {
    for (int at = 0, count = list_nodes(); at < count; at++) {
        if (strcmp(order[at]->text, a)) continue;
        if (*b == '$') strcat(order[at]->text, b + strspn(b, "$"));
        else strcpy(order[at]->text, b);
    }
}

static void print(void) {
    for (int at = 0, count = list_nodes(); at < count; at++)
        printf("%s%s", order[at]->text, at + 1 < count && order[at + 1]->depth == order[at]->depth ? " ; " : "\n");
}

/* Returns 0 for an invalid line. */
static int carry_out(char *line) {
    size_t length = strlen(line);
    char *a = strchr(line, '(');
    if (!strcmp(line, "Print()")) return print(), 1;
    if (!a || line[length - 1] != ')' || strchr(line, ' ')) return 0;
    line[length - 1] = *a++ = '\0';
    const char *sides = "LMR", *side = strlen(line) == 4 ? strchr(sides, line[3]) : NULL;
    if (side && !strncmp(line, "Del", 3) && *a) {
        Node *parent = find(a);
        if (parent) parent->child[side - sides] = NULL;
        return 1;
    }
    char *b = strchr(a, ',');
    if (!b) return 0;
    b += strspn(b, ",");
    b[-1] = '\0';
    if (!*a || !*b) return 0;
    if (side && !strncmp(line, "Add", 3)) return add(find(a), (int)(side - sides), b), 1;
    return !strcmp(line, "Exchange") && (exchange(a, b), 1);
}

int main(void) {
    static char line[8192];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (!carry_out(line)) return puts("Input error."), 0;
    }
    return 0;
}
