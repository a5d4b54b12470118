/* A stack that knows its least item. `pop` and `min` print a number, or `empty`. */
#include <stdio.h>
#include <string.h>

int main(void) {
    static int items[500], least[500];
    int size = 0;
    char command[8];
    while (scanf("%7s", command) == 1) {
        if (strcmp(command, "push") == 0 && scanf("%d", &items[size]) == 1) {
            least[size] = size > 0 && least[size - 1] < items[size] ? least[size - 1] : items[size];
            size++;
        } else if (size == 0) {
            puts("empty");
        } else if (strcmp(command, "pop") == 0) {
            printf("%d\n", items[--size]);
        } else {
            printf("%d\n", least[size - 1]);
        }
    }
    return 0;
}
