/* With SHMEM_THREAD_MULTIPLE, a blocked thread blocks no other, on shared or private contexts or on teams of their own. */
#include "check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 40 };

static shmem_team_t teams[THREADS];

static void in_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    FOR(t, THREADS) CHECK(pthread_create(&threads[t], NULL, work, (void *)(intptr_t)t) == 0);
    FOR(t, THREADS) CHECK(pthread_join(threads[t], NULL) == 0);
    shmem_barrier_all();
}

static long counter, rows[THREADS][ROUNDS];

static void *communicate(void *index) {
    int t = (int)(intptr_t)index, target = t % 4 == 1 ? mirror(right) : right;
    shmem_ctx_t ctx = t % 4 == 1 ? reversed_ctx : SHMEM_CTX_DEFAULT;
    if (t % 4 > 1) CHECK(shmem_ctx_create(t % 2 ? SHMEM_CTX_PRIVATE : SHMEM_CTX_SERIALIZED, &ctx) == 0);
    long last = -1;
    FOR(round, ROUNDS) {
        long ticket = shmem_ctx_long_atomic_fetch_inc(ctx, &counter, target), back = -1;
        CHECK(ticket > last);
        last = ticket;
        shmem_ctx_long_atomic_add(ctx, &counter, 2, target);
        shmem_ctx_long_p(ctx, &rows[t][round], ticket, target);
        shmem_ctx_quiet(ctx);
        shmem_ctx_long_get_nbi(ctx, &back, &rows[t][round], 1, target);
        shmem_ctx_quiet(ctx);
        CHECK(back == ticket);
    }
    if (t % 4 > 1) shmem_ctx_destroy(ctx);
    return NULL;
}

/* A baton goes from each thread to the next one on the next PE, while all the others are blocked. */
static void *relay(void *index) {
    static int baton[THREADS + 1];
    int t = (int)(intptr_t)index;
    if (t > 0) shmem_int_wait_until(&baton[t], SHMEM_CMP_NE, 0);
    CHECK(baton[t] == t);
    shmem_int_atomic_set(&baton[t + 1], t + 1, right);
    return NULL;
}

static void *collectives(void *index) {
    static long source[THREADS], sum[THREADS][3];
    int t = (int)(intptr_t)index;
    shmem_team_t child;
    FOR(round, 3) {
        CHECK(shmem_team_split_strided(teams[t], npes - 1, -1, npes, NULL, 0, &child) == 0);
        source[t] = t * 100 + round;
        CHECK(shmem_long_sum_reduce(child, &sum[t][round], &source[t], 1) == 0);
        CHECK(sum[t][round] == npes * (t * 100 + round));
        shmem_team_destroy(child);
    }
    return NULL;
}

int main(void) {
    int provided = -1;
    CHECK(shmem_init_thread(SHMEM_THREAD_MULTIPLE, &provided) == 0 && provided == SHMEM_THREAD_MULTIPLE);
    meet();
    in_threads(communicate);
    CHECK(counter == 3 * THREADS * ROUNDS);
    in_threads(relay);
    FOR(t, THREADS) CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &teams[t]) == 0);
    in_threads(collectives);
    return end();
}
