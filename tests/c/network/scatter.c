/* Every PE adds to every other, gets a word from each, and takes part in small all-to-alls. */
#include "check.h"

enum { ROUNDS = 200, MOST_PES = 64 };
static long counter, number, got[MOST_PES], out[MOST_PES], in[2][MOST_PES];

int main(void) {
    begin(SHMEM_THREAD_SINGLE);
    CHECK(npes <= MOST_PES);
    number = me;
    shmem_barrier_all();
    for (int i = 0; i < ROUNDS * npes; i++) {
        shmem_long_atomic_inc(&counter, i % npes);
        shmem_long_get_nbi(&got[i % npes], &number, 1, i % npes);
    }
    shmem_barrier_all();
    CHECK(counter == (long)ROUNDS * npes);
    for (int round = 0; round < 20; round++) {
        for (int pe = 0; pe < npes; pe++) out[pe] = 100 * round + me;
        shmem_long_alltoall(SHMEM_TEAM_WORLD, in[round % 2], out, 1);
        for (int pe = 0; pe < npes; pe++) CHECK(got[pe] == pe && in[round % 2][pe] == 100 * round + pe);
    }
    return end();
}
