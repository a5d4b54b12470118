/* Ternary tree with linked nodes and recursive searches. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE 1048576
#define MAX_NODES 100000

enum { LEFT, MIDDLE, RIGHT };

typedef struct Node {
    char *text;
    struct Node *child[3];
} Node;

typedef struct {
    Node *node;
    int depth;
} Match;

static Node *root;
static char line[MAX_LINE];
static Node *queue[MAX_NODES];

static char *copy_string(const char *s) {
    char *copy = malloc(strlen(s) + 1);
    strcpy(copy, s);
    return copy;
}

static Node *new_node(const char *text) {
    Node *node = calloc(1, sizeof(Node));
    node->text = copy_string(text);
    return node;
}

static void set_text(Node *node, const char *text) {
    free(node->text);
    node->text = copy_string(text);
}

static void append_text(Node *node, const char *suffix) {
    node->text = realloc(node->text, strlen(node->text) + strlen(suffix) + 1);
    strcat(node->text, suffix);
}

static void free_tree(Node *node) {
    if (node == NULL) {
        return;
    }
    for (int k = 0; k < 3; k++) {
        free_tree(node->child[k]);
    }
    free(node->text);
    free(node);
}

/* The deepest node that holds key; the rightmost if there are several. */
static Match find_for_add(Node *node, const char *key, int depth) {
    Match best = {NULL, -1};
    if (node == NULL) {
        return best;
    }
    if (strcmp(node->text, key) == 0) {
        best = (Match){node, depth};
    }
    for (int i = LEFT; i <= RIGHT; i++) {
        Match below = find_for_add(node->child[i], key, depth + 1);
        if (below.node != NULL && below.depth >= best.depth) {
            best = below;
        }
    }
    return best;
}

/* Preorder meets the nodes of a level from the left, so the first one stays. */
static void find_for_del(Node *node, const char *key, int level, Match *found) {
    if (node == NULL) {
        return;
    }
    if (level > found->depth && strcmp(key, node->text) == 0) {
        found->node = node;
        found->depth = level;
    }
    find_for_del(node->child[LEFT], key, level + 1, found);
    find_for_del(node->child[MIDDLE], key, level + 1, found);
    find_for_del(node->child[RIGHT], key, level + 1, found);
}

static void add(int side, const char *a, const char *b) {
    int overwrite = b[0] == '$';
    if (overwrite) {
        b++;
    }
    Node *parent = find_for_add(root, a, 0).node;
    if (parent == NULL) {
        return;
    }
    if (parent->child[side] == NULL) {
        parent->child[side] = new_node(b);
    } else if (overwrite) {
        set_text(parent->child[side], b);
    } else {
        puts("Add operation not possible.");
    }
}

static void del(int side, const char *a) {
    Match target = {NULL, -1};
    find_for_del(root, a, 0, &target);
    if (target.node != NULL) {
        free_tree(target.node->child[side]);
        target.node->child[side] = NULL;
    }
}

static void exchange(Node *node, const char *a, const char *b) {
    if (node == NULL) {
        return;
    }
    if (strcmp(node->text, a) == 0) {
        if (*b == '$') {
            append_text(node, b + 1);
        } else {
            set_text(node, b);
        }
    }
    for (int c = 0; c < 3; c++) {
        exchange(node->child[c], a, b);
    }
}

static void print_tree(void) {
    int head = 0;
    int tail = 0;
    queue[tail++] = root;
    while (head < tail) {
        int level_end = tail;
        while (head < level_end) {
            Node *current = queue[head++];
            fputs(current->text, stdout);
            if (head < level_end) {
                fputs(" ; ", stdout);
            }
            for (int j = 0; j < 3; j++) {
                if (current->child[j] == NULL) {
                    continue;
                }
                queue[tail++] = current->child[j];
            }
        }
        putchar('\n');
    }
}

/* Cuts args at the separating comma. Returns b, or NULL if a or b is missing. */
static char *split_args(char *args) {
    char *comma = strchr(args, ',');
    if (comma == NULL) {
        return NULL;
    }
    while (comma[1] == ',') {
        comma++;
    }
    if (comma == args || comma[1] == '\0') {
        return NULL;
    }
    *comma = '\0';
    return comma + 1;
}

/* The side in a name such as AddL, or -1 if name is not verb and a side. */
static int side_of(const char *name, const char *verb) {
    if (strlen(name) != 4 || strncmp(name, verb, 3) != 0) {
        return -1;
    }
    switch (name[3]) {
    case 'L':
        return LEFT;
    case 'M':
        return MIDDLE;
    case 'R':
        return RIGHT;
    default:
        return -1;
    }
}

/* Carries out one line. Returns 0 if it is not a command. */
static int run_command(char *command) {
    size_t length = strlen(command);
    for (size_t p = 0; p < length; p++) {
        unsigned char ch = (unsigned char)command[p];
        if (ch <= ' ' || ch == 127) {
            return 0;
        }
    }
    char *paren = strchr(command, '(');
    if (paren == NULL || command[length - 1] != ')') {
        return 0;
    }
    command[length - 1] = '\0';
    *paren = '\0';
    char *args = paren + 1;

    if (strcmp(command, "Print") == 0 && *args == '\0') {
        print_tree();
        return 1;
    }
    int side = side_of(command, "Del");
    if (side >= 0 && *args != '\0') {
        del(side, args);
        return 1;
    }
    char *second = split_args(args);
    if (second == NULL) {
        return 0;
    }
    if (strcmp(command, "Exchange") == 0) {
        exchange(root, args, second);
        return 1;
    }
    side = side_of(command, "Add");
    if (side < 0 || strcmp(second, "$") == 0) {
        return 0;
    }
    add(side, args, second);
    return 1;
}

int main(void) {
    root = new_node("root");
    while (fgets(line, sizeof line, stdin) != NULL) {
        line[strcspn(line, "\r\n")] = '\0';
        if (!run_command(line)) {
            puts("Input error.");
            break;
        }
    }
    free_tree(root);
    return 0;
}
