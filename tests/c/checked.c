/* Makes the mistake named in argv[1], one that only --check is sure to find, on 2 or more PEs. */
#include <shmem.h>
#include <string.h>

#define MISTAKE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
    static long x[8], y[8], lock, psync[SHMEM_SYNC_SIZE];
    if (argc != 2) return 2;
    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes(), odd_one = me == 1;
    long *block = shmem_malloc(5 * sizeof(long)), *freed = shmem_malloc(64), *last = shmem_malloc(64);
    shmem_free(freed);
    shmem_team_t world = SHMEM_TEAM_WORLD, twin;
    shmem_team_split_strided(world, 0, 1, npes, NULL, 0, &twin);
    shmem_ctx_t ctx;
    shmem_team_create_ctx(twin, 0, &ctx);

    MISTAKE("call") odd_one ? shmem_long_sum_reduce(world, x, y, 1) : shmem_long_max_reduce(world, x, y, 1);
    MISTAKE("early finalize") if (odd_one) return shmem_finalize(), 0;
    MISTAKE("team") shmem_team_sync(odd_one ? twin : world);
    MISTAKE("active set") shmem_barrier(0, 0, odd_one ? 2 : npes, psync);
    MISTAKE("count") shmem_long_sum_reduce(world, x, y, odd_one ? 3 : 2);
    MISTAKE("root") shmem_long_broadcast(world, x, y, 1, odd_one);
    MISTAKE("address") shmem_long_broadcast(world, block + odd_one, y, 1, 0);
    MISTAKE("allocation") shmem_malloc(odd_one ? 200 : 100);
    MISTAKE("free") shmem_free(odd_one ? last : block);
    MISTAKE("pSync") psync[0] = 77, shmem_barrier(0, 0, npes, psync);
    MISTAKE("late pSync word") psync[SHMEM_SYNC_SIZE - 1] = -1, shmem_barrier(0, 0, npes, psync);
    MISTAKE("lock") if (me == 0) shmem_set_lock(&lock);
    shmem_barrier_all();

    if (odd_one) {
        MISTAKE("overrun") shmem_long_put(block + 2, x, 4, 0);
        MISTAKE("padding") shmem_long_p(block + 5, 1, 0);
        MISTAKE("strided overrun") shmem_long_iget(x, block, 1, 3, 3, 0);
        MISTAKE("freed") shmem_long_g(freed, 0);
        MISTAKE("atomic in freed") shmem_long_atomic_inc(freed, 0);
        MISTAKE("misaligned") shmem_long_atomic_inc((long *)((char *)block + 4), 0);
        MISTAKE("lock") shmem_clear_lock(&lock);
        MISTAKE("relock") shmem_set_lock(&lock), shmem_set_lock(&lock);
        MISTAKE("context") shmem_ctx_destroy(ctx), shmem_ctx_long_p(ctx, x, 1, 0);
    }
    shmem_team_destroy(twin);
    if (odd_one) {
        MISTAKE("destroyed team") shmem_team_sync(twin);
        MISTAKE("context of a destroyed team") shmem_ctx_quiet(ctx);
    }
    shmem_finalize();
    return 0;
}
