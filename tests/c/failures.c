/* Jobs that go wrong, each in the way that the first argument names. PE 1 is the culprit. */
#include <shmem.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *scenario;
long flag;

static int is(const char *name) { return strcmp(scenario, name) == 0; }

__attribute__((noinline)) void await_flag(void) {
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    puts("released");
}

static void on_interrupt(int signal) {
    (void)signal;
    if (write(STDOUT_FILENO, "interrupted\n", 12) != 12) _exit(9);
}

static void set_flag(int signal) {
    (void)signal;
    flag = 1;
}

static void say_goodbye(void) {
    usleep(600000);
    printf("goodbye");
}

/* Every PE leaves text in two buffers, and then waits, computes or sleeps until PE 1 ends the job. */
static void global_exit(int me, int status, const char *path) {
    FILE *log = fopen(path, "a");
    fprintf(log, "log %d\n", me);
    printf("unfinished %d", me);
    shmem_barrier_all();
    if (me == 0) shmem_barrier_all();
    if (me == 1) {
        atexit(say_goodbye);
        shmem_global_exit(status);
    }
    if (me == 2)
        for (;;) *(volatile long *)&flag += 1;
    sleep(1000);
    puts("ran on");
}

/* The other PEs are deep in malloc or stdio when PE 1 ends the job. */
static void busy_exit(int me) {
    static void *volatile blocks[512];
    if (me % 2 == 0) printf("%d allocates", me);
    shmem_barrier_all();
    if (me == 1) shmem_global_exit(0);
    for (unsigned round = 0;; round++) {
        if (me % 2 == 1) {
            printf("%d %u\n", me, round);
        } else {
            free(blocks[round % 512]);
            blocks[round % 512] = malloc(round * 7919 % 60000);
        }
    }
}

int main(int argc, char **argv) {
    scenario = argv[1];
    int number = argc > 2 ? atoi(argv[2]) : 0;
    if (is("stubborn")) signal(SIGINT, on_interrupt);
    signal(SIGUSR1, set_flag);
    if (is("start_pes")) {
        start_pes(0);
        shmem_barrier_all();
        return 0;
    }
    shmem_init();
    int me = shmem_my_pe();
    if (is("global_exit")) global_exit(me, number, argv[3]);
    if (is("busy_exit")) busy_exit(me);
    if (is("hello")) printf("%d of %d\n", me, shmem_n_pes());
    if (is("parent") && me == 1 && system(argv[2]) != 0) return 9;
    shmem_barrier_all();
    if (me == 0 && (is("hang") || is("stubborn"))) puts("ready");

    if (me == 1) {
        if (is("raise")) {
            puts("last words");
            raise(number);
        }
        if (is("exit")) exit(number);
        if (is("hang") || is("stubborn")) await_flag();
        if (is("finalize_early")) {
            shmem_finalize();
            return 0;
        }
    }
    if (is("finalize_early")) {
        shmem_barrier_all();
        await_flag();
    }
    if (is("slow") && me == 1) usleep(1500000);
    for (int round = 0; is("take_turns") && round < 300; round++) {
        if (me == round % shmem_n_pes()) usleep(5000);
        shmem_barrier_all();
    }
    for (int round = 0; is("churn"); round++) {
        shmem_long_atomic_add(&flag, 1, round % shmem_n_pes());
        shmem_barrier_all();
        shmem_finalize();
        shmem_init();
    }
    shmem_barrier_all();
    shmem_finalize();

    if (is("fail_late") && me == 1) return number;
    if (is("fail_late")) {
        usleep(800000);
        puts("finished");
    }
    if (is("init_again") && me != 1) shmem_init();
    return 0;
}
