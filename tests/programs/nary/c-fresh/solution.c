/* N-ary tree level order traversal. Model-written test program. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_NODES 200000
#define MAX_INPUT 4000000

typedef struct Node {
    int value;
    struct Node *firstChild;
    struct Node *lastChild;
    struct Node *next;
} Node;

char line[MAX_INPUT];
Node *nodes[MAX_NODES];
int nodeCount;
Node *queue[MAX_NODES];
int level[MAX_NODES];

char *nextToken(void)
{
    return strtok(NULL, " \r\n");
}

Node *newNode(int value)
{
    if (nodeCount == MAX_NODES) {
        exit(1);
    }
    Node *node = calloc(1, sizeof(Node));
    node->value = value;
    nodes[nodeCount] = node;
    nodeCount++;
    return node;
}

void addChild(Node *parent, Node *child)
{
    if (parent->firstChild == NULL) {
        parent->firstChild = child;
    } else {
        parent->lastChild->next = child;
    }
    parent->lastChild = child;
}

int isMarker(char *token)
{
    return strcmp(token, "#") == 0;
}

Node *buildTree(char *rootToken)
{
    Node *root = newNode(atoi(rootToken));
    int current = 0;
    while (current < nodeCount) {
        char *token = nextToken();
        if (token == NULL) {
            break;
        }
        if (isMarker(token)) {
            current++;
        } else {
            int number = atoi(token);
            Node *parent = nodes[current];
            addChild(parent, newNode(number));
        }
    }
    return root;
}

void printLevel(int size)
{
    for (int i = 0; i < size; i++) {
        printf("%d", level[i]);
        if (i < size - 1) {
            printf(" ");
        }
    }
    printf("\n");
}

void levelOrder(Node *root)
{
    int head = 0;
    int tail = 0;
    queue[tail] = root;
    tail++;
    for (int depth = 0; head < tail; depth++) {
        int size = tail - head;
        for (int k = 0; k < size; k++) {
            Node *node = queue[head];
            head++;
            level[k] = node->value;
            Node *child = node->firstChild;
            while (child != NULL) {
                queue[tail] = child;
                tail++;
                child = child->next;
            }
        }
        printLevel(size);
    }
}

void freeTree(void)
{
    for (int i = 0; i < nodeCount; i++) {
        free(nodes[i]);
    }
}

int main(void)
{
    alarm(30); /* no variant of this test program may run for ever */
    if (fgets(line, sizeof(line), stdin) == NULL) {
        return 0;
    }
    char *start = strtok(line, " \r\n");
    if (start == NULL || strcmp(start, "null") == 0) {
        return 0;
    }
    Node *tree = buildTree(start);
    levelOrder(tree);
    freeTree();
    return 0;
}
