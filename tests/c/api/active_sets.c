/* Every active-set collective gives the right result and restores pSync, on all PEs and on two strided sets at once. */
#include "check.h"
#include "fold.h"

enum { MOST_PES = 64, N = 3, ROOM = MOST_PES * N * 3 + 1, NREDUCE = 40 };

static int start, log_stride, size, rank;
static long barrier_sync[SHMEM_BARRIER_SYNC_SIZE], work_sync[SHMEM_SYNC_SIZE];

#define SET start, log_stride, size

/* Readies pSync and dest for the next call, and checks that the last one restored pSync. */
static void settle(void) {
    FOR(i, SHMEM_SYNC_SIZE) CHECK(work_sync[i] == SHMEM_SYNC_VALUE);
    shmem_barrier(SET, barrier_sync);
}

#define MOVES(T, BITS)                                                                          \
    {                                                                                           \
        static T source[ROOM], dest[5][ROOM];                                                   \
        int root = size / 2, at = 0;                                                            \
        memset(dest, 0, sizeof dest);                                                           \
        FOR(i, ROOM) source[i] = VALUE(T, rank, i);                                             \
        settle();                                                                               \
        shmem_broadcast##BITS(dest[0], source, N, root, SET, work_sync);                        \
        settle();                                                                               \
        shmem_fcollect##BITS(dest[1], source, N, SET, work_sync);                               \
        settle();                                                                               \
        shmem_collect##BITS(dest[2], source, (rank + 1) % N, SET, work_sync);                   \
        settle();                                                                               \
        shmem_alltoall##BITS(dest[3], source, N, SET, work_sync);                               \
        settle();                                                                               \
        shmem_alltoalls##BITS(dest[4], source, 3, 2, N, SET, work_sync);                        \
                                                                                                \
        FOR(from, size) FOR(i, (from + 1) % N) CHECK(dest[2][at++] == VALUE(T, from, i));       \
        CHECK(dest[2][at] == 0);                                                                \
        FOR(i, ROOM) {                                                                          \
            int in = i < size * N, k = origin(i, 3, 1, 1, size * N);                            \
            CHECK(dest[0][i] == VALUE(T, root, i < N && rank != root ? i : -1));                \
            CHECK(dest[1][i] == VALUE(T, i / N, in ? i % N : -1));                              \
            CHECK(dest[3][i] == VALUE(T, i / N, in ? rank * N + i % N : -1));                   \
            CHECK(dest[4][i] == VALUE(T, k / N, k < 0 ? -1 : 2 * (rank * N + k % N)));          \
        }                                                                                       \
    }

#define TO_ALL(T, NAME, op)                                                                     \
    {                                                                                           \
        static T source[NREDUCE], dest[NREDUCE], work[NREDUCE / 2 + 1];                         \
        T *result = log_stride ? source : dest;                                                 \
        FOR(i, NREDUCE) source[i] = INPUT_##op(T, rank, i);                                     \
        settle();                                                                               \
        shmem_##NAME##_##op##_to_all(result, source, NREDUCE, SET, work, work_sync);            \
        EXPECT_FOLD(T, op, result, NREDUCE, size)                                               \
    }
#define BITWISE(T, NAME, unused) TO_ALL(T, NAME, and) TO_ALL(T, NAME, or) TO_ALL(T, NAME, xor)
#define ARITHMETIC(T, NAME, unused) TO_ALL(T, NAME, sum) TO_ALL(T, NAME, prod)
#define ORDERED(T, NAME, unused) TO_ALL(T, NAME, max) TO_ALL(T, NAME, min) ARITHMETIC(T, NAME, )

static void moves(void) { MOVES(uint32_t, 32) MOVES(uint64_t, 64) }

static void reductions(void) {
    OLD_INTEGER_TYPES(BITWISE, ) OLD_INTEGER_TYPES(ORDERED, ) REAL_TYPES(ORDERED, ) COMPLEX_TYPES(ARITHMETIC, )
}

/* Barrier and sync may reuse their pSync at once. */
static void barriers(void) {
    static int put[2], stored;
    int next = start + ((rank + 1) % size << log_stride);
    FOR(round, 20) {
        shmem_int_p(&put[round % 2], round + 1, next);
        shmem_barrier(SET, barrier_sync);
        CHECK(put[round % 2] == round + 1);
    }
    FOR(round, 20) {
        stored = round;
        shmem_sync(SET, barrier_sync);
        CHECK(shmem_int_g(&stored, next) == round);
        shmem_sync(SET, barrier_sync);
    }
}

/* The idiom for back-to-back calls: two pSyncs in turn, and nothing else between. */
static void alternating(void) {
    static long syncs[2][SHMEM_REDUCE_SYNC_SIZE], work[2][SHMEM_REDUCE_MIN_WRKDATA_SIZE], source, dest[2];
    FOR(round, 20) {
        source = round + rank;
        shmem_long_sum_to_all(&dest[round % 2], &source, 1, SET, work[round % 2], syncs[round % 2]);
        CHECK(dest[round % 2] == round * size + size * (size - 1) / 2);
    }
}

int main(void) {
    begin();
    CHECK(npes <= MOST_PES);
    FOR(i, SHMEM_SYNC_SIZE) work_sync[i] = SHMEM_SYNC_VALUE;
    FOR(i, SHMEM_BARRIER_SYNC_SIZE) barrier_sync[i] = SHMEM_SYNC_VALUE;
    for (log_stride = 0; log_stride < 2; log_stride++) {
        start = log_stride ? me % 2 : 0;
        size = log_stride ? (npes - start + 1) / 2 : npes;
        rank = me >> log_stride;
        shmem_barrier_all();
        moves();
        reductions();
        barriers();
        alternating();
        shmem_barrier_all();
        FOR(i, SHMEM_BARRIER_SYNC_SIZE) CHECK(barrier_sync[i] == SHMEM_SYNC_VALUE);
    }
    return end();
}
