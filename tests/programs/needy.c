/* Needs the one thing that its input names, and no more than a run is promised. The words that start
   with "own-" fail by themselves. Each is bounded, even with no sandbox. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char block[300000];
static void *volatile kept;

static void *idle(void *unused) {
    usleep(200000);
    return unused;
}

static long descend(long depth) {
    volatile char frame[64] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static __attribute__((noinline)) int use_large_array(void) {
    volatile char array[20 << 20];
    array[0] = 1;
    return array[0];
}

static int does(const char *deed) {
    char name[32];
    if (!strcmp(deed, "disk")) {
        /* Like most programs, it takes a write for granted. And it leaves nothing behind. */
        FILE *file = tmpfile();
        fwrite(block, sizeof block, 1, file);
        rewind(file);
        return fread(block, sizeof block, 1, file) == 1;
    }
    if (!strcmp(deed, "files")) for (int i = 0; i < 200; i++) {
        sprintf(name, "f%d", i);
        if (open(name, O_CREAT | O_WRONLY, 0644) < 0) return 0;
    }
    if (!strcmp(deed, "threads")) {
        pthread_t threads[100];
        for (int i = 0; i < 100; i++) if (pthread_create(&threads[i], NULL, idle, NULL)) return 0;
        for (int i = 0; i < 100; i++) pthread_join(threads[i], NULL);
    }
    if (!strcmp(deed, "recursion")) return descend(1000000) == 1000000;
    if (!strcmp(deed, "array")) return use_large_array();
    if (!strcmp(deed, "time")) while (clock() < 1.5 * CLOCKS_PER_SEC) for (volatile int i = 0; i < 100000; i++) {}
    if (!strcmp(deed, "own-kill")) kill(getpid(), SIGKILL);
    if (!strcmp(deed, "own-term")) raise(SIGTERM);
    if (!strcmp(deed, "own-code")) exit(137);
    if (!strcmp(deed, "own-null")) *(volatile int *)kept = 1;
    if (!strcmp(deed, "own-greed")) *(volatile int *)(kept = malloc((size_t)1 << 46)) = 1;
    if (!strcmp(deed, "own-words")) fputs("No space left on device\nKilled\n", stderr), exit(1);
    if (!strcmp(deed, "own-device") && write(open("/dev/full", O_WRONLY), "x", 1) < 0) perror("write"), exit(1);
    if (!strcmp(deed, "own-forks")) for (int i = 0; i < 1500; i++) {
        pid_t child = fork();
        if (child < 0) perror("fork"), exit(1);
        if (child == 0) _exit(sleep(3));
    }
    if (!strcmp(deed, "own-disk")) for (int i = 0; i < 1500; i++) {
        sprintf(name, "f%d", i / 100);
        int file = open(name, O_CREAT | O_WRONLY | O_APPEND, 0644);
        if (write(file, block, sizeof block) < 0) perror("write"), exit(1);
        close(file);
    }
    return strncmp(deed, "own-", 4);
}

int main(void) {
    char deed[32];
    alarm(60);
    puts(scanf("%31s", deed) == 1 && does(deed) ? "works" : "fails");
}
