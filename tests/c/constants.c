/* Constants can be read on any PE, and those that hold pointers give that PE's pointers. */
#include "api/check.h"

static long word, *copies[2], total;
static const long seven = 7, table[3] = {1, 2, 3};
static long *const pointers[2] = {&word, &total};

int main(void) {
    begin();
    copies[0] = pointers[0], copies[1] = pointers[1];
    shmem_barrier_all();
    FOR(pe, npes) {
        long *expected[2], *got[4][2] = {{NULL}};
        shmem_getmem(expected, copies, sizeof expected, pe);
        shmem_getmem(got[0], pointers, sizeof pointers, pe);
        shmem_getmem_nbi(got[1], pointers, sizeof pointers, pe);
        shmem_iget64(got[2], pointers, 1, 1, 2, pe);
        got[3][0] = (long *)shmem_size_g((const size_t *)&pointers[0], pe);
        shmem_size_atomic_fetch_nbi((size_t *)&got[3][1], (const size_t *)&pointers[1], pe);
        shmem_quiet();
        FOR(i, 4) CHECK(got[i][0] == expected[0] && got[i][1] == expected[1]);
        CHECK(shmem_size_atomic_fetch((const size_t *)pointers, pe) == (size_t)expected[0]);
        long *const *direct = shmem_ptr(pointers, pe);
        CHECK(!direct || direct[1] == expected[1]);
        CHECK(shmem_long_atomic_fetch(&seven, pe) == 7 && shmem_long_g(&table[2], pe) == 3);
    }

    /* As the source of collectives, small and large. */
    static long *const many[1000] = {&word, [999] = &total}, *received[1000];
    long *expected[2];
    shmem_getmem(expected, copies, sizeof expected, npes - 1);
    shmem_broadcastmem(SHMEM_TEAM_WORLD, received, pointers, sizeof pointers, npes - 1);
    CHECK(received[0] == expected[0] && received[1] == expected[1]);
    shmem_sync_all();
    shmem_broadcastmem(SHMEM_TEAM_WORLD, received, many, sizeof many, npes - 1);
    CHECK(received[0] == expected[0] && received[999] == expected[1]);
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &total, &seven, 1);
    CHECK(total == 7 * npes);
    return end();
}
