#include <ctype.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    size_t length = argc == 2 ? strlen(argv[1]) : 0, used = 0;
    for (size_t at = 0; at < length; at++)
        if (!isalpha((unsigned char)argv[1][at])) length = 0;
    if (length == 0) {
        puts("Usage: cipher KEY");
        return 1;
    }
    for (int c; (c = getchar()) != EOF; putchar(c)) {
        int base = isupper(c) ? 'A' : 'a';
        if (isalpha(c)) c = base + (c - base + tolower(argv[1][used++ % length]) - 'a') % 26;
    }
    return 0;
}
