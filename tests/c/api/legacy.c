/* A program as it was written twenty years ago: start_pes, the old names, and an exit that finalizes for it. */
#include <mpp/shmem.h>

#include "check.h"

static long last_put, sync_array[_SHMEM_BARRIER_SYNC_SIZE];

/* Registered first, so it runs after the finalize that start_pes arranges. */
static void after_finalize(void) {
    if (last_put != left + 1) _exit(1);
    if (me == 0) puts("ok");
}

int main(void) {
    atexit(after_finalize);
    FOR(i, _SHMEM_BARRIER_SYNC_SIZE) sync_array[i] = _SHMEM_SYNC_VALUE;
    start_pes(0);
    start_pes(99);
    meet();
    CHECK(_my_pe() == me && _num_pes() == npes);

    long *block = (long *)shmalloc(sizeof(long)), *aligned = (long *)shmemalign(512, sizeof(long));
    CHECK((uintptr_t)aligned % 512 == 0);
    shmem_set_cache_inv();
    shmem_set_cache_line_inv(block);
    shmem_long_p(block, me, right);
    shmem_barrier(0, 0, npes, sync_array);
    shmem_udcflush();
    shmem_udcflush_line(block);
    shmem_clear_cache_inv();
    shmem_clear_cache_line_inv(block);
    block = (long *)shrealloc(block, 1 << 16);
    CHECK(*block == left);
    shfree(block);
    shfree(aligned);

    delay(0);
    shmem_long_p(&last_put, me + 1, right);
    return 0;
}
