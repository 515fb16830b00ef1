/* The last PE ends the job with the status in argv[1] and flushes its output, while the others wait or compute. */
#include "check.h"

int main(int argc, char **argv) {
    static int never;
    begin();
    CHECK(argc == 2);
    shmem_barrier_all();
    if (me == npes - 1) {
        printf("buffered, with no newline");
        shmem_global_exit(atoi(argv[1]));
    }
    if (me % 3 == 0) shmem_barrier_all();
    if (me % 3 == 1) shmem_int_wait_until(&never, SHMEM_CMP_NE, 0);
    for (;;) usleep(1000);
}
