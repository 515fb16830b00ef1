/* Threads do random fenced operations, each on its own share of every PE's heap and statics, and keep a copy of what
 * each share must hold. Lengths lie around the sizes at which the library changes its way. usage: model SEED */
#include "check.h"
#include <pthread.h>

enum { THREADS = 3, MOST_PES = 6, SHARE = 640 << 10, STATIC_SHARE = 2048, STEPS = 500 };
static const size_t thresholds[] = {4, 8, 16, 256, 3952, 4096, 8000, 16 << 10, 32464, 65024, 195072, 512 << 10};

static unsigned char *heap, noise[SHARE];
static _Alignas(8) unsigned char statics[MOST_PES * THREADS][STATIC_SHARE];
static uint64_t seed;

struct model {
    uint64_t state;
    shmem_ctx_t ctx;
    unsigned char *shares[2], *copies[MOST_PES][2], *local;
};

static size_t below(struct model *m, size_t limit) {
    m->state ^= m->state << 13, m->state ^= m->state >> 7, m->state ^= m->state << 17;
    return (size_t)(m->state >> 16) % limit;
}

static void atomic(struct model *m, uint64_t *word, uint64_t *copy, int pe) {
    uint64_t operand = m->state, old = *copy, fetched = old;
    switch (below(m, 8)) {
    case 0: shmem_ctx_uint64_atomic_add(m->ctx, word, operand, pe), *copy += operand; break;
    case 1: shmem_ctx_uint64_atomic_set(m->ctx, word, operand, pe), *copy = operand; break;
    case 2: shmem_ctx_uint64_atomic_or(m->ctx, word, operand, pe), *copy |= operand; break;
    case 3: shmem_ctx_uint32_atomic_inc(m->ctx, (uint32_t *)word, pe), ++*(uint32_t *)copy; break;
    case 4: fetched = shmem_ctx_uint64_atomic_fetch_xor(m->ctx, word, operand, pe), *copy ^= operand; break;
    case 5: fetched = shmem_ctx_uint64_atomic_compare_swap(m->ctx, word, old, operand, pe), *copy = operand; break;
    case 6: fetched = shmem_ctx_uint64_atomic_fetch(m->ctx, word, pe); break;
    default:
        shmem_ctx_uint64_atomic_fetch_and_nbi(m->ctx, &fetched, word, operand, pe), *copy &= operand;
        shmem_ctx_quiet(m->ctx);
    }
    CHECK(fetched == old);
}

static void step(struct model *m) {
    int pe = (int)below(m, (size_t)npes), is_static = below(m, 4) == 0;
    /* Small operations are the commonest, and all crowd near the start, so that two which swap places show. */
    size_t threshold = thresholds[below(m, is_static || below(m, 3) ? 4 : sizeof thresholds / sizeof *thresholds)];
    size_t len = below(m, 2) ? threshold - 1 + below(m, 3) : 1 + below(m, threshold);
    size_t offset = 8 + below(m, 56), word = 8 * below(m, 8), count = 1 + len / 8 % 100;
    unsigned char *share = m->shares[is_static], *copy = m->copies[pe][is_static], *source = noise + 8 * below(m, 1000);
    switch (below(m, 12)) {
    case 0:
        shmem_ctx_putmem(m->ctx, share + offset, memcpy(m->local, source, len), len, pe);
        memset(m->local, 0, len), memcpy(copy + offset, source, len);
        break;
    case 1: shmem_ctx_putmem_nbi(m->ctx, share + offset, source, len, pe), memcpy(copy + offset, source, len); break;
    case 2: shmem_ctx_long_p(m->ctx, (long *)(share + word), *(long *)source, pe), memcpy(copy + word, source, 8); break;
    case 3:
        shmem_ctx_long_iput(m->ctx, (long *)(share + word), (long *)source, 2, 1, count, pe);
        for (size_t i = 0; i < count; i++) memcpy(copy + word + 16 * i, source + 8 * i, 8);
        break;
    case 4:
        (below(m, 2) ? shmem_ctx_putmem_signal : shmem_ctx_putmem_signal_nbi)(m->ctx, share + offset, source, len,
                                                                              (uint64_t *)share, 1, SHMEM_SIGNAL_ADD, pe);
        memcpy(copy + offset, source, len), ++*(uint64_t *)copy;
        break;
    case 5:
        shmem_ctx_getmem(m->ctx, m->local, share + offset, len, pe);
        CHECK(memcmp(m->local, copy + offset, len) == 0);
        break;
    case 6:
        shmem_ctx_getmem_nbi(m->ctx, m->local, share + offset, len, pe);
        shmem_ctx_pe_quiet(m->ctx, &pe, 1);
        CHECK(memcmp(m->local, copy + offset, len) == 0);
        break;
    case 7:
        shmem_ctx_int_iget(m->ctx, (int *)m->local, (int *)(share + word), 1, 3, count, pe);
        for (size_t i = 0; i < count; i++) CHECK(memcmp(m->local + 4 * i, copy + word + 12 * i, 4) == 0);
        break;
    case 8:
        if (below(m, 2)) shmem_ctx_session_start(m->ctx, SHMEM_CTX_SESSION_BATCH, NULL, 0);
        else shmem_ctx_session_stop(m->ctx);
        break;
    default: atomic(m, (uint64_t *)(share + word), (uint64_t *)(copy + word), pe);
    }
    shmem_ctx_fence(m->ctx);
}

/* The first thread has a private context, and the others share the default one. */
static void *work(void *index) {
    size_t thread = (size_t)index, share = (size_t)me * THREADS + thread, sizes[2] = {SHARE, STATIC_SHARE};
    struct model m = {.state = (seed + share + 1) * 0x9e3779b97f4a7c15u, .ctx = SHMEM_CTX_DEFAULT,
                      .shares = {heap + share * SHARE, statics[share]}, .local = malloc(SHARE)};
    shmem_ctx_t other;
    CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &other) == 0);
    if (thread == 0) CHECK(shmem_ctx_create(SHMEM_CTX_PRIVATE, &m.ctx) == 0);
    for (int i = 0; i < 2 * npes; i++) m.copies[i / 2][i % 2] = calloc(1, sizes[i % 2]);
    for (int i = 0; i < STEPS; i++) step(&m);
    /* Another context is ordered behind these operations only if the quiet completed them. */
    shmem_ctx_quiet(m.ctx);
    for (int i = 0; i < 2 * npes; i++) {
        shmem_ctx_getmem(other, m.local, m.shares[i % 2], sizes[i % 2], i / 2);
        CHECK(memcmp(m.local, m.copies[i / 2][i % 2], sizes[i % 2]) == 0);
    }
    return NULL;
}

int main(int argc, char **argv) {
    begin(SHMEM_THREAD_MULTIPLE);
    CHECK(argc == 2 && npes <= MOST_PES);
    seed = 100 * strtoull(argv[1], NULL, 10);
    struct model m = {.state = 0x9e3779b97f4a7c15u};
    for (size_t i = 0; i < SHARE; i++) noise[i] = (unsigned char)below(&m, 256);
    heap = shmem_calloc((size_t)npes * THREADS, SHARE);
    pthread_t threads[THREADS];
    for (size_t t = 0; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, work, (void *)t) == 0);
    for (size_t t = 0; t < THREADS; t++) CHECK(pthread_join(threads[t], NULL) == 0);
    return end();
}
