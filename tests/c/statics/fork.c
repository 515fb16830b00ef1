/* A child gets a private snapshot of the statics, before init and after it. */
#include "../api/check.h"
#include <pthread.h>
#include <sys/wait.h>

static volatile int in_data = 1, in_bss[1 << 20], prepared, in_child;

static void prepare(void) { prepared++; }
static void child(void) { in_child = 1; }

static void fork_and_check(void) {
    int go[2], status, forks = prepared;
    char byte;
    in_data = in_bss[500000] = 2;
    CHECK(pipe(go) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        int saw_the_past = read(go[0], &byte, 1) == 1 && in_data == 2 && in_bss[500000] == 2 && in_bss[900000] == 0;
        in_data = in_bss[500000] = in_bss[100000] = 4;
        _exit(!(saw_the_past && prepared == forks + 1 && in_child));
    }
    in_data = in_bss[500000] = in_bss[900000] = 3;
    CHECK(write(go[1], "", 1) == 1 && waitpid(pid, &status, 0) == pid && status == 0);
    CHECK(in_data == 3 && in_bss[500000] == 3 && in_bss[100000] == 0 && !in_child);
    in_bss[900000] = 0;
}

int main(void) {
    pthread_atfork(prepare, NULL, child);
    fork_and_check();
    begin();
    fork_and_check();
    CHECK(system("exit 3") == 3 << 8);

    /* The parent's statics are still symmetric. */
    shmem_barrier_all();
    shmem_int_p((int *)&in_data, 10 + me, right);
    shmem_barrier_all();
    CHECK(in_data == 10 + left);
    return end();
}
