/* Every reduce-scatter and alltoallv gives the right result, at sizes that take each algorithm. */
#include "check.h"
#include "fold.h"

enum { N = 3, MOST_PES = 64 };

/* Makes the call into another array and then in place. */
#define FOLDS(T, call, op, source, dest, n)                                                     \
    FOR(i, n * npes) source[i] = INPUT_##op(T, mirror(me), i % n + i / n);                      \
    CHECK(call(reversed, dest, source, n) == 0 && call(reversed, source, source, n) == 0);      \
    FOR(i, n) {                                                                                 \
        T folded = INPUT_##op(T, 0, i + mirror(me));                                            \
        for (int r = 1; r < npes; r++) folded = (T)FOLD_##op(folded, INPUT_##op(T, r, i + mirror(me))); \
        CHECK(dest[i] == folded && source[i] == folded);                                        \
    }                                                                                           \
    CHECK(dest[n] == (T)0);
#define SMALL(T, call, op)                                                                      \
    {                                                                                           \
        static T source[N * MOST_PES], dest[N + 1];                                             \
        FOLDS(T, call, op, source, dest, N)                                                     \
    }
#define REDUCE(T, NAME, op) SMALL(T, TYPEDX(NAME, op##_reduce_scatter), op)
#define BITWISE(T, NAME, unused)                                                                \
    SMALL(T, TYPEDX(NAME, and_reduce_scatter), and)                                             \
    SMALL(T, TYPEDX(NAME, or_reduce_scatter), or) SMALL(T, TYPEDX(NAME, xor_reduce_scatter), xor)

/* The elements that one rank sends another: none, n or 2n. */
static size_t part(int from, int to, int n) { return (size_t)((from + 2 * to + 1) % 3 * n); }

/* The first try is one element short on the first rank, which gets something from itself. */
#define TRADES(T, call, source, n)                                                              \
    {                                                                                           \
        size_t sent[MOST_PES], received[MOST_PES], at = 0, total = 0;                           \
        FOR(pe, npes) {                                                                         \
            sent[pe] = part(mirror(me), pe, n), total += part(pe, mirror(me), n);               \
            FOR(i, sent[pe]) source[at++] = VALUE(T, mirror(me), pe + i);                       \
        }                                                                                       \
        T *dest = (T *)calloc(total + 1, sizeof(T));                                            \
        CHECK(call(reversed, dest, total - (mirror(me) == 0), received, source, sent) != 0);    \
        FOR(pe, npes) CHECK(received[pe] == part(pe, mirror(me), n));                           \
        FOR(i, total) CHECK(dest[i] == (T)0);                                                   \
        CHECK(call(reversed, dest, total, sent, source, sent) == 0);                            \
        at = 0;                                                                                 \
        FOR(pe, npes) FOR(i, sent[pe]) CHECK(dest[at++] == VALUE(T, pe, mirror(me) + i));       \
        CHECK(at == total && dest[total] == (T)0);                                              \
        free(dest);                                                                             \
    }
#define SMALL_TRADES(T, call)                                                                   \
    {                                                                                           \
        static T source[2 * N * MOST_PES];                                                      \
        TRADES(T, call, source, N)                                                              \
    }
#define TYPED_TRADES(T, NAME, unused) SMALL_TRADES(T, TYPEDX(NAME, alltoallv))

static void every_type(void) {
    BITWISE_TYPES(BITWISE, )
    STANDARD_TYPES(REDUCE, max) STANDARD_TYPES(REDUCE, min) STANDARD_TYPES(REDUCE, sum) STANDARD_TYPES(REDUCE, prod)
    COMPLEX_TYPES(REDUCE, sum) COMPLEX_TYPES(REDUCE, prod)
    STANDARD_TYPES(TYPED_TRADES, ) SMALL_TRADES(uint8_t, shmemx_alltoallvmem)
}

static void sizes(void) {
    size_t none[MOST_PES] = {0};
    CHECK(shmemx_long_sum_reduce_scatter(reversed, NULL, NULL, 0) == 0);
    CHECK(shmemx_long_alltoallv(SHMEM_TEAM_WORLD, NULL, 0, none, NULL, none) == 0);
    for (int n = 1; n * npes < 200000; n = n * 13 + 2) {
        long *source = (long *)shmem_calloc(2 * n * npes + n + 1, sizeof(long)), *result = source + 2 * n * npes;
        delay(n % npes);
        FOLDS(long, shmemx_long_sum_reduce_scatter, sum, source, result, n)
        TRADES(long, shmemx_long_alltoallv, source, n)
        shmem_free(source);
    }
}

/* Sources need not have one address, and a member that sends nothing needs none. */
static void sources(int n) {
    static const long constants[100 * MOST_PES] = {0, 0, 2};
    static long statics[100 * MOST_PES];
    long *block = (long *)shmem_calloc(100 * MOST_PES, sizeof(long)), dest[100 * MOST_PES];
    const long *choices[] = {block + 1, statics + 1, constants + 2, NULL};
    size_t sent[MOST_PES], received[MOST_PES];
    block[1] = 0, statics[1] = 1, block[0] = statics[0] = -1;
    FOR(turn, 4) {
        size_t at = 0;
        FOR(pe, npes) sent[pe] = choices[(me + turn) % 4] && pe == 0 ? n : 0;
        CHECK(shmemx_long_alltoallv(SHMEM_TEAM_WORLD, dest, 100 * MOST_PES, received, choices[(me + turn) % 4], sent) == 0);
        FOR(pe, me == 0 ? npes : 0) {
            CHECK((pe + turn) % 4 == 3 ? received[pe] == 0 : dest[at] == (pe + turn) % 4);
            at += received[pe];
        }
    }
    shmem_free(block);
}

int main(void) {
    begin();
    every_type();
    sizes();
    sources(1), sources(100);
    /* The next teams get the memory of this one's tables. */
    shmem_team_destroy(reversed);
    FOR(i, 40) CHECK((meet(), shmem_team_sync(reversed)) == 0);
    return end();
}
