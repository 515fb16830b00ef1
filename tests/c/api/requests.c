/* Every non-blocking collective gives the right result, in the order of the calls, with no help from the program. */
#include "check.h"
#include "fold.h"

enum { N = 5, MOST_PES = 64 };

static shmemx_req_h request;

#define AWAIT(start)                                                                            \
    CHECK(start == 0 && request != SHMEMX_REQ_INVALID);                                         \
    CHECK(shmemx_req_wait(&request) == 0 && request == SHMEMX_REQ_INVALID);

#define MOVES(T, broadcast, fcollect, alltoall)                                                 \
    {                                                                                           \
        static T source[N * MOST_PES], dest[N * MOST_PES];                                      \
        FOR(i, N * npes) source[i] = VALUE(T, mirror(me), i);                                   \
        AWAIT(broadcast(reversed, dest, source, N, npes / 2, &request))                         \
        FOR(i, N) CHECK(dest[i] == VALUE(T, npes / 2, i));                                      \
        AWAIT(fcollect(reversed, dest, source, N, &request))                                    \
        FOR(i, N * npes) CHECK(dest[i] == VALUE(T, i / N, i % N));                              \
        AWAIT(alltoall(reversed, dest, source, N, &request))                                    \
        FOR(i, N * npes) CHECK(dest[i] == VALUE(T, i / N, mirror(me) * N + i % N));             \
    }
#define TYPED_MOVES(T, NAME, unused)                                                            \
    MOVES(T, TYPEDX(NAME, broadcast_nb), TYPEDX(NAME, fcollect_nb), TYPEDX(NAME, alltoall_nb))

#define FOLDS(T, call, op)                                                                      \
    {                                                                                           \
        static T source[N], dest[N];                                                            \
        FOR(i, N) source[i] = INPUT_##op(T, mirror(me), i);                                     \
        AWAIT(call(reversed, dest, source, N, &request))                                        \
        EXPECT_FOLD(T, op, dest, N, npes)                                                       \
    }
#define REDUCE(T, NAME, op) FOLDS(T, TYPEDX(NAME, op##_reduce_nb), op)
#define BITWISE(T, NAME, unused)                                                                \
    FOLDS(T, TYPEDX(NAME, and_reduce_nb), and)                                                  \
    FOLDS(T, TYPEDX(NAME, or_reduce_nb), or) FOLDS(T, TYPEDX(NAME, xor_reduce_nb), xor)

static void every_type(void) {
    STANDARD_TYPES(TYPED_MOVES, ) BITWISE_TYPES(BITWISE, )
    MOVES(uint8_t, shmemx_broadcastmem_nb, shmemx_fcollectmem_nb, shmemx_alltoallmem_nb)
    STANDARD_TYPES(REDUCE, max) STANDARD_TYPES(REDUCE, min) STANDARD_TYPES(REDUCE, sum) STANDARD_TYPES(REDUCE, prod)
    COMPLEX_TYPES(REDUCE, sum) COMPLEX_TYPES(REDUCE, prod)
    AWAIT(shmemx_long_sum_reduce_nb(reversed, NULL, NULL, 0, &request))
    CHECK(shmemx_req_test(&request) < 0 && shmemx_req_wait(&request) < 0);
}

/* Each PE starts only once the one before has, so no start can have waited for a later PE. Odd and even PEs take the
 * teams in opposite orders. */
static void starts_do_not_wait(long *a, long *b, int n) {
    static long go, round;
    shmemx_req_h requests[3];
    FOR(i, n) a[i] = b[i] = INPUT_sum(long, me, i);
    round++;
    if (me > 0) shmem_long_wait_until(&go, SHMEM_CMP_EQ, round);
    FOR(i, 2) {
        if ((i + me) % 2) shmemx_long_sum_reduce_nb(reversed, a, a, n, &requests[0]);
        else shmemx_long_sum_reduce_nb(SHMEM_TEAM_WORLD, b, b, n, &requests[1]);
    }
    shmemx_team_sync_nb(reversed, &requests[2]);
    if (right > 0) {
        CHECK(shmemx_req_test(&requests[2]) == 1);
        shmem_long_atomic_set(&go, round, right);
    }
    FOR(i, 3) shmemx_req_wait(&requests[(i + me) % 3]);
    EXPECT_FOLD(long, sum, a, n, npes)
    EXPECT_FOLD(long, sum, b, n, npes)
}

/* Each takes the result of the one before, and a blocking one comes last. */
static void in_order(long *a, long *b, int n) {
    shmemx_req_h requests[3];
    FOR(i, n) a[i] = me + i;
    delay(n % npes);
    shmemx_long_broadcast_nb(reversed, b, a, n, 0, &requests[0]);
    shmemx_long_sum_reduce_nb(reversed, a, b, n, &requests[1]);
    shmemx_long_broadcast_nb(reversed, b, a, n, npes - 1, &requests[2]);
    shmem_long_max_reduce(reversed, a, b, n);
    FOR(i, n) CHECK(a[i] == (long)npes * (npes - 1 + i));
    FOR(i, 3) CHECK(shmemx_req_test(&requests[i]) == 0);
}

/* One PE waits for the reduction, and the others make no call until it has told them that it is over. */
static void unattended(long *a, int n) {
    static long over, round;
    FOR(i, n) a[i] = INPUT_sum(long, me, i);
    delay(0);
    shmemx_long_sum_reduce_nb(reversed, a, a, n, &request);
    round++;
    if (me == n % npes) {
        shmemx_req_wait(&request);
        FOR(pe, npes) shmem_long_atomic_set(&over, round, pe);
        shmem_quiet();
    }
    while (__atomic_load_n(&over, __ATOMIC_ACQUIRE) < round) usleep(200);
    while (shmemx_req_test(&request) > 0) {}
    EXPECT_FOLD(long, sum, a, n, npes)
    shmem_barrier_all();
}

int main(void) {
    begin();
    every_type();
    for (int n = 1; n < 100000; n = n * 40 + 3) {
        long *a = (long *)shmem_malloc(2 * n * sizeof(long)), *b = a + n;
        starts_do_not_wait(a, b, n);
        in_order(a, b, n);
        unattended(a, n);
        shmem_free(a);
    }
    /* A request outlives its team. */
    shmemx_team_sync_nb(reversed, &request);
    shmem_team_destroy(reversed);
    CHECK(shmemx_req_test(&request) == 0);
    return end();
}
