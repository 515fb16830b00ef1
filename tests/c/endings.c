/* Awkward ways for a program to end; argv[1] names one, and argv[2] a folder for its files. */
#include "api/check.h"
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

static long word, *block;

static void compute_for_ever(void) {
    for (;;) *(volatile long *)&word += 0;
}

static void say_handler(void) { printf("handler %d\n", me); }
__attribute__((destructor)) static void say_destructor(void) {
    if (word == -1) printf("destructor %d\n", me);
}

static void tidy_up(void) { shmem_quiet(), shmem_fence(), shmem_barrier_all(), shmem_finalize(); }

static void add_up(void) {
    static long sum, one = 1;
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &sum, &one, 1);
    if (me == 0 && sum == npes) puts("ok");
}

static void *use_the_library(void *unused) {
    for (;;) *(volatile long *)block += shmem_long_g(&word, right);
    return unused;
}

static void *poll_for_ever(void *unused) {
    for (;;) shmem_long_test(&word, SHMEM_CMP_EQ, 1), shmem_long_g(block, right), pthread_testcancel();
    return unused;
}

static void *wait_for_ever(void *unused) {
    shmem_long_wait_until(&word, SHMEM_CMP_EQ, 1);
    return unused;
}

static void *finish(void *unused) {
    usleep(50000), end();
    return unused;
}

static void *malloc_a_little(void *unused) { return unused ? unused : malloc(1); }

/* One thread holds a stream's lock for a while, which keeps another from reporting its mistake until then. */
static void *hold_stdout(void *unused) {
    flockfile(stdout), printf("held"), *(volatile long *)block = 1, usleep(400000), funlockfile(stdout);
    return unused;
}
static void *make_a_mistake(void *unused) {
    while (*(volatile long *)block == 0) usleep(1000);
    *(volatile long *)block = 2, shmem_long_p(&word, 1, 99);
    return unused;
}

static void leave(int number) { exit(number != SIGALRM); }

static void fork_a_child(int number) {
    int status;
    pid_t child = fork();
    if (child == 0) word = 5, _exit(number);
    CHECK(waitpid(child, &status, 0) == child && status == number << 8 && word == 0);
}

int main(int argc, char **argv) {
    int provided;
    pthread_t thread;
    CHECK(argc == 3 && chdir(argv[2]) == 0);
    CASE("a reduction in an early handler") atexit(add_up);
    CHECK(shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided) == 0);
    me = shmem_my_pe(), npes = shmem_n_pes(), right = (me + 1) % npes;
    block = shmem_calloc(1, sizeof *block);

    /* In these PE 0 ends the job, while PE 1 waits in a barrier, PE 2 for a variable, and PE 3 computes. */
    if (strncmp(argv[1], "global exit", 11) == 0) {
        CASE("global exit with much to say") {
            setvbuf(stdout, malloc(1 << 20), _IOFBF, 1 << 20);
            FOR(i, 15000) printf("PE %d has line %08d to say before it goes\n", me, (int)i);
        }
        CASE("global exit with signals blocked") {
            sigset_t all;
            sigfillset(&all), sigprocmask(SIG_BLOCK, &all, NULL);
            fprintf(fopen("log", "a"), "%d\n", me);
        }
        CASE("global exit with handlers") if (me < 3) word = -1, atexit(say_handler), atexit(tidy_up);
        shmem_barrier_all();
        if (me == 0) usleep(300000), shmem_global_exit(0);
        if (me == 1) shmem_barrier_all();
        if (me == 2) wait_for_ever(NULL);
        compute_for_ever();
    }

    if (strncmp(argv[1], "a failure, and then", 19) == 0) {
        CHECK(pthread_create(&thread, NULL, hold_stdout, NULL) == 0 && pthread_create(&thread, NULL, make_a_mistake, NULL) == 0);
        while (*(volatile long *)block != 2) usleep(1000);
        usleep(200000);
        CASE("a failure, and then finalize") shmem_finalize(), _exit(0);
        CASE("a failure, and then a global exit") shmem_global_exit(0);
        return 0;
    }

    CASE("a reduction in an early handler") return 0;
    CASE("one works on after the others have left") {
        word = 7, shmem_barrier_all();
        if (me == 0) usleep(700000), puts(shmem_long_g(&word, 1) == 7 ? "ok" : "wrong");
        return 0;
    }
    CASE("only one finalizes") return me == 0 ? shmem_finalize(), puts("ok") < 0 : 0;
    CASE("exit beside a thread") {
        CHECK(pthread_create(&thread, NULL, use_the_library, NULL) == 0);
        usleep(20000);
        return me == 0 && puts("ok") < 0;
    }
    CASE("the others wait and poll") {
        if (me == 0) wait_for_ever(NULL);
        while (me == 2 && !shmem_long_test(&word, SHMEM_CMP_EQ, 1)) {}
        return 0;
    }
    CASE("exit from a handler outside the library") {
        if (me == 0) puts("ok");
        signal(SIGALRM, leave), raise(SIGALRM);
    }
    CASE("exit from a handler inside the library") {
        atexit(tidy_up), signal(SIGALRM, leave), ualarm(100000, 0);
        for (;;) shmem_long_wait_until(&word, SHMEM_CMP_EQ, 1);
    }

    begin();
    CASE("the main thread ends first") {
        shmem_finalize();
        CHECK(pthread_create(&thread, NULL, finish, NULL) == 0);
        pthread_exit(NULL);
    }
    CASE("cancelled threads") FOR(i, 10) {
        CHECK(pthread_create(&thread, NULL, i % 2 ? poll_for_ever : wait_for_ever, NULL) == 0);
        usleep(5000);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
        shmem_barrier_all();
    }
    CASE("a child tidies up") {
        shmem_barrier_all();
        shmem_long_atomic_inc(&word, right);
        if (fork() == 0) atexit(tidy_up), exit(0);
        CHECK(wait(&provided) > 0 && provided == 0);
        shmem_barrier_all();
        CHECK(word == 1);
    }
    CASE("a fork on a stack in the statics") {
        static char stack[1 << 16];
        CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
        CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = fork_a_child, .sa_flags = SA_ONSTACK}, NULL) == 0);
        raise(SIGUSR1);
    }
    CASE("a child starts a thread and sets its user") FOR(i, 3) {
        if (fork() == 0) {
            _exit(pthread_create(&thread, NULL, malloc_a_little, NULL) || pthread_join(thread, NULL) || setuid(getuid()));
        }
        CHECK(wait(&provided) > 0 && provided == 0 && setuid(getuid()) == 0);
    }
    shmem_finalize();
    return end();
}
