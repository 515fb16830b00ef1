/* Whoever sees the signal of a put sees its data, for every put-with-signal and signal update. */
#include "check.h"

enum { N = 8 };

/* Nothing but the signal orders the check after the put. */
#define SIGNALED(T, NAME, form)                                                                 \
    {                                                                                           \
        static T dest[2][N];                                                                    \
        static uint64_t signal[2] = {5, 5};                                                     \
        T source[N];                                                                            \
        FOR(i, N) source[i] = VALUE(T, me, i);                                                  \
        form(NAME, put, _signal, dest[0], source, 3, &signal[0], 7, SHMEM_SIGNAL_SET);          \
        form(NAME, put, _signal_nbi, dest[1], source, 6, &signal[1], 7, SHMEM_SIGNAL_ADD);      \
        CHECK(shmem_signal_wait_until(&signal[0], SHMEM_CMP_NE, 5) == 7);                       \
        FOR(i, N) CHECK(dest[0][i] == VALUE(T, left, i < 3 ? i : -1));                          \
        QUIET(form);                                                                            \
        CHECK(shmem_signal_wait_until(&signal[1], SHMEM_CMP_GT, 5) == 12);                      \
        FOR(i, N) CHECK(dest[1][i] == VALUE(T, left, i < 6 ? i : -1));                          \
    }

static void typed(void) { STANDARD_TYPES(SIGNALED, plain) STANDARD_TYPES(SIGNALED, on_ctx) }
static void by_size(void) { SIZES(SIGNALED, sized) SIZES(SIGNALED, sized_on_ctx) }

static void without_data(void) {
    static uint64_t set[2] = {1, 1}, added, empty;
    const uint64_t big = 1ULL << 63;
    shmem_signal_set(&set[0], big, right);
    shmem_signal_add(&added, 1, 0);
#ifdef GENERIC
    shmem_signal_set(reversed_ctx, &set[1], 9, mirror(right));
    shmem_signal_add(reversed_ctx, &added, 2, mirror(0));
#else
    shmem_ctx_signal_set(reversed_ctx, &set[1], 9, mirror(right));
    shmem_ctx_signal_add(reversed_ctx, &added, 2, mirror(0));
#endif
    shmem_putmem_signal(NULL, NULL, 0, &empty, 4, SHMEM_SIGNAL_ADD, right);

    CHECK(shmem_signal_wait_until(&set[0], SHMEM_CMP_GT, 1) == big);
    CHECK(shmem_signal_wait_until(&set[1], SHMEM_CMP_NE, 1) == 9);
    while (shmem_signal_fetch(&empty) == 0) usleep(100);
    CHECK(shmem_signal_fetch(&empty) == 4);
    if (me == 0) CHECK(shmem_signal_wait_until(&added, SHMEM_CMP_GE, 3 * npes) == 3 * (uint64_t)npes);
}

/* A signal must not overtake a payload that takes much longer to travel. */
static void large_payload(void) {
    enum { LONGS = 1 << 16 };
    static uint64_t arrived;
    long *dest = (long *)shmem_malloc(2 * LONGS * sizeof(long)), *source = dest + LONGS;
    for (int round = 1; round <= 4; round++) {
        FOR(i, LONGS) source[i] = round + i;
        (round % 2 ? shmem_long_put_signal : shmem_long_put_signal_nbi)(dest, source, LONGS, &arrived, 1,
                                                                        SHMEM_SIGNAL_ADD, right);
        shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, round);
        for (int i = LONGS - 1; i >= 0; i--) CHECK(dest[i] == round + i);
        shmem_barrier_all();
    }
    shmem_free(dest);
}

int main(void) {
    begin();
    typed();
    by_size();
    without_data();
    large_payload();
    return end();
}
