/*
 * Sorts keys across the PEs. Each PE owns a range of values, gets all the keys in it, and sorts them.
 *
 *     cargo xtask run -np 4 examples/bucket_sort.c [KEYS_PER_PE]
 */
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static int owner(uint32_t key) { return (uint64_t)key * shmem_n_pes() >> 32; }

int main(int argc, char **argv) {
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 100000;

    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();

    uint32_t *keys = shmem_malloc(count * sizeof *keys);
    size_t *share = calloc(npes, sizeof *share), *received = calloc(npes, sizeof *received);
    if (!keys || !share || !received) shmem_global_exit(1);

    /* What the keys add up to before the sort and after it, and how many end up out of order. */
    enum { BEFORE, AFTER, MISPLACED, TALLIES };
    static uint64_t tally[TALLIES];

    uint64_t state = me;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        keys[i] = state >> 32;
        tally[BEFORE] += keys[i];
        share[owner(keys[i])]++;
    }

    /* Once sorted, the keys for each PE lie together. A try with no room says how much is needed. */
    qsort(keys, count, sizeof *keys, ascending);
    shmemx_alltoallv(SHMEM_TEAM_WORLD, (uint32_t *)NULL, 0, received, keys, share);
    size_t filled = 0;
    for (int pe = 0; pe < npes; pe++) filled += received[pe];
    uint32_t *bucket = malloc((filled + 1) * sizeof *bucket);
    if (!bucket || shmemx_alltoallv(SHMEM_TEAM_WORLD, bucket, filled, received, keys, share)) shmem_global_exit(1);
    qsort(bucket, filled, sizeof *bucket, ascending);

    for (size_t i = 0; i < filled; i++) {
        tally[AFTER] += bucket[i];
        tally[MISPLACED] += owner(bucket[i]) != me || (i > 0 && bucket[i - 1] > bucket[i]);
    }
    shmem_sum_reduce(SHMEM_TEAM_WORLD, tally, tally, TALLIES);

    int correct = tally[BEFORE] == tally[AFTER] && tally[MISPLACED] == 0;
    if (me == 0) printf("bucket_sort: %zu keys: %s\n", count * npes, correct ? "correct" : "WRONG");

    free(bucket);
    free(share);
    free(received);
    shmem_free(keys);
    shmem_finalize();
    return !correct;
}
