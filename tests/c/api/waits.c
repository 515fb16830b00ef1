/* Every wait and test compares in the variable's own type, honours its status array, and reports the right indices. */
#include "check.h"

/* The comparison is made in the variable's own type, where -1 is either small or huge. */
#define COMPARISONS(T, NAME, unused)                                                            \
    {                                                                                           \
        static T x[3] = {9, (T)-1, 9};                                                          \
        const T values[] = {(T)-2, (T)-1, 1};                                                   \
        FOR(i, 3) {                                                                             \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_EQ, values[i]) == (x[1] == values[i]));    \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_NE, values[i]) == (x[1] != values[i]));    \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_GT, values[i]) == (x[1] > values[i]));     \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_GE, values[i]) == (x[1] >= values[i]));    \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_LT, values[i]) == (x[1] < values[i]));     \
            CHECK(TYPED(NAME, test)(&x[1], SHMEM_CMP_LE, values[i]) == (x[1] <= values[i]));    \
        }                                                                                       \
    }

/* Each wait is for a plain put that the left PE makes only once it has got that far itself. */
#define WAITS(T, NAME, unused)                                                                  \
    {                                                                                           \
        static T x[7][2];                                                                       \
        const T wanted[] = {4, 5};                                                              \
        size_t at[2];                                                                           \
        shmem_##NAME##_p(x[0], 5, right);                                                       \
        TYPED(NAME, wait_until)(x[0], SHMEM_CMP_GT, 4);                                         \
        CHECK(x[0][0] == 5);                                                                    \
        shmem_##NAME##_put(x[1], wanted, 2, right);                                             \
        TYPED(NAME, wait_until_all)(x[1], 2, NULL, SHMEM_CMP_GE, 4);                            \
        CHECK(x[1][0] == 4 && x[1][1] == 5);                                                    \
        shmem_##NAME##_put(x[2], wanted, 2, right);                                             \
        TYPED(NAME, wait_until_all_vector)(x[2], 2, NULL, SHMEM_CMP_EQ, wanted);                \
        CHECK(x[2][0] == 4 && x[2][1] == 5);                                                    \
        shmem_##NAME##_p(&x[3][1], 5, right);                                                   \
        CHECK(TYPED(NAME, wait_until_any)(x[3], 2, NULL, SHMEM_CMP_EQ, 5) == 1);                \
        shmem_##NAME##_p(&x[4][1], 5, right);                                                   \
        CHECK(TYPED(NAME, wait_until_any_vector)(x[4], 2, NULL, SHMEM_CMP_EQ, wanted) == 1);    \
        shmem_##NAME##_p(&x[5][1], 5, right);                                                   \
        CHECK(TYPED(NAME, wait_until_some)(x[5], 2, at, NULL, SHMEM_CMP_EQ, 5) == 1 && *at == 1); \
        shmem_##NAME##_p(&x[6][0], 4, right);                                                   \
        CHECK(TYPED(NAME, wait_until_some_vector)(x[6], 2, at, NULL, SHMEM_CMP_EQ, wanted) == 1 && *at == 0); \
    }

static const int all_but_1[] = {0, -3, 0, 0}, only_1[] = {1, 0, 1, 1}, none[] = {1, 1, 1, 1};

/* The set of `count` indices as bits, checking that none is there twice. */
static int as_bits(const size_t *indices, size_t count) {
    int bits = 0;
    FOR(i, count) {
        CHECK(indices[i] < 4 && !(bits >> indices[i] & 1));
        bits |= 1 << indices[i];
    }
    return bits;
}

/* Elements 0, 2 and 3 meet the condition, and element 1 does not. */
#define SETS_WITH(T, NAME, tail, ...)                                                           \
    {                                                                                           \
        static T x[] = {3, 0, 4, 5};                                                            \
        size_t at[4];                                                                           \
        CHECK(TYPED(NAME, test_all##tail)(x, 4, NULL, __VA_ARGS__) == 0);                       \
        CHECK(TYPED(NAME, test_all##tail)(x, 4, all_but_1, __VA_ARGS__) == 1);                  \
        CHECK(TYPED(NAME, test_any##tail)(x, 4, only_1, __VA_ARGS__) == SIZE_MAX);              \
        CHECK(TYPED(NAME, test_some##tail)(x, 4, at, only_1, __VA_ARGS__) == 0);                \
        CHECK(as_bits(at, TYPED(NAME, test_some##tail)(x, 4, at, NULL, __VA_ARGS__)) == 13);    \
        CHECK(as_bits(at, TYPED(NAME, wait_until_some##tail)(x, 4, at, NULL, __VA_ARGS__)) == 13); \
        TYPED(NAME, wait_until_all##tail)(x, 4, all_but_1, __VA_ARGS__);                        \
        int tested = 0, waited = 0;                                                             \
        FOR(i, 200) {                                                                           \
            tested |= 1 << TYPED(NAME, test_any##tail)(x, 4, NULL, __VA_ARGS__);                \
            waited |= 1 << TYPED(NAME, wait_until_any##tail)(x, 4, NULL, __VA_ARGS__);          \
        }                                                                                       \
        CHECK(tested == 13 && waited == 13);                                                    \
        FOR(masked, 2) {                                                                        \
            T *set = masked ? x : NULL;                                                         \
            const int *status = masked ? none : NULL;                                           \
            size_t count = masked ? 4 : 0;                                                      \
            TYPED(NAME, wait_until_all##tail)(set, count, status, __VA_ARGS__);                 \
            CHECK(TYPED(NAME, test_all##tail)(set, count, status, __VA_ARGS__) == 1);           \
            CHECK(TYPED(NAME, test_any##tail)(set, count, status, __VA_ARGS__) == SIZE_MAX);    \
            CHECK(TYPED(NAME, wait_until_any##tail)(set, count, status, __VA_ARGS__) == SIZE_MAX); \
            CHECK(TYPED(NAME, test_some##tail)(set, count, at, status, __VA_ARGS__) == 0);      \
            CHECK(TYPED(NAME, wait_until_some##tail)(set, count, at, status, __VA_ARGS__) == 0); \
        }                                                                                       \
    }

#define SETS(T, NAME, unused)                                                                   \
    SETS_WITH(T, NAME, , SHMEM_CMP_GE, 3)                                                       \
    {                                                                                           \
        const T each[] = {3, 3, 4, 5};                                                          \
        SETS_WITH(T, NAME, _vector, SHMEM_CMP_EQ, each)                                         \
    }

#define OLD_WAIT(T, wait)                                                                       \
    {                                                                                           \
        static T x = 7;                                                                         \
        const T changed = -1;                                                                   \
        delay(0);                                                                               \
        shmem_putmem(&x, &changed, sizeof x, right);                                            \
        wait;                                                                                   \
        CHECK(x == -1);                                                                         \
    }
#define OLD_TYPED_WAIT(T, NAME, unused) OLD_WAIT(T, shmem_##NAME##_wait(&x, 7))

static void comparisons(void) { SYNC_TYPES(COMPARISONS, ) }
static void waits(void) { SYNC_TYPES(WAITS, ) }
static void sets(void) { SYNC_TYPES(SETS, ) }

static void deprecated(void) {
    OLD_INTEGER_TYPES(OLD_TYPED_WAIT, )
    OLD_WAIT(long, shmem_wait(&x, 7))
    OLD_WAIT(long, (shmem_wait_until)(&x, SHMEM_CMP_LT, 0))
}

int main(void) {
    begin();
    comparisons();
    waits();
    sets();
    deprecated();
    return end();
}
