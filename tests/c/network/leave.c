/* PE 1 ends the job while the others are busy with it: by shmem_global_exit(7), or with an argument, SIGKILL. */
#include "check.h"
#include <signal.h>

static long counter;

int main(int argc, char **argv) {
    (void)argv;
    begin(SHMEM_THREAD_SINGLE);
    while (me != 1) shmem_long_atomic_fetch_inc(&counter, 1);
    shmem_long_wait_until(&counter, SHMEM_CMP_GT, 100);
    if (argc > 1) raise(SIGKILL);
    shmem_global_exit(7);
}
