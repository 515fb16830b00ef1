/* Once every PE is in touch with the others, the last one ends as the arguments say, and the rest wait for it:
 * "global_exit STATUS", "exit STATUS", or "never". With "late", all end well, finalizing in an exit handler. */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static int released;
    int late = argc == 2 && strcmp(argv[1], "late") == 0;
    if (late) atexit(shmem_finalize);
    shmem_init();
    shmem_barrier_all();
    if (late) return 0;
    if (shmem_my_pe() == shmem_n_pes() - 1) {
        printf("all started\n");
        if (argc == 3 && strcmp(argv[1], "global_exit") == 0) shmem_global_exit(atoi(argv[2]));
        if (argc == 3 && strcmp(argv[1], "exit") == 0) exit(atoi(argv[2]));
        fflush(stdout);
    }
    shmem_int_wait_until(&released, SHMEM_CMP_NE, 0);
    return 99;
}
