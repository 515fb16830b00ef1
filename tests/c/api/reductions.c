/* Every team reduction and scan gives the right result, in place or not, with the same bits on every PE. */
#include "check.h"
#include "fold.h"

enum { N = 37 };

/* Makes the call into another array and then in place, with the result over `ranks` ranks. */
#define FOLDS(T, call, op, ranks)                                                               \
    {                                                                                           \
        static T source[N], dest[N + 1];                                                        \
        FOR(i, N) source[i] = INPUT_##op(T, mirror(me), i);                                     \
        CHECK(call(reversed, dest, source, N) == 0);                                            \
        CHECK(call(reversed, source, source, N) == 0);                                          \
        EXPECT_FOLD(T, op, dest, N, ranks)                                                      \
        FOR(i, N) CHECK(source[i] == dest[i]);                                                  \
        CHECK(dest[N] == (T)0);                                                                 \
    }

#define REDUCE(T, NAME, op) FOLDS(T, TYPED(NAME, op##_reduce), op, npes)
#define BITWISE(T, NAME, unused)                                                                \
    FOLDS(T, TYPED(NAME, and_reduce), and, npes)                                                \
    FOLDS(T, TYPED(NAME, or_reduce), or, npes)                                                  \
    FOLDS(T, TYPED(NAME, xor_reduce), xor, npes)
#define ARITHMETIC(T, NAME, unused)                                                             \
    REDUCE(T, NAME, sum)                                                                        \
    REDUCE(T, NAME, prod)                                                                       \
    FOLDS(T, TYPED(NAME, sum_inscan), sum, mirror(me) + 1)                                      \
    FOLDS(T, TYPED(NAME, sum_exscan), sum, mirror(me))

static void bitwise(void) { BITWISE_TYPES(BITWISE, ) }
static void ordered(void) { STANDARD_TYPES(REDUCE, max) STANDARD_TYPES(REDUCE, min) }
static void arithmetic(void) { STANDARD_TYPES(ARITHMETIC, ) COMPLEX_TYPES(ARITHMETIC, ) }

/* Sizes that take each algorithm, with a PE that fills its source late. */
static void sizes(void) {
    CHECK(shmem_long_sum_reduce(reversed, NULL, NULL, 0) == 0);
    CHECK(shmem_long_sum_exscan(reversed, NULL, NULL, 0) == 0);
    for (int n = 1; n < 100000; n = n * 9 + 2) {
        long *rows = (long *)shmem_calloc(5 * n, sizeof(long));
        delay(n % npes);
        FOR(row, 3) FOR(i, n) rows[row * n + i] = INPUT_sum(long, me, i);
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, rows + 3 * n, rows, n);
        shmem_long_sum_inscan(SHMEM_TEAM_WORLD, rows + 4 * n, rows, n);
        memset(rows, 0, n * sizeof(long));
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, rows + n, rows + n, n);
        shmem_long_sum_exscan(SHMEM_TEAM_WORLD, rows + 2 * n, rows + 2 * n, n);
        EXPECT_FOLD(long, sum, rows + n, n, npes)
        EXPECT_FOLD(long, sum, rows + 2 * n, n, me)
        EXPECT_FOLD(long, sum, rows + 3 * n, n, npes)
        EXPECT_FOLD(long, sum, rows + 4 * n, n, me + 1)
        shmem_free(rows);
    }
}

/* Rounding depends on the order of a sum, yet every PE must get the same bits. */
static void same_bits(void) {
    static double source[5000], sum[5000], theirs[5000];
    for (int n = 5; n <= 5000; n *= 10) {
        FOR(i, n) source[i] = (me % 2 ? 1e9 : 1e-3) / (3 + me + i);
        shmem_double_sum_reduce(SHMEM_TEAM_WORLD, sum, source, n);
        shmem_sync_all();
        shmem_double_get(theirs, sum, n, right);
        CHECK(memcmp(sum, theirs, n * sizeof(double)) == 0);
        shmem_sync_all();
    }
}

int main(void) {
    begin();
    bitwise();
    ordered();
    arithmetic();
    sizes();
    same_bits();
    return end();
}
