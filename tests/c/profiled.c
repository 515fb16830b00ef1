/* Known traffic: each PE puts to the next and gets from PE 0, and the last PE keeps the others waiting. */
#include <shmem.h>
#include <unistd.h>

int main(void) {
    static char source[1000];
    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();
    shmem_free(shmem_malloc(1 << 20));
    long *block = shmem_malloc(sizeof source);
    for (int i = 0; i < 10; i++) shmem_putmem(block, source, sizeof source, (me + 1) % npes);
    shmem_long_g(block, 0);
    if (me == npes - 1) usleep(300000);
    shmem_barrier_all();
    shmem_finalize();
    return 0;
}
