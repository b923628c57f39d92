/* Does the one ordinary thing that its input names, and says whether that worked. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void *idle(void *unused) {
    usleep(50000);
    return unused;
}

static long descend(long depth) {
    volatile char frame[64] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static int round_trip(FILE *file) {
    int number = 0;
    return file && fputs("7", file) >= 0 && !fseek(file, 0, SEEK_SET) && fscanf(file, "%d", &number) == 1 && number == 7;
}

static int does(const char *deed) {
    int status;
    if (!strcmp(deed, "threads")) {
        pthread_t threads[64];
        for (int i = 0; i < 64; i++) if (pthread_create(&threads[i], NULL, idle, NULL)) return 0;
        for (int i = 0; i < 64; i++) pthread_join(threads[i], NULL);
        return 1;
    }
    if (!strcmp(deed, "signal-child")) {
        pid_t child = fork();
        if (child == 0) _exit(sleep(5));
        return kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
    }
    if (!strcmp(deed, "shell")) return system("echo 'exit 3' > own && chmod +x own && ./own 2>/dev/null; test $? = 3") == 0;
    if (!strcmp(deed, "fresh-folder")) return mkdir("once", 0) == 0;
    if (!strcmp(deed, "tmpfile")) return round_trip(tmpfile());
    if (!strcmp(deed, "mkstemp")) {
        char name[] = "/tmp/honest-XXXXXX";
        int file = mkstemp(name);
        return file >= 0 && round_trip(fopen(name, "r+")) && unlink(name) == 0;
    }
    if (!strcmp(deed, "devices")) return fopen("/dev/stdin", "r") && fopen("/dev/stdout", "w") && fopen("/dev/urandom", "r");
    if (!strcmp(deed, "recursion")) return descend(1000000) == 1000000;
    if (!strcmp(deed, "environment")) return !getenv("PRIVATE_TOKEN") && getenv("PATH");
    return 0;
}

int main(void) {
    char deed[32];
    puts(scanf("%31s", deed) == 1 && does(deed) ? "works" : "fails");
}
