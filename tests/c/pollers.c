/* Programs that wait by polling. usage: pollers SCENARIO WAY */
#include <sched.h>
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static uint64_t flag, flags[100];
static long lock;
static int me;
static char way;

/* Polls once for the flags to reach `lap`, or for the lock. */
static int has_come(uint64_t lap) {
    static unsigned next;
    switch (way) {
    case 't': return shmem_uint64_test(&flag, SHMEM_CMP_GE, lap);
    case 'a': return shmem_uint64_test_any(flags, 100, NULL, SHMEM_CMP_GE, lap) != SIZE_MAX;
    case 's': return shmem_signal_fetch(&flag) >= lap;
    case 'm': return shmem_signal_fetch(&flags[next++ % 100]) >= lap;
    case 'f': return shmem_uint64_atomic_fetch(&flag, me) >= lap;
    case 'g': return shmem_uint64_g(&flag, me) >= lap;
    case 'l': return shmem_test_lock(&lock) == 0;
    default: abort();
    }
}

static void pass(uint64_t lap, int pe) {
    shmem_uint64_atomic_set(&flag, lap, pe), shmem_uint64_atomic_set(&flags[7], lap, pe);
    if (way == 'l') shmem_clear_lock(&lock);
    shmem_quiet();
}

static double used(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void work(double seconds) {
    for (double end = used() + seconds; used() < end;) {}
}

/* The library's yields come here, and are counted. */
static long yields;
int sched_yield(void) {
    __atomic_fetch_add(&yields, 1, __ATOMIC_RELAXED);
    return (int)syscall(SYS_sched_yield);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    way = argv[2][0];
    shmem_init();
    me = shmem_my_pe();
    if (way == 'l' && me == 0) shmem_set_lock(&lock);
    shmem_barrier_all();
    int naps = !strcmp(argv[1], "nap"), works = !strcmp(argv[1], "work");

    if (!strcmp(argv[1], "count")) {
        long before = yields;
        for (int i = 0; me == 1 && i < 10000; i++) has_come(1);
        if (me == 1) printf("%ld\n", yields - before);
    } else if (!strcmp(argv[1], "leave")) {
        for (double end = shmemx_wtime() + 0.3; me == 1 && shmemx_wtime() < end;)
            for (int i = 0; i < 1000; i++) has_come(1);
        if (me == 1) pause();
    } else if (!strcmp(argv[1], "pause")) {
        shmem_pcontrol(0);
        for (int i = 0; i < 5; i++) shmem_uint64_p(&flag, 1, 0), usleep(100000), shmem_sync_all();
        shmem_pcontrol(2, "more");
        for (int i = 0; i < 3; i++) shmem_uint64_p(&flag, 1, 0), shmem_sync_all();
    } else if (me == 1) {
        while (!has_come(1)) {
            if (naps) usleep(2000);
            if (works) work(100e-6);
        }
    } else if (getenv("RELEASE")) {
        usleep(600000), pass(1, 1);
    }
    shmem_barrier_all();
    shmem_finalize();
    return 0;
}
