#include <stdio.h>

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    puts("Tie") /* The mistake: a statement ends with a semicolon. */
    return 0;
}
