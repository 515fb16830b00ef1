/* Contexts count PEs within their team, a fence orders, a quiet completes, and a session changes no meaning. */
#include "check.h"

static const shmem_ctx_t default_ctx = SHMEM_CTX_DEFAULT, invalid = SHMEM_CTX_INVALID;

/* Creation is local, so the PEs may make different numbers; destruction completes the put. */
static void options(void) {
    static int put[8];
    shmem_ctx_t spare = invalid, ctx[8];
    shmem_team_t team;
    if (me % 2) CHECK(shmem_ctx_create(0, &spare) == 0);
    FOR(i, 8) {
        long bits = (i & 1 ? SHMEM_CTX_SERIALIZED : 0) | (i & 2 ? SHMEM_CTX_PRIVATE : 0) | (i & 4 ? SHMEM_CTX_NOSTORE : 0);
        CHECK(shmem_ctx_create(bits, &ctx[i]) == 0 && ctx[i] != invalid && ctx[i] != default_ctx);
        CHECK(shmem_ctx_get_team(ctx[i], &team) == 0 && team == SHMEM_TEAM_WORLD);
        shmem_ctx_int_p(ctx[i], &put[i], me + i, right);
    }
    FOR(i, 8) shmem_ctx_destroy(ctx[i]);
    shmem_ctx_destroy(spare);
    shmem_sync_all();
    FOR(i, 8) CHECK(put[i] == left + i);
    CHECK(shmem_ctx_get_team(default_ctx, &team) == 0 && team == SHMEM_TEAM_WORLD);
    CHECK(shmem_ctx_get_team(reversed_ctx, &team) == 0 && team == reversed);
}

static void the_invalid_context(void) {
    shmem_team_t team = SHMEM_TEAM_WORLD;
    CHECK(shmem_ctx_get_team(invalid, &team) != 0 && team == SHMEM_TEAM_INVALID);
    shmem_ctx_fence(invalid);
    shmem_ctx_quiet(invalid);
    shmem_ctx_pe_quiet(invalid, &right, 1);
    shmem_ctx_session_start(invalid, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_ctx_session_stop(invalid);
    shmem_ctx_destroy(invalid);
}

/* The odd PEs' context counts within their team, and goes, completed, when the team does. */
static void on_a_team(void) {
    static int put = -1;
    shmem_team_t odd = SHMEM_TEAM_INVALID;
    shmem_ctx_t ctx;
    int size = npes / 2;
    if (size) CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 1, 2, size, NULL, 0, &odd) == 0);
    if (me % 2) {
        CHECK(shmem_team_create_ctx(odd, 0, &ctx) == 0);
        shmem_ctx_int_p(ctx, &put, me / 2, (me / 2 + 1) % size);
        shmem_team_destroy(odd);
    }
    shmem_sync_all();
    CHECK(put == (me % 2 ? (me / 2 + size - 1) % size : -1));
}

/* A flag, whether put or atomic, must not overtake the small or large put fenced before it. */
static void fences(shmem_ctx_t ctx, int target) {
    enum { LONGS = 1 << 15 };
    long *flag = (long *)shmem_calloc(2 * LONGS + 1, sizeof(long)), *dest = flag + 1, *source = dest + LONGS;
    for (int round = 1; round <= 8; round++) {
        int count = round & 1 ? LONGS : 3;
        FOR(i, count) source[i] = round + i;
        shmem_ctx_long_p(ctx, dest, -1, target);
        shmem_ctx_fence(ctx);
        (round & 4 ? shmem_ctx_long_put : shmem_ctx_long_put_nbi)(ctx, dest, source, count, target);
        if (ctx == default_ctx) shmem_fence();
        else shmem_ctx_fence(ctx);
        (round & 2 ? shmem_ctx_long_atomic_set : shmem_ctx_long_p)(ctx, flag, round, target);
        shmem_long_wait_until(flag, SHMEM_CMP_EQ, round);
        for (int i = count - 1; i >= 0; i--) CHECK(dest[i] == round + i);
        shmem_ctx_quiet(ctx);
        shmem_sync_all();
    }
    shmem_free(flag);
}

/* Each kind of quiet completes a put, a get and a fetching atomic; a sync alone would not. */
static void quiets(void) {
    static long put[4], counter[4], mine;
    int targets[] = {right, right}, mirrored = mirror(right);
    mine = me;
    shmem_barrier_all();
    shmem_pe_quiet(NULL, 0);
    FOR(kind, 4) {
        shmem_ctx_t ctx = kind < 2 ? default_ctx : reversed_ctx;
        int target = kind < 2 ? right : mirrored;
        long got = -1, fetched = -1;
        shmem_ctx_long_put_nbi(ctx, &put[kind], &mine, 1, target);
        shmem_ctx_long_get_nbi(ctx, &got, &mine, 1, target);
        shmem_ctx_long_atomic_fetch_inc_nbi(ctx, &fetched, &counter[kind], target);
        if (kind == 0) shmem_quiet();
        if (kind == 1) shmem_pe_quiet(targets, 2);
        if (kind == 2) shmem_ctx_quiet(ctx);
        if (kind == 3) shmem_ctx_pe_quiet(ctx, &mirrored, 1);
        CHECK(got == right && fetched == 0);
        shmem_sync_all();
        CHECK(put[kind] == left && counter[kind] == 1);
    }
}

/* Starting or stopping twice is harmless, and the calls inside keep their meaning. */
static void sessions(void) {
    enum { UPDATES = 300 };
    static long table[UPDATES], total;
    shmem_ctx_session_config_t config;
    config.total_ops = 2 * UPDATES;
    shmem_ctx_session_start(reversed_ctx, 0, NULL, 0);
    shmem_ctx_session_start(reversed_ctx, SHMEM_CTX_SESSION_BATCH, &config, SHMEM_CTX_SESSION_TOTAL_OPS);
    fences(reversed_ctx, mirror(right));
    FOR(i, UPDATES) {
        shmem_ctx_long_p(reversed_ctx, &table[i], me + i, mirror(right));
        shmem_ctx_long_atomic_inc(reversed_ctx, &total, mirror(right));
    }
    shmem_ctx_session_stop(reversed_ctx);
    shmem_ctx_session_stop(reversed_ctx);
    shmem_ctx_quiet(reversed_ctx);
    shmem_sync_all();
    FOR(i, UPDATES) CHECK(table[i] == left + i);
    CHECK(total == UPDATES);
}

int main(void) {
    begin();
    options();
    the_invalid_context();
    on_a_team();
    fences(default_ctx, right);
    fences(reversed_ctx, mirror(right));
    quiets();
    sessions();
    return end();
}
