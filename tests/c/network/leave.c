/* PE 1 ends the job while all are busy with each other: by shmem_global_exit(7), or by what the argument says, "exit"
 * or "kill". */
#include "check.h"
#include <signal.h>

enum { LONG = 4 << 20 };
static long counter;

int main(int argc, char **argv) {
    begin(SHMEM_THREAD_SINGLE);
    char *block = shmem_malloc(LONG);
    for (int i = 0; me != 1 || i < 20; i++) {
        shmem_long_atomic_fetch_inc(&counter, 1);
        shmem_quiet();
        shmem_putmem_nbi(block, block, LONG, (me + 1 + i % (npes - 1)) % npes);
    }
    if (argc > 1 && !strcmp(argv[1], "kill")) raise(SIGKILL);
    if (argc > 1) exit(7);
    shmem_global_exit(7);
}
