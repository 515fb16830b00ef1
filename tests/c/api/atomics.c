/* Every atomic operation fetches and leaves the right value, and none is lost under contention. */
#include "check.h"

#define A(T) VALUE(T, me, 0x16)
#define B(T) VALUE(T, me, 0x2b)

/* Gives `calls` a variable x, holding a, that no other PE touches. It must end up holding `last`. */
#define ALONE(T, NAME, form, calls, last)                                                       \
    {                                                                                           \
        static T three[3];                                                                      \
        T *x = &three[1], a = A(T), b = B(T), old[4], seen[3];                                  \
        form(NAME, atomic_set, , x, a);                                                         \
        QUIET(form);                                                                            \
        calls;                                                                                  \
        QUIET(form);                                                                            \
        shmem_getmem(seen, three, sizeof three, right);                                         \
        CHECK(seen[0] == 0 && seen[1] == (T)(last) && seen[2] == 0);                            \
        (void)old;                                                                              \
    }

#define SWAPS(T, NAME, form)                                                                    \
    ALONE(T, NAME, form,                                                                        \
          CHECK(form(NAME, atomic_fetch, , x) == a);                                            \
          CHECK(form(NAME, atomic_swap, , x, b) == a);                                          \
          form(NAME, atomic_fetch, _nbi, &old[0], x); QUIET(form);                              \
          form(NAME, atomic_swap, _nbi, &old[1], x, 3); QUIET(form);                            \
          CHECK(old[0] == b && old[1] == b), 3)

#define SUMS(T, NAME, form)                                                                     \
    ALONE(T, NAME, form,                                                                        \
          CHECK(form(NAME, atomic_compare_swap, , x, b, 1) == a);                               \
          CHECK(form(NAME, atomic_compare_swap, , x, a, b) == a);                               \
          form(NAME, atomic_compare_swap, _nbi, &old[0], x, a, 1); QUIET(form);                 \
          form(NAME, atomic_compare_swap, _nbi, &old[1], x, b, (T)-2); QUIET(form);             \
          CHECK(form(NAME, atomic_fetch_inc, , x) == (T)-2);                                    \
          CHECK(form(NAME, atomic_fetch_add, , x, 11) == (T)-1);                                \
          form(NAME, atomic_fetch_inc, _nbi, &old[2], x); QUIET(form);                          \
          form(NAME, atomic_fetch_add, _nbi, &old[3], x, (T)-4); QUIET(form);                   \
          form(NAME, atomic_inc, , x);                                                          \
          form(NAME, atomic_add, , x, a);                                                       \
          CHECK(old[0] == b && old[1] == b && old[2] == 10 && old[3] == 11), a + 8)

/* Applies one bitwise operation to a and b, in each of its forms. */
#define BITS(T, NAME, form, op, sign)                                                           \
    ALONE(T, NAME, form, form(NAME, atomic_##op, , x, b), a sign b)                             \
    ALONE(T, NAME, form, CHECK(form(NAME, atomic_fetch_##op, , x, b) == a), a sign b)
#define BITS_NBI(T, NAME, form, op, sign)                                                       \
    ALONE(T, NAME, form, form(NAME, atomic_fetch_##op, _nbi, old, x, b); QUIET(form); CHECK(*old == a), a sign b)
#define BITWISE(T, NAME, form) BITS(T, NAME, form, and, &) BITS(T, NAME, form, or, |) BITS(T, NAME, form, xor, ^)
#define BITWISE_NBI(T, NAME, form) \
    BITS_NBI(T, NAME, form, and, &) BITS_NBI(T, NAME, form, or, |) BITS_NBI(T, NAME, form, xor, ^)

#define OLD_SWAPS(T, NAME, form)                                                                \
    ALONE(T, NAME, form,                                                                        \
          CHECK(form(NAME, swap, , x, b) == a);                                                 \
          CHECK(form(NAME, fetch, , x) == b);                                                   \
          form(NAME, set, , x, 3), 3)

#define OLD_SUMS(T, NAME, form)                                                                 \
    ALONE(T, NAME, form,                                                                        \
          CHECK(form(NAME, cswap, , x, b, 1) == a);                                             \
          CHECK(form(NAME, cswap, , x, a, 5) == a);                                             \
          CHECK(form(NAME, finc, , x) == 5);                                                    \
          CHECK(form(NAME, fadd, , x, 4) == 6);                                                 \
          form(NAME, inc, , x);                                                                 \
          form(NAME, add, , x, b), b + 11)

#define ALL(form) \
    EXTENDED_AMO_TYPES(SWAPS, form) AMO_TYPES(SUMS, form) BITWISE_AMO_TYPES(BITWISE, form) BITWISE_NBI_TYPES(BITWISE_NBI, form)

static void current(void) { ALL(plain) }
static void current_on_ctx(void) { ALL(on_ctx) }
static void deprecated(void) { EXTENDED_AMO_TYPES(OLD_SWAPS, plain) AMO_TYPES(OLD_SUMS, plain) }

/* Every PE, the owner included, draws tickets from PE 0: none may be lost or drawn twice. */
static void contention(void) {
    enum { ROUNDS = 50 };
    static long next, total, by_retry;
    int *drawn = (int *)shmem_calloc(npes * ROUNDS, sizeof(int));
    FOR(round, ROUNDS) {
        shmem_int_atomic_inc(&drawn[shmem_long_atomic_fetch_inc(&next, 0)], npes - 1);
        shmem_ctx_long_atomic_add(reversed_ctx, &total, 3, mirror(0));
    }
    FOR(round, 5) {
        long guess = 0, found;
        while ((found = shmem_long_atomic_compare_swap(&by_retry, guess, guess + 1, 0)) != guess) guess = found;
    }
    shmem_ctx_quiet(reversed_ctx);
    shmem_barrier_all();
    if (me == 0) CHECK(next == npes * ROUNDS && total == 3 * next && by_retry == 5 * npes);
    if (me == npes - 1) FOR(i, npes * ROUNDS) CHECK(drawn[i] == 1);
    shmem_free(drawn);
}

int main(void) {
    begin();
    current();
    current_on_ctx();
    deprecated();
    contention();
    return end();
}
