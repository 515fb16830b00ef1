/* PE 1 keeps the others waiting: at a flag, then at each of COUNT barriers. */
#include <shmem.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static long flag;
    shmem_init();
    if (shmem_my_pe() == 0 && shmem_n_pes() > 1) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    if (shmem_my_pe() == 1) usleep(300000), shmem_long_p(&flag, 1, 0);
    for (int left = atoi(argv[argc - 1]); left > 0; left--) shmem_barrier_all();
    shmem_finalize();
    return 0;
}
