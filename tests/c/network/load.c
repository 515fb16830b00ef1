/* Eight threads keep many operations under way, on the default context, a shared one and private ones. */
#include "check.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 60, BURST = 50, WORDS = 6000 };

static shmem_ctx_t shared;
static long counter, rows[THREADS][WORDS];

static void *work(void *index) {
    int t = (int)(intptr_t)index;
    shmem_ctx_t ctx = t % 4 == 0 ? SHMEM_CTX_DEFAULT : shared;
    if (t % 4 > 1) CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx) == 0);
    long out[WORDS], back[WORDS], tickets[BURST], last = -1;
    for (int round = 0; round < ROUNDS; round++) {
        int words = round % 3 ? 1 + round : WORDS;
        for (int i = 0; i < words; i++) out[i] = round * THREADS + t + i;
        shmem_ctx_long_put_nbi(ctx, rows[t], out, words, right);
        for (int i = 0; i < BURST; i++) {
            shmem_ctx_long_atomic_inc(ctx, &counter, i % npes);
            shmem_ctx_long_atomic_fetch_inc_nbi(ctx, &tickets[i], &counter, right);
        }
        shmem_ctx_quiet(ctx);
        for (int i = 0; i < BURST; i++) CHECK(tickets[i] > last);
        last = shmem_ctx_long_atomic_fetch(ctx, &counter, right) - 1;
        shmem_ctx_long_get(ctx, back, rows[t], words, right);
        CHECK(memcmp(back, out, words * sizeof *out) == 0);
    }
    if (t % 4 > 1) shmem_ctx_destroy(ctx);
    return NULL;
}

int main(void) {
    static long total;
    begin(SHMEM_THREAD_MULTIPLE);
    CHECK(shmem_ctx_create(0, &shared) == 0);
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, work, (void *)(intptr_t)t) == 0);
    for (int t = 0; t < THREADS; t++) CHECK(pthread_join(threads[t], NULL) == 0);
    shmem_barrier_all();
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &total, &counter, 1);
    CHECK(total == 2L * npes * THREADS * ROUNDS * BURST);
    return end();
}
