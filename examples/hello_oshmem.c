/*
 * Every PE says hello, once it has heard from its neighbour.
 *
 *     cargo xtask run -np 4 examples/hello_oshmem.c
 */
#include <shmem.h>
#include <stdio.h>

/* Globals and statics are symmetric: each PE has a copy, and any PE can reach all of them. */
static int greeted_by = -1;

int main(void) {
    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();

    shmem_int_p(&greeted_by, me, (me + 1) % npes);
    shmem_barrier_all();

    int correct = greeted_by == (me + npes - 1) % npes;
    if (correct) printf("Hello from PE %d of %d\n", me, npes);
    else fprintf(stderr, "PE %d was greeted by PE %d\n", me, greeted_by);

    shmem_finalize();
    return !correct;
}
