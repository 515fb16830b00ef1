/* A token goes round the PEs with no quiet. Each way of waiting for it must get it there, and its sender's batch out. */
#include "check.h"

enum { BY_WAIT, BY_TEST, BY_FETCH, BY_GET, BY_LOAD, WAYS, LAPS = 20 };
static long token;

static int has_come(int way, long lap) {
    switch (way) {
    case BY_WAIT: return shmem_long_wait_until(&token, SHMEM_CMP_EQ, lap), 1;
    case BY_TEST: return shmem_long_test(&token, SHMEM_CMP_EQ, lap);
    case BY_FETCH: return shmem_long_atomic_fetch(&token, me) == lap;
    case BY_GET: return shmem_long_g(&token, me) == lap;
    default: return *(volatile long *)&token == lap;
    }
}

int main(void) {
    begin(SHMEM_THREAD_SINGLE);
    for (long lap = 1; lap <= WAYS * LAPS; lap++) {
        if (me == 0) shmem_long_p(&token, lap, right);
        while (!has_come((int)(lap - 1) / LAPS, lap)) {}
        if (me != 0) shmem_long_p(&token, lap, right);
    }
    return end();
}
