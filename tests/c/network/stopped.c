/* PE 1 stops itself, and PE 0 then needs it for the operation that the argument names. With "first", that is their
 * first contact. The job goes on if PE 1 is continued, which PE 0 sees to if a number of seconds follows. */
#include "check.h"
#include <signal.h>

enum { LONG = 64 << 20 };
static long word;

static void continue_later(const char *pid_file, unsigned seconds) {
    if (fork() != 0) return;
    int pid = 0;
    sleep(seconds);
    FILE *file = fopen(pid_file, "r");
    _exit(!file || fscanf(file, "%d", &pid) != 1 || kill(pid, SIGCONT) != 0);
}

int main(int argc, char **argv) {
    begin(SHMEM_THREAD_SINGLE);
    CHECK(argc > 1 && npes == 2);
    char *block = strcmp(argv[1], "first") ? shmem_malloc(LONG) : NULL;
    if (me == 1) {
        FILE *file = argc > 3 ? fopen(argv[3], "w") : NULL;
        if (file) fprintf(file, "%d\n", (int)getpid()), fclose(file);
        usleep(block ? 100000 : 0);
        raise(SIGSTOP);
        return end();
    }
    if (argc > 3) continue_later(argv[3], (unsigned)atoi(argv[2]));
    usleep(600000);
    if (!strcmp(argv[1], "put")) shmem_putmem(block, block, LONG, 1);
    else if (!strcmp(argv[1], "quiet")) shmem_long_atomic_inc(&word, 1), shmem_quiet();
    else if (!strcmp(argv[1], "atomic")) shmem_long_atomic_fetch_inc(&word, 1);
    else CHECK(shmem_long_g(&word, 1) == 0);
    return end();
}
