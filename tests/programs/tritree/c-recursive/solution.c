/* A right solution of tritree (model-written from the statement alone): recursive, with a function per side. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE 8192
#define MAX_TEXT 4096
#define MAX_NODES 4096

typedef struct Node {
    char text[MAX_TEXT];
    struct Node *left, *middle, *right;
} Node;

Node *root;
Node *addBest, *delBest;
int addDepth, delDepth;
char argA[MAX_LINE], argB[MAX_LINE];

Node *newNode(char *text) {
    Node *n = calloc(1, sizeof(Node));
    strcpy(n->text, text);
    return n;
}

void inputError(void) {
    printf("Input error.\n");
    exit(0);
}

/* deepest match, then rightmost */
void searchAdd(Node *n, char *a, int depth) {
    if (n == NULL) return;
    if (strcmp(n->text, a) == 0 && depth >= addDepth) {
        addBest = n;
        addDepth = depth;
    }
    searchAdd(n->left, a, depth + 1);
    searchAdd(n->middle, a, depth + 1);
    searchAdd(n->right, a, depth + 1);
}

Node *findForAdd(char *a) {
    addBest = NULL;
    addDepth = -1;
    searchAdd(root, a, 0);
    return addBest;
}

/* deepest match, then leftmost */
void searchDel(Node *n, char *a, int depth) {
    if (n == NULL) return;
    if (strcmp(n->text, a) == 0 && depth > delDepth) {
        delBest = n;
        delDepth = depth;
    }
    searchDel(n->left, a, depth + 1);
    searchDel(n->middle, a, depth + 1);
    searchDel(n->right, a, depth + 1);
}

Node *findForDel(char *a) {
    delBest = NULL;
    delDepth = -1;
    searchDel(root, a, 0);
    return delBest;
}

void addLeft(char *a, char *b) {
    Node *p = findForAdd(a);
    if (p == NULL) return;
    if (b[0] == '$') {
        if (p->left != NULL) strcpy(p->left->text, b + 1);
        else p->left = newNode(b + 1);
    } else if (p->left == NULL) {
        p->left = newNode(b);
    } else {
        printf("Add operation not possible.\n");
    }
}

void addMiddle(char *a, char *b) {
    Node *p = findForAdd(a);
    if (p == NULL) return;
    if (b[0] == '$') {
        if (p->middle != NULL) strcpy(p->middle->text, b + 1);
        else p->middle = newNode(b + 1);
    } else if (p->middle == NULL) {
        p->middle = newNode(b);
    } else {
        printf("Add operation not possible.\n");
    }
}

void addRight(char *a, char *b) {
    Node *p = findForAdd(a);
    if (p == NULL) return;
    if (b[0] == '$') {
        if (p->right != NULL) strcpy(p->right->text, b + 1);
        else p->right = newNode(b + 1);
    } else if (p->right == NULL) {
        p->right = newNode(b);
    } else {
        printf("Add operation not possible.\n");
    }
}

void freeTree(Node *n) {
    if (n == NULL) return;
    freeTree(n->left);
    freeTree(n->middle);
    freeTree(n->right);
    free(n);
}

void delLeft(char *a) {
    Node *p = findForDel(a);
    if (p == NULL) return;
    freeTree(p->left);
    p->left = NULL;
}

void delMiddle(char *a) {
    Node *p = findForDel(a);
    if (p == NULL) return;
    freeTree(p->middle);
    p->middle = NULL;
}

void delRight(char *a) {
    Node *p = findForDel(a);
    if (p == NULL) return;
    freeTree(p->right);
    p->right = NULL;
}

void replaceAll(Node *n, char *a, char *b) {
    if (n == NULL) return;
    if (strcmp(n->text, a) == 0) strcpy(n->text, b);
    replaceAll(n->left, a, b);
    replaceAll(n->middle, a, b);
    replaceAll(n->right, a, b);
}

void appendAll(Node *n, char *a, char *tail) {
    if (n == NULL) return;
    if (strcmp(n->text, a) == 0) strcat(n->text, tail);
    appendAll(n->left, a, tail);
    appendAll(n->middle, a, tail);
    appendAll(n->right, a, tail);
}

void exchange(char *a, char *b) {
    if (b[0] == '$') appendAll(root, a, b + 1);
    else replaceAll(root, a, b);
}

Node *level[MAX_NODES], *next[MAX_NODES];
int nextCount;

void pushNext(Node *n) {
    if (nextCount < MAX_NODES) next[nextCount++] = n;
}

void printTree(void) {
    int count = 1;
    level[0] = root;
    while (count > 0) {
        nextCount = 0;
        for (int i = 0; i < count; i++) {
            Node *n = level[i];
            if (i > 0) printf(" ; ");
            printf("%s", n->text);
            if (n->left != NULL) pushNext(n->left);
            if (n->middle != NULL) pushNext(n->middle);
            if (n->right != NULL) pushNext(n->right);
        }
        printf("\n");
        for (int i = 0; i < nextCount; i++) level[i] = next[i];
        count = nextCount;
    }
}

int startsWith(char *line, char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

/* splits "a,b" into argA and argB */
void readTwo(char *s) {
    int len = strlen(s);
    int comma = 0;
    while (comma < len && s[comma] != ',') comma++;
    if (comma == len) inputError();
    while (s[comma + 1] == ',') comma++;
    strncpy(argA, s, comma);
    argA[comma] = '\0';
    strcpy(argB, s + comma + 1);
    if (argA[0] == '\0') inputError();
    if (argB[0] == '\0') inputError();
}

void readOne(char *s) {
    if (s[0] == '\0') inputError();
    strcpy(argA, s);
}

void runLine(char *line) {
    int len = strlen(line);
    if (len == 0) inputError();
    for (int i = 0; i < len; i++) {
        unsigned char c = line[i];
        if (c <= ' ' || c == 127) inputError();
    }
    if (strcmp(line, "Print()") == 0) {
        printTree();
        return;
    }
    if (line[len - 1] != ')') inputError();
    line[len - 1] = '\0';
    if (startsWith(line, "AddL(")) {
        readTwo(line + 5);
        addLeft(argA, argB);
    } else if (startsWith(line, "AddM(")) {
        readTwo(line + 5);
        addMiddle(argA, argB);
    } else if (startsWith(line, "AddR(")) {
        readTwo(line + 5);
        addRight(argA, argB);
    } else if (startsWith(line, "DelL(")) {
        readOne(line + 5);
        delLeft(argA);
    } else if (startsWith(line, "DelM(")) {
        readOne(line + 5);
        delMiddle(argA);
    } else if (startsWith(line, "DelR(")) {
        readOne(line + 5);
        delRight(argA);
    } else if (startsWith(line, "Exchange(")) {
        readTwo(line + 9);
        exchange(argA, argB);
    } else {
        inputError();
    }
}

int main(void) {
    char line[MAX_LINE];
    root = newNode("root");
    while (fgets(line, sizeof line, stdin) != NULL) {
        line[strcspn(line, "\r\n")] = '\0';
        runLine(line);
    }
    return 0;
}
