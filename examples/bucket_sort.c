/*
 * Sorts keys across the PEs. Each PE owns a range of values; the others reserve room in its bucket
 * with a fetch-and-add, put their keys there, and leave it to sort them.
 *
 *     cargo xtask run -np 4 examples/bucket_sort.c [KEYS_PER_PE]
 */
#include <shmem.h>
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

    uint32_t *keys = malloc(count * sizeof *keys);
    size_t *share = calloc(npes, sizeof *share), *offset = calloc(npes, sizeof *offset);
    if (!keys || !share || !offset) shmem_global_exit(1);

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

    /* Reserving first tells every PE how large its bucket must be. */
    static size_t filled, largest;
    for (int pe = 0; pe < npes; pe++) offset[pe] = shmem_atomic_fetch_add(&filled, share[pe], pe);
    shmem_barrier_all();
    shmem_max_reduce(SHMEM_TEAM_WORLD, &largest, &filled, 1);
    uint32_t *bucket = shmem_malloc(largest * sizeof *bucket);
    if (!bucket) shmem_global_exit(1);

    /* Once sorted, the keys for each PE lie together and travel in one put. */
    qsort(keys, count, sizeof *keys, ascending);
    const uint32_t *next = keys;
    for (int pe = 0; pe < npes; next += share[pe++]) shmem_put_nbi(bucket + offset[pe], next, share[pe], pe);
    shmem_barrier_all();
    qsort(bucket, filled, sizeof *bucket, ascending);

    for (size_t i = 0; i < filled; i++) {
        tally[AFTER] += bucket[i];
        tally[MISPLACED] += owner(bucket[i]) != me || (i > 0 && bucket[i - 1] > bucket[i]);
    }
    shmem_sum_reduce(SHMEM_TEAM_WORLD, tally, tally, TALLIES);

    int correct = tally[BEFORE] == tally[AFTER] && tally[MISPLACED] == 0;
    if (me == 0)
        printf("bucket_sort: %zu keys, at most %zu on a PE: %s\n", count * npes, largest,
               correct ? "correct" : "WRONG");

    free(keys);
    free(share);
    free(offset);
    shmem_free(bucket);
    shmem_finalize();
    return !correct;
}
