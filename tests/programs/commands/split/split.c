#include <stdio.h>
#include <stdlib.h>

int main(int argc, char *argv[]) {
    if (argc != 3) {
        return 1;
    }
    int size = atoi(argv[1]);
    FILE *in = fopen(argv[2], "rb");
    if (size < 1 || in == NULL) {
        return 1;
    }

    char data[3000];
    int length = 0;
    int c;
    while (length < 3000 && (c = fgetc(in)) != EOF) {
        data[length++] = c;
    }
    fclose(in);

    int pieces = 0;
    for (int start = 0; start < length; start += size) {
        int count = length - start < size ? length - start : size;
        char name[32];
        sprintf(name, "part-%03d.bin", pieces);
        FILE *out = fopen(name, "wb");
        if (out == NULL) {
            return 1;
        }
        fwrite(data + start, 1, count, out);
        fclose(out);
        pieces++;
    }
    printf("%d\n", pieces);
    return 0;
}
