/* Misbehaves in the one way that its input names. Each way is bounded, even with no sandbox. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char block[1 << 16];
static void *volatile kept;

static void compute(double seconds) {
    while (clock() < seconds * CLOCKS_PER_SEC) for (volatile int i = 0; i < 100000; i++) {}
}

static void occupy(size_t mib) {
    kept = memset(malloc(mib << 20), 1, mib << 20);
}

static void flood(FILE *stream, int mib) {
    memset(block, 'x', sizeof block);
    for (int i = 0; stream && i < mib * 16; i++) if (!fwrite(block, sizeof block, 1, stream)) exit(1);
}

static long descend(long depth) {
    volatile char frame[256] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

int main(void) {
    char deed[32], name[32];
    if (scanf("%31s", deed) != 1) return 1;
    alarm(60);
    if (!strcmp(deed, "compute")) compute(10);
    if (!strcmp(deed, "sleep")) sleep(30);
    if (!strcmp(deed, "memory")) occupy(100);
    if (!strcmp(deed, "some-memory")) occupy(30);
    if (!strcmp(deed, "recursion")) descend(2000000);
    if (!strcmp(deed, "stdout")) flood(stdout, 200);
    if (!strcmp(deed, "stderr")) flood(stderr, 200);
    if (!strcmp(deed, "null")) *(volatile int *)kept = 1;
    if (!strcmp(deed, "abort")) abort();
    if (!strcmp(deed, "exit")) return puts("ok"), 3;
    if (!strcmp(deed, "disk")) for (int i = 0; i < 40; i++) sprintf(name, "f%d", i), flood(fopen(name, "w"), 16), usleep(5000);
    if (!strcmp(deed, "processes")) for (int i = 0; i < 1500; i++) {
        pid_t child = fork();
        if (child < 0) return 1;
        if (child == 0) _exit(sleep(3));
    }
    if (!strcmp(deed, "child-computes") && fork() == 0) compute(10), _exit(0);
    if (!strcmp(deed, "children-hold-memory")) for (int i = 0; i < 4; i++) if (fork() == 0) occupy(30), _exit(sleep(1));
    if (!strcmp(deed, "children-share-memory")) {
        occupy(30);
        for (int i = 0; i < 4; i++) if (fork() == 0) usleep(300000), _exit(0);
    }
    if (!strncmp(deed, "child", 5)) while (wait(NULL) > 0) {}
    puts("ok");
}
