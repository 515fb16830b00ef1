/* Makes the harmless mistake named in argv[1], twice where it can, and checks that nothing came of it. Needs 3 PEs. */
#include "api/check.h"
#include <shmemx.h>

#define MISTAKE(name) if (strcmp(argv[1], name) == 0)

static long *block, psync[SHMEM_SYNC_SIZE], lock, sum, one = 1;

int main(int argc, char **argv) {
    CHECK(argc == 2);
    begin();
    block = shmem_calloc(8, sizeof *block);
    long *freed = shmem_malloc(8);
    shmem_free(freed);
    shmem_team_t pair, gone;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 2, NULL, 0, &pair) == 0);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 3, NULL, 0, &gone) == 0);
    shmem_ctx_t gone_ctx;
    CHECK(shmem_team_create_ctx(gone, 0, &gone_ctx) == 0);
    shmem_team_destroy(gone);

    FOR(round, 2) {
        /* A bad free is still a barrier. */
        delay(0);
        shmem_long_p(&block[round], 5, right);
        MISTAKE("free inside a block") { shmem_free(block + 1); CHECK(block[round] == 5); }
        MISTAKE("double free") shmem_free(freed);
        MISTAKE("free of a static") shmem_free(&sum);
        MISTAKE("outside the active set") shmem_barrier(0, 0, 2, psync);
        MISTAKE("outside the team") {
            CHECK((shmem_long_sum_reduce(pair, &sum, &one, 1) == 0) == (me < 2));
            CHECK(sum == (me < 2 ? 2 : 0));
        }
        MISTAKE("clear a free lock") { if (me == 1) shmem_clear_lock(&lock); }
        MISTAKE("clear another's lock") {
            if (me == 0) shmem_set_lock(&lock);
            shmem_barrier_all();
            if (me == 1) shmem_clear_lock(&lock), sum = shmem_test_lock(&lock);
            shmem_barrier_all();
            CHECK(sum == (me == 1));
            if (me == 0) shmem_clear_lock(&lock);
        }
        MISTAKE("destroy the world") shmem_team_destroy(SHMEM_TEAM_WORLD);
        MISTAKE("destroy the default context") shmem_ctx_destroy(SHMEM_CTX_DEFAULT);
        MISTAKE("destroy a context after its team") shmem_ctx_destroy(gone_ctx);
        MISTAKE("destroy a team twice") shmem_team_destroy(gone);
        shmem_barrier_all();
    }
    shmem_set_lock(&lock), shmem_clear_lock(&lock);
    CHECK(block[0] == 5 && block[1] == 5 && shmemx_heap_used() == 64);

    end();
    MISTAKE("free after finalize") shmem_free(block), shmem_ctx_destroy(reversed_ctx), shmem_team_destroy(reversed);
    return 0;
}
