/* Every PE writes to the heap and the statics of every other, from a thread that outlives the main one. */
#include <pthread.h>
#include <unistd.h>

#include "../api/check.h"

static int seen[128], *on_heap;

static void *work(void *unused) {
    (void)unused;
    usleep(50000);
    shmem_barrier_all();
    int size = shmem_n_pes();
    for (int step = 0; step < size; step++) {
        int pe = (me + size - step) % size;
        CHECK(shmem_ptr(seen, pe) != NULL);
        shmem_int_p(&seen[me], me + pe, pe);
        shmem_int_atomic_inc(on_heap, pe);
    }
    shmem_barrier_all();
    for (int pe = 0; pe < size; pe++) CHECK(seen[pe] == me + pe);
    CHECK(*on_heap == size);
    exit(end());
}

int main(void) {
    pthread_t thread;
    begin();
    on_heap = shmem_calloc(1, sizeof *on_heap);
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    pthread_exit(NULL);
}
