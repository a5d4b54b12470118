#include <stdio.h>
int main(void) {
    int n, x, best = -100;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n && scanf("%d", &x) == 1; i++) if (x > best) best = x;
    printf("%d\n", best);
}
