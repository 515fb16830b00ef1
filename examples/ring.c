/*
 * A token goes round a ring of PEs, and each adds one to it: a put, and a wait for a put.
 *
 *     cargo xtask run -np 4 examples/ring.c [LAPS]
 */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

static long token;

int main(int argc, char **argv) {
    long laps = argc > 1 ? atol(argv[1]) : 100;

    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();

    /* PE 0's token starts as 0, so it sends first. No barrier is needed: only one token exists. */
    for (long lap = 0; lap < laps; lap++) {
        shmem_long_wait_until(&token, SHMEM_CMP_EQ, lap * npes + me);
        shmem_long_p(&token, token + 1, (me + 1) % npes);
    }
    shmem_barrier_all();

    int correct = me != 0 || token == laps * npes;
    if (me == 0) printf("ring: %ld hops in %ld laps: %s\n", token, laps, correct ? "correct" : "WRONG");

    shmem_finalize();
    return !correct;
}
