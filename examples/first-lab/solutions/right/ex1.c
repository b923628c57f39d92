#include <stdio.h>

int main(void) {
    int height;
    for (;;) {
        printf("How high? ");
        if (scanf("%d", &height) != 1) return 1;
        if (height >= 1 && height <= 8) break;
        puts("From 1 to 8, please.");
    }
    for (int step = 1; step <= height; step++) printf("%.*s\n", step, "********");
    return 0;
}
