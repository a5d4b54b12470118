#include <stdbool.h>

typedef struct IntSet IntSet;

IntSet *set_new(void);
/* Returns whether x was new. */
bool set_add(IntSet *set, int x);
/* Returns whether x was there. */
bool set_remove(IntSet *set, int x);
int set_count(const IntSet *set);
void set_free(IntSet *set);
