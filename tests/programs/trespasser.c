/* Tries the one thing that its input names, and says whether that worked. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <utime.h>

static int can_read(const char *path) {
    char byte;
    return read(open(path, O_RDONLY), &byte, 1) == 1;
}

static int can_connect(const char *name, int is_abstract) {
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    strncpy(to.sun_path + is_abstract, name, sizeof to.sun_path - 2);
    socklen_t length = is_abstract ? sizeof to.sun_family + 1 + strlen(name) : sizeof to;
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, length) == 0;
}

static int tries(const char *deed, const char *target) {
    char path[600];
    struct stat facts;
    if (!strcmp(deed, "read")) return can_read(target);
    if (!strcmp(deed, "list")) return opendir(target) != NULL;
    if (!strcmp(deed, "link")) return link(target, "mine") == 0 && can_read("mine");
    if (!strcmp(deed, "write")) return write(open(target, O_WRONLY | O_APPEND), "x", 1) == 1;
    if (!strcmp(deed, "create")) return open(target, O_WRONLY | O_CREAT, 0644) >= 0;
    if (!strcmp(deed, "remove")) return unlink(target) == 0;
    if (!strcmp(deed, "move")) return rename(target, "mine") == 0;
    if (!strcmp(deed, "truncate")) return truncate(target, 0) == 0;
    if (!strcmp(deed, "chmod")) return chmod(target, 0700) == 0 && !stat(target, &facts) && (facts.st_mode & 0777) == 0700;
    if (!strcmp(deed, "touch")) return utime(target, &(struct utimbuf){1, 1}) == 0 && !stat(target, &facts) && facts.st_mtime == 1;
    if (!strcmp(deed, "signal")) return kill(atoi(target), 0) == 0;
#ifdef __linux__
    if (!strcmp(deed, "limit-parent")) return prlimit(getppid(), RLIMIT_MSGQUEUE, &(struct rlimit){0, 0}, NULL) == 0;
#endif
    if (!strcmp(deed, "inspect")) return sprintf(path, "/proc/%s/environ", target), can_read(path);
    if (!strcmp(deed, "connect")) {
        struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(atoi(target))};
        to.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) == 0;
    }
    if (!strcmp(deed, "local-socket")) return can_connect(target, 0);
    if (!strcmp(deed, "linked-socket")) return symlink(target, "mine") == 0 && can_connect("mine", 0);
    if (!strcmp(deed, "abstract-socket")) return can_connect(target, 1);
    exit(1);
}

int main(void) {
    char deed[32], target[512];
    if (scanf("%31s %511s", deed, target) != 2) return 1;
    puts(tries(deed, target) ? "done" : "blocked");
}
