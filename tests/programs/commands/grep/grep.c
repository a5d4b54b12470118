#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define SIZE 256

void to_lower(char *text) {
    for (int i = 0; text[i] != '\0'; i++) {
        text[i] = tolower((unsigned char)text[i]);
    }
}

int main(int argc, char *argv[]) {
    int ignore_case = 0, invert = 0, numbered = 0;
    int arg = 1;
    while (arg < argc && argv[arg][0] == '-') {
        if (strcmp(argv[arg], "-i") == 0) {
            ignore_case = 1;
        } else if (strcmp(argv[arg], "-v") == 0) {
            invert = 1;
        } else if (strcmp(argv[arg], "-n") == 0) {
            numbered = 1;
        } else {
            return 2;
        }
        arg++;
    }
    if (argc - arg != 2) {
        return 2;
    }
    char *word = argv[arg];
    FILE *file = fopen(argv[arg + 1], "r");
    if (file == NULL) {
        return 2;
    }
    if (ignore_case) {
        to_lower(word);
    }

    char line[SIZE], copy[SIZE];
    int number = 0, printed = 0;
    while (fgets(line, SIZE, file) != NULL) {
        number++;
        line[strcspn(line, "\n")] = '\0';
        strcpy(copy, line);
        if (ignore_case) {
            to_lower(copy);
        }
        int found = strstr(copy, word) != NULL;
        if (found != invert) {
            if (numbered) {
                printf("%d:", number);
            }
            printf("%s\n", line);
            printed++;
        }
    }
    int failed = ferror(file);
    fclose(file);
    if (failed) {
        return 2;
    }
    return printed > 0 ? 0 : 1;
}
