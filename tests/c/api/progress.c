/* Operations complete while their target computes and makes no calls. */
#include "check.h"

static long data = 5, counter, reply;
static volatile long done;

int main(void) {
    begin();
    shmem_barrier_all();
    if (me == 0) {
        for (int pe = 1; pe < npes; pe++) {
            CHECK(shmem_long_g(&data, pe) == 5);
            CHECK(shmem_long_atomic_fetch_add(&counter, 2, pe) == 0);
            shmem_long_p(&data, 6, pe);
            shmem_quiet();
            /* Nor may this put wait for another call of ours. */
            shmem_long_p((long *)&done, 1, pe);
        }
        while (__atomic_load_n(&reply, __ATOMIC_ACQUIRE) < npes - 1) usleep(100);
    } else {
        while (!done) usleep(100);
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        CHECK(data == 6 && counter == 2);
        shmem_long_atomic_inc(&reply, 0);
    }
    return end();
}
