/* Put latency and bandwidth by message size, from PE 0 to PE 1.
 * Prints "latency BYTES<TAB>ns" (half a round trip in which the receiver reads the data) and
 * "stream BYTES<TAB>ns" (one of 64 non-blocking puts before a quiet). */
#include "timing.h"
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 4 << 20, WINDOW = 64 };

int main(void) {
    shmem_init();
    int me = shmem_my_pe();
    char *dest = shmem_calloc(LARGEST, 1), *source = malloc(LARGEST);
    long *flag = shmem_calloc(1, sizeof *flag), sent = 0;
    if (shmem_n_pes() != 2 || !dest || !source || !flag) shmem_global_exit(1);
    memset(dest, 0, LARGEST), memset(source, 1, LARGEST);

    for (size_t size = 8; size <= LARGEST; size *= 2) {
        long trips = size <= 16384 ? 4000 : 64L * 1024 * 1024 / size, windows = trips / 16;
        shmem_barrier_all();
        double start = now_ns();
        for (long trip = 0; trip < trips; trip++) {
            source[size - 1] = (char)++sent;
            for (int sender = 0; sender < 2; sender++) {
                if (me == sender) {
                    shmem_putmem(dest, source, size, !me);
                    shmem_fence();
                    shmem_long_p(flag, sent, !me);
                } else {
                    shmem_long_wait_until(flag, SHMEM_CMP_EQ, sent);
                    if (dest[size - 1] != (char)sent) shmem_global_exit(1);
                }
            }
        }
        double middle = now_ns();
        for (long window = 0; me == 0 && window < windows; window++) {
            for (int i = 0; i < WINDOW; i++) shmem_putmem_nbi(dest, source, size, 1);
            shmem_quiet();
        }
        double latency = (middle - start) / trips / 2, stream = (now_ns() - middle) / windows / WINDOW;
        if (me == 0) printf("latency %zu\t%.2f\nstream %zu\t%.2f\n", size, latency, size, stream), fflush(stdout);
    }
    shmem_finalize();
    return 0;
}
