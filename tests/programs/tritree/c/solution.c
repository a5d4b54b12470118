/* A right solution of tritree (model-written). Every operation scans the nodes in level order. */
#define _POSIX_C_SOURCE 200809L
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT, MIDDLE, RIGHT, SLOTS };

typedef struct Node {
    char *payload;
    int level;
    struct Node *child[SLOTS];
} Node;

static Node *root;

/* The nodes in level order, as of the last call to list_nodes. */
static Node **order;
static size_t count, capacity;

static void *checked(void *memory) {
    if (memory == NULL) {
        perror("tritree");
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Sets the payload to head followed by tail. Either may be the old payload. */
static void set_payload(Node *node, const char *head, const char *tail) {
    char *text = checked(malloc(strlen(head) + strlen(tail) + 1));
    strcpy(text, head);
    strcat(text, tail);
    free(node->payload);
    node->payload = text;
}

static Node *new_node(const char *payload, int level) {
    Node *fresh = checked(calloc(1, sizeof *fresh));
    set_payload(fresh, payload, "");
    fresh->level = level;
    return fresh;
}

static void free_subtree(Node *top) {
    if (top == NULL) return;
    for (int s = LEFT; s < SLOTS; s++) free_subtree(top->child[s]);
    free(top->payload);
    free(top);
}

static void enqueue(Node *node) {
    if (count == capacity) {
        capacity = 2 * capacity + 16;
        order = checked(realloc(order, capacity * sizeof *order));
    }
    order[count++] = node;
}

static void list_nodes(void) {
    count = 0;
    enqueue(root);
    for (size_t next = 0; next < count; next++) {
        for (int s = LEFT; s < SLOTS; s++) {
            if (order[next]->child[s] != NULL) enqueue(order[next]->child[s]);
        }
    }
}

/* The deepest match, then the rightmost: the last one in level order. */
static Node *find_add_target(const char *a) {
    Node *last = NULL;
    list_nodes();
    for (size_t i = 0; i < count; i++) {
        Node *match = order[i];
        if (strcmp(match->payload, a) != 0) continue;
        last = match;
    }
    return last;
}

/* The deepest match, then the leftmost. */
static Node *find_del_target(const char *a) {
    Node *best = NULL;
    list_nodes();
    for (size_t j = 0; j < count; j++) {
        Node *node = order[j];
        if (strcmp(node->payload, a) != 0) continue;
        if (best == NULL || node->level > best->level) best = node;
    }
    return best;
}

static void add_child(int slot, const char *a, const char *b) {
    bool overwrite = b[0] == '$';
    if (overwrite) b++;
    Node *parent = find_add_target(a);
    if (parent == NULL) return;
    if (parent->child[slot] == NULL) {
        parent->child[slot] = new_node(b, parent->level + 1);
    } else if (overwrite) {
        set_payload(parent->child[slot], b, "");
    } else {
        fputs("Add operation not possible.\n", stdout);
    }
}

static void delete_child(int slot, const char *a) {
    Node *owner = find_del_target(a);
    if (owner == NULL) return;
    free_subtree(owner->child[slot]);
    owner->child[slot] = NULL;
}

static void exchange(const char *a, const char *b) {
    bool append = *b == '$';
    list_nodes();
    for (size_t k = 0; k < count; k++) {
        Node *each = order[k];
        if (strcmp(each->payload, a) != 0) continue;
        if (append) {
            set_payload(each, a, b + 1);
        } else {
            set_payload(each, b, "");
        }
    }
}

static void print_tree(void) {
    list_nodes();
    for (size_t p = 0; p < count; p++) {
        bool ends_level = p + 1 == count || order[p + 1]->level != order[p]->level;
        fputs(order[p]->payload, stdout);
        fputs(ends_level ? "\n" : " ; ", stdout);
    }
}

/* Cuts args at the last comma of its first run of commas. Returns b, or NULL if a part is missing. */
static char *split_arguments(char *args) {
    char *comma = strchr(args, ',');
    if (comma == NULL) return NULL;
    while (comma[1] == ',') comma++;
    if (comma == args) return NULL;
    if (comma[1] == '\0') return NULL;
    *comma = '\0';
    return comma + 1;
}

/* The slot in a name such as AddL, or -1 if the name is not the verb and a slot letter. */
static int slot_of(const char *name, const char *verb) {
    if (strncmp(name, verb, 3) != 0) return -1;
    if (strlen(name) != 4) return -1;
    switch (name[3]) {
    case 'L': return LEFT;
    case 'M': return MIDDLE;
    case 'R': return RIGHT;
    default: return -1;
    }
}

/* Runs one line. Returns false if it is not a valid command. */
static bool run_line(char *line, size_t length) {
    if (length == 0) return false;
    for (size_t at = 0; at < length; at++) {
        unsigned char c = (unsigned char)line[at];
        if (c <= ' ' || c == 0x7F) return false;
    }
    if (line[length - 1] != ')') return false;
    line[length - 1] = '\0';
    char *args = strchr(line, '(');
    if (args == NULL) return false;
    *args++ = '\0';

    if (strcmp(line, "Print") == 0) {
        if (args[0] != '\0') return false;
        print_tree();
        return true;
    }
    int del_slot = slot_of(line, "Del");
    if (del_slot >= 0) {
        if (args[0] == '\0') return false;
        delete_child(del_slot, args);
        return true;
    }
    char *b = split_arguments(args);
    if (b == NULL) return false;
    if (strcmp(line, "Exchange") == 0) {
        exchange(args, b);
        return true;
    }
    int add_slot = slot_of(line, "Add");
    if (add_slot < 0) return false;
    if (strcmp(b, "$") == 0) return false; /* The payload would be empty. */
    add_child(add_slot, args, b);
    return true;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    ssize_t got;
    root = new_node("root", 0);
    while ((got = getline(&line, &size, stdin)) > 0) {
        if (line[got - 1] == '\n') line[--got] = '\0';
        if (got > 0 && line[got - 1] == '\r') line[--got] = '\0';
        if (!run_line(line, (size_t)got)) {
            puts("Input error.");
            break;
        }
    }
    free(line);
    free(order);
    free_subtree(root);
    return 0;
}
