#include <stdio.h>
#include <string.h>

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) {
        return 1;
    }
    int low = 1, high = n;
    while (low <= high) {
        int guess = (low + high) / 2;
        printf("%d\n", guess);
        fflush(stdout);

        char answer[16];
        if (scanf("%15s", answer) != 1 || strcmp(answer, "correct") == 0) {
            break;
        }
        if (strcmp(answer, "higher") == 0) {
            low = guess + 1;
        } else {
            high = guess - 1;
        }
    }
    return 0;
}
