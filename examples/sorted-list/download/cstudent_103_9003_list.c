#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

int main(void) {
    int a[1000], n = 0;
    while (scanf("%d", &a[n]) == 1)
        n++;
    qsort(a, n, sizeof a[0], compare);
    for (int i = 0; i < n; i++)
        printf("%d\n", a[i]);
    return 0;
}
