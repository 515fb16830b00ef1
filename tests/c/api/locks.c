/* A lock excludes, completes its holder's puts when it is cleared, and is granted in the order of arrival. */
#include "check.h"

static long in_statics;

/* The update is not atomic and has no quiet, so it relies on the lock for both. */
static void exclusion(long *lock) {
    enum { ROUNDS = 10 };
    long *counter = (long *)shmem_calloc(1, sizeof(long));
    FOR(round, ROUNDS) {
        if (round % 2 || shmem_test_lock(lock)) shmem_set_lock(lock);
        shmem_long_p(counter, shmem_long_g(counter, npes - 1) + 1, npes - 1);
        shmem_clear_lock(lock);
    }
    shmem_barrier_all();
    CHECK(shmem_long_g(counter, npes - 1) == ROUNDS * npes);
    shmem_free(counter);
}

static void testing(long *lock) {
    if (me == npes / 2) CHECK(shmem_test_lock(lock) == 0);
    shmem_barrier_all();
    if (me != npes / 2) CHECK(shmem_test_lock(lock) == 1);
    shmem_barrier_all();
    if (me == npes / 2) shmem_clear_lock(lock);
    shmem_barrier_all();
}

/*
 * PE 0 lets go and at once asks again: a PE that was already waiting must come first. Nothing
 * shows that PE 1 has reached the queue, so PE 0 gives it longer on each attempt.
 */
static void arrival_order(long *lock) {
    static int served;
    for (int patience = 20000; npes > 1; patience *= 3) {
        static int fair, verdict;
        CHECK(patience < 10000000);
        served = 0;
        if (me == 0) shmem_set_lock(lock);
        shmem_barrier_all();
        if (me == 0) {
            usleep(patience);
            shmem_clear_lock(lock);
        }
        if (me < 2) {
            shmem_set_lock(lock);
            fair = shmem_int_atomic_fetch_inc(&served, 0) == !me;
            shmem_clear_lock(lock);
        }
        shmem_int_max_reduce(SHMEM_TEAM_WORLD, &verdict, &fair, 1);
        if (verdict) break;
    }
}

static void many_at_once(void) {
    static long locks[40];
    FOR(i, 40) shmem_set_lock(&locks[i]);
    FOR(i, 40) shmem_clear_lock(&locks[i * 7 % 40]);
}

int main(void) {
    begin();
    long *on_heap = (long *)shmem_calloc(1, sizeof(long));
    exclusion(&in_statics);
    exclusion(on_heap);
    many_at_once();
    testing(&in_statics);
    arrival_order(on_heap);
    return end();
}
