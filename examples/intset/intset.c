#include <stdlib.h>

#include "intset.h"

struct Node {
    int x;
    struct Node *next;
};

struct IntSet {
    struct Node *first;
    int count;
};

IntSet *set_new(void) {
    return calloc(1, sizeof(IntSet));
}

static struct Node **find(IntSet *set, int x) {
    struct Node **link = &set->first;
    while (*link && (*link)->x != x) link = &(*link)->next;
    return link;
}

bool set_add(IntSet *set, int x) {
    struct Node **link = find(set, x);
    if (*link) return false;
    *link = calloc(1, sizeof **link);
    (*link)->x = x;
    set->count++;
    return true;
}

bool set_remove(IntSet *set, int x) {
    struct Node **link = find(set, x);
    struct Node *node = *link;
    if (!node) return false;
    *link = node->next;
    free(node);
    set->count--;
    return true;
}

int set_count(const IntSet *set) {
    return set->count;
}

void set_free(IntSet *set) {
    while (set->first) set_remove(set, set->first->x);
    free(set);
}
