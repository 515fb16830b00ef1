/*
 * A histogram whose bins are spread over the PEs. Each sample is one remote atomic increment, and
 * the PE that owns the bin takes no part in it.
 *
 *     cargo xtask run -np 4 examples/histogram.c [SAMPLES_PER_PE]
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BINS_PER_PE = 4096 };

/* Steps a linear congruential generator, and scales its high bits to [0, limit). */
static uint64_t next_sample(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 32) * limit >> 32;
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    long samples = argc > 1 ? atol(argv[1]) : 1000000;

    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();
    uint64_t *bins = shmem_calloc(BINS_PER_PE, sizeof *bins);
    if (!bins) shmem_global_exit(1);

    double start = seconds();
    uint64_t state = me, drawn = 0;
    for (long i = 0; i < samples; i++) {
        uint64_t sample = next_sample(&state, (uint64_t)BINS_PER_PE * npes);
        shmem_atomic_inc(&bins[sample % BINS_PER_PE], sample / BINS_PER_PE);
        drawn += sample;
    }
    shmem_barrier_all();
    double elapsed = seconds() - start;

    /* The sum of the samples, by those who drew them and by those who counted them. */
    static uint64_t sums[2];
    sums[0] = drawn;
    for (uint64_t bin = 0; bin < BINS_PER_PE; bin++) sums[1] += bins[bin] * (me * BINS_PER_PE + bin);
    shmem_sum_reduce(SHMEM_TEAM_WORLD, sums, sums, 2);

    int correct = sums[0] == sums[1];
    if (me == 0)
        printf("histogram: %ld samples, %.1f million a second: %s\n", samples * npes,
               samples * npes / elapsed / 1e6, correct ? "correct" : "WRONG");

    shmem_free(bins);
    shmem_finalize();
    return !correct;
}
