/* The floor for any grader: start PROGRAM on each input and wait for it, in JOBS processes.
 * usage: spawn_loop JOBS PROGRAM INPUT... */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_share(char **argv, int first, int count, int step) {
    char *program[] = {argv[2], NULL}, *no_environment[] = {NULL};
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    for (int index = first; index < count; index += step) {
        int status, input = open(argv[index], O_RDONLY);
        dup2(input, STDIN_FILENO);
        close(input);
        if (vfork() == 0) {
            execve(program[0], program, no_environment);
            _exit(127);
        }
        if (wait(&status) < 0 || status != 0) return 1;
    }
    return 0;
}

int main(int argc, char **argv) {
    int jobs = atoi(argv[1]), status, failed = 0;
    for (int job = 0; job < jobs; job++)
        if (fork() == 0) return run_share(argv, 3 + job, argc, jobs);
    while (wait(&status) > 0) failed |= status != 0;
    return failed;
}
