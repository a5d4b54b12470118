/* Ancient Plates. Model-written test program.
 *
 * All words of the same length are scrambled in the same way, and so are all
 * lines with the same number of words. So the rules only change tables of
 * positions, and the text is put together when it is printed.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LINES 1000
#define MAX_CHARS 1000
#define MAX_WORDS 500

char text[MAX_LINES][MAX_CHARS + 1];
char *words[MAX_LINES][MAX_WORDS];
int wordCount[MAX_LINES];
int lineCount;

short lineOrder[MAX_LINES];
short wordOrder[MAX_WORDS + 1][MAX_WORDS];
short charOrder[MAX_CHARS + 1][MAX_CHARS];
int countUsed[MAX_WORDS + 1];
int lengthUsed[MAX_CHARS + 1];

int *first;
int *second;
int pairCount;
int pairSpace;

char *input;
size_t inputSize;

int readLine(void)
{
    if (getline(&input, &inputSize, stdin) < 0) {
        return 0;
    }
    input[strcspn(input, "\r\n")] = '\0';
    return 1;
}

int readNumber(void)
{
    if (!readLine()) {
        return 0;
    }
    return atoi(input);
}

void identity(short *order, int n)
{
    for (int i = 0; i < n; i++) {
        order[i] = i;
    }
}

void splitLine(int row)
{
    int n = 0;
    char *blanks = " ";
    char *word = strtok(text[row], blanks);
    while (word != NULL && n < MAX_WORDS) {
        int length = strlen(word);
        if (!lengthUsed[length]) {
            lengthUsed[length] = 1;
            identity(charOrder[length], length);
        }
        words[row][n] = word;
        n++;
        word = strtok(NULL, blanks);
    }
    wordCount[row] = n;
    if (!countUsed[n]) {
        countUsed[n] = 1;
        identity(wordOrder[n], n);
    }
}

void readText(void)
{
    memset(countUsed, 0, sizeof(countUsed));
    memset(lengthUsed, 0, sizeof(lengthUsed));
    lineCount = readNumber();
    if (lineCount < 0 || lineCount > MAX_LINES) {
        exit(1);
    }
    for (int row = 0; row < lineCount; row++) {
        readLine();
        snprintf(text[row], sizeof(text[row]), "%s", input);
        splitLine(row);
    }
    identity(lineOrder, lineCount);
}

/* Moves the n entries k places to the left; n must not be 0. */
void rotate(short *order, int n, long long k)
{
    short copy[MAX_CHARS];
    int steps = k % n;
    if (steps < 0) {
        steps += n;
    }
    memcpy(copy, order, steps * sizeof(short));
    memmove(order, order + steps, (n - steps) * sizeof(short));
    memcpy(order + n - steps, copy, steps * sizeof(short));
}

void shiftLines(long long k)
{
    if (lineCount == 0) {
        return;
    }
    rotate(lineOrder, lineCount, k);
}

void shiftWords(long long k)
{
    for (int count = 1; count <= MAX_WORDS; count++) {
        if (countUsed[count]) {
            rotate(wordOrder[count], count, k);
        }
    }
}

void shiftChars(long long k)
{
    for (int size = 2; size <= MAX_CHARS; size++) {
        if (lengthUsed[size]) {
            rotate(charOrder[size], size, k);
        }
    }
}

void permLines(void)
{
    int p = 0;
    while (p < pairCount) {
        int a = first[p];
        int b = second[p];
        if (a >= lineCount || b >= lineCount) {
            p++;
            continue;
        }
        short saved = lineOrder[a];
        lineOrder[a] = lineOrder[b];
        lineOrder[b] = saved;
        p++;
    }
}

void permWords(void)
{
    for (int n = 2; n <= MAX_WORDS; n++) {
        if (!countUsed[n]) {
            continue;
        }
        short *order = wordOrder[n];
        for (int q = 0; q < pairCount; q++) {
            int i = first[q];
            int j = second[q];
            if (i < n && j < n) {
                short temp = order[i];
                order[i] = order[j];
                order[j] = temp;
            }
        }
    }
}

void permChars(void)
{
    for (int len = 2; len <= MAX_CHARS; len++) {
        if (!lengthUsed[len]) {
            continue;
        }
        short *order = charOrder[len];
        for (int p = 0; p < pairCount; p++) {
            int x = first[p];
            int y = second[p];
            if (x >= len || y >= len) {
                continue;
            }
            short old = order[x];
            order[x] = order[y];
            order[y] = old;
        }
    }
}

void readPairs(char *rest)
{
    pairCount = 0;
    char *pair = strtok(rest, " ");
    while (pair != NULL) {
        char *comma = strchr(pair, ',');
        if (comma == NULL) {
            break;
        }
        if (pairCount == pairSpace) {
            pairSpace = 2 * pairSpace + 16;
            first = realloc(first, pairSpace * sizeof(int));
            second = realloc(second, pairSpace * sizeof(int));
        }
        int left = atoi(pair);
        int right = atoi(comma + 1);
        if (left > 0 && right > 0) {
            first[pairCount] = left - 1;
            second[pairCount] = right - 1;
            pairCount++;
        }
        pair = strtok(NULL, " ");
    }
}

void applyRule(char *rule)
{
    if (strlen(rule) < 9) {
        return;
    }
    if (strncmp(rule, "SHIFT", 5) == 0) {
        long long amount = atoll(rule + 8);
        if (rule[6] == 'L') {
            shiftLines(amount);
        } else if (rule[6] == 'W') {
            shiftWords(amount);
        } else {
            shiftChars(amount);
        }
    } else {
        readPairs(rule + 7);
        if (rule[5] == 'L') {
            permLines();
        } else if (rule[5] == 'W') {
            permWords();
        } else {
            permChars();
        }
    }
}

void printWord(char *word)
{
    int length = strlen(word);
    for (int c = 0; c < length; c++) {
        putchar(word[charOrder[length][c]]);
    }
}

void printText(void)
{
    for (int i = 0; i < lineCount; i++) {
        int row = lineOrder[i];
        int n = wordCount[row];
        for (int w = 0; w < n; w++) {
            printWord(words[row][wordOrder[n][w]]);
            if (w < n - 1) {
                putchar(' ');
            }
        }
        putchar('\n');
    }
}

int main(void)
{
    alarm(30); /* no variant of this test program may run for ever */
    int scenarios = readNumber();
    for (int s = 1; s <= scenarios; s++) {
        readText();
        int ruleCount = readNumber();
        for (int r = 0; r < ruleCount; r++) {
            if (!readLine()) {
                break;
            }
            applyRule(input);
        }
        printf("Scenario #%d:\n", s);
        printText();
        printf("\n");
        if (feof(stdin)) {
            break;
        }
    }
    return 0;
}
