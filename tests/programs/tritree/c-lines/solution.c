/* A ternary tree driven by commands on standard input. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEFT 0
#define MIDDLE 1
#define RIGHT 2

typedef struct Node {
    char *payload;
    struct Node *child[3];
} Node;

typedef struct {
    Node *node;
    int depth;
} Match;

char *copy_string(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    strcpy(copy, text);
    return copy;
}

Node *new_node(const char *payload) {
    Node *node = malloc(sizeof(Node));
    node->payload = copy_string(payload);
    node->child[LEFT] = NULL;
    node->child[MIDDLE] = NULL;
    node->child[RIGHT] = NULL;
    return node;
}

void free_tree(Node *top) {
    if (top == NULL) {
        return;
    }
    for (int k = 0; k < 3; k++) {
        free_tree(top->child[k]);
    }
    free(top->payload);
    free(top);
}

int count_nodes(Node *tree) {
    if (tree == NULL) {
        return 0;
    }
    int total = 1;
    for (int j = 0; j < 3; j++) {
        total += count_nodes(tree->child[j]);
    }
    return total;
}

/* Visits the nodes from left to right and keeps the best match so far. */
void search(Node *node, const char *target, int depth, bool rightmost, Match *best) {
    if (node == NULL) {
        return;
    }
    if (strcmp(node->payload, target) == 0) {
        if (depth > best->depth || (rightmost && depth == best->depth)) {
            best->node = node;
            best->depth = depth;
        }
    }
    for (int i = 0; i < 3; i++) {
        search(node->child[i], target, depth + 1, rightmost, best);
    }
}

Node *find_node(Node *root, const char *target, bool rightmost) {
    Match best = {NULL, -1};
    search(root, target, 0, rightmost, &best);
    return best.node;
}

void add_child(Node *root, const char *a, const char *b, int side) {
    bool overwrite = false;
    if (b[0] == '$') {
        overwrite = true;
        b++;
    }
    Node *parent = find_node(root, a, true);
    if (parent == NULL) {
        return;
    }
    Node *old = parent->child[side];
    if (old == NULL) {
        parent->child[side] = new_node(b);
    } else if (overwrite) {
        free(old->payload);
        old->payload = copy_string(b);
    } else {
        printf("Add operation not possible.\n");
    }
}

void delete_child(Node *root, const char *a, int side) {
    Node *owner = find_node(root, a, false);
    if (owner != NULL) {
        free_tree(owner->child[side]);
        owner->child[side] = NULL;
    }
}

void exchange(Node *current, const char *a, const char *b) {
    if (current == NULL) {
        return;
    }
    if (strcmp(current->payload, a) == 0) {
        char *text = malloc(strlen(a) + strlen(b) + 1);
        if (*b == '$') {
            sprintf(text, "%s%s", a, b + 1);
        } else {
            strcpy(text, b);
        }
        free(current->payload);
        current->payload = text;
    }
    exchange(current->child[LEFT], a, b);
    exchange(current->child[MIDDLE], a, b);
    exchange(current->child[RIGHT], a, b);
}

void print_tree(Node *root) {
    Node **queue = malloc(count_nodes(root) * sizeof(Node *));
    int head = 0;
    int tail = 0;
    queue[tail++] = root;
    while (head < tail) {
        int level_end = tail;
        while (head < level_end) {
            Node *next = queue[head++];
            printf("%s", next->payload);
            if (head < level_end) {
                printf(" ; ");
            }
            for (int side = LEFT; side <= RIGHT; side++) {
                if (next->child[side] != NULL) {
                    queue[tail++] = next->child[side];
                }
            }
        }
        printf("\n");
    }
    free(queue);
}

/* Cuts args in two. Returns the second argument, or NULL if one is missing. */
char *split_arguments(char *args) {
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

bool all_printable(const char *text) {
    size_t pos = 0;
    while (text[pos] != '\0') {
        unsigned char letter = text[pos];
        if (letter <= ' ' || letter == 127) {
            return false;
        }
        pos++;
    }
    return true;
}

/* The side that a name such as AddL stands for, or -1. */
int side_of(const char *name, const char *verb) {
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

/* Returns false if the line is not a valid command. */
bool run_command(Node *root, char *line) {
    if (!all_printable(line)) {
        return false;
    }
    size_t length = strlen(line);
    char *bracket = strchr(line, '(');
    if (bracket == NULL || line[length - 1] != ')') {
        return false;
    }
    line[length - 1] = '\0';
    *bracket = '\0';
    char *args = bracket + 1;
    if (strcmp(line, "Print") == 0 && args[0] == '\0') {
        print_tree(root);
        return true;
    }
    int del_side = side_of(line, "Del");
    if (del_side >= 0 && args[0] != '\0') {
        delete_child(root, args, del_side);
        return true;
    }
    char *second = split_arguments(args);
    if (second == NULL) {
        return false;
    }
    if (strcmp(line, "Exchange") == 0) {
        exchange(root, args, second);
        return true;
    }
    int add_side = side_of(line, "Add");
    if (add_side >= 0 && strcmp(second, "$") != 0) {
        add_child(root, args, second, add_side);
        return true;
    }
    return false;
}

/* Reads a line of any length. Returns NULL at the end of the input. */
char *read_line(void) {
    int c = getchar();
    if (c == EOF) {
        return NULL;
    }
    size_t capacity = 64;
    size_t used = 0;
    char *buffer = malloc(capacity);
    while (c != EOF && c != '\n') {
        if (used + 1 == capacity) {
            capacity *= 2;
            buffer = realloc(buffer, capacity);
        }
        buffer[used++] = c;
        c = getchar();
    }
    if (used > 0 && buffer[used - 1] == '\r') {
        used--;
    }
    buffer[used] = '\0';
    return buffer;
}

int main(void) {
    Node *root = new_node("root");
    char *line;
    while ((line = read_line()) != NULL) {
        bool valid = run_command(root, line);
        free(line);
        if (!valid) {
            printf("Input error.\n");
            break;
        }
    }
    free_tree(root);
    return 0;
}
