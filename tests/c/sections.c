/* Built once for each NUMBER, as programs that differ. The heap is symmetric between them, and statics are not. */
#include <shmem.h>
#include <stdio.h>

long numbers[4096 * (NUMBER / 2) + 1] = {NUMBER};

int main(int argc, char **argv) {
    (void)argv;
    shmem_init();
    int me = shmem_my_pe(), next = (me + 1) % shmem_n_pes();
    long *heap = shmem_calloc(3, sizeof *heap);
    shmem_long_p(&heap[0], NUMBER, next);
    shmem_long_atomic_add(&heap[1], NUMBER, 0);
    shmem_barrier_all();
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &heap[2], &heap[0], 1);
    if (heap[2] != shmem_long_g(&heap[1], 0)) return 1;
    if (argc > 1 && me == 0) shmem_long_p(numbers, 0, next);
    shmem_barrier_all();
    printf("%d is %ld after %ld\n", me, shmem_long_g(numbers, me), heap[0]);
    shmem_finalize();
    return 0;
}
