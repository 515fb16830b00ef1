/* A child gets a private snapshot of the statics, before init and after it. */
#include "../api/check.h"
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

static volatile int in_data = 1, in_bss[1 << 20], prepared, in_child, signalled;

static void prepare(void) { prepared++; }
static void child(void) { in_child = 1; }

/* Registered before the library's handlers, so the signal is sent while the child still shares the statics. */
static void on_signal(int number) { signalled = number; }
static void signal_early(void) { raise(SIGUSR1); }
static void before_the_library(void) { pthread_atfork(NULL, NULL, signal_early); }
__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) = before_the_library;

static void fork_and_check(void) {
    int go[2], status, forks = prepared;
    char byte;
    in_data = in_bss[500000] = 2;
    CHECK(pipe(go) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        int saw_the_past = read(go[0], &byte, 1) == 1 && in_data == 2 && in_bss[500000] == 2 && in_bss[900000] == 0;
        in_data = in_bss[500000] = in_bss[100000] = 4;
        _exit(!(saw_the_past && prepared == forks + 1 && in_child && signalled));
    }
    in_data = in_bss[500000] = in_bss[900000] = 3;
    CHECK(write(go[1], "", 1) == 1 && waitpid(pid, &status, 0) == pid && status == 0);
    CHECK(in_data == 3 && in_bss[500000] == 3 && in_bss[100000] == 0 && !in_child && !signalled);
    in_bss[900000] = 0;
}

int main(void) {
    signal(SIGUSR1, on_signal);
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
