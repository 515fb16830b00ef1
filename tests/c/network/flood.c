/* Sends as many small operations as its argument says, with no quiet, in bounded memory. */
#include "check.h"
#include <sys/resource.h>

enum { SLOTS = 1024 };

static long slots[SLOTS], constant = 7, counter;

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void flood(long count) {
    static long got[SLOTS];
    for (long i = 0; i < count; i++) {
        shmem_long_p(&slots[i % SLOTS], me, right);
        shmem_long_atomic_inc(&counter, right);
        shmem_long_get_nbi(&got[i % SLOTS], &constant, 1, right);
    }
    shmem_barrier_all();
    for (int i = 0; i < SLOTS; i++) CHECK(slots[i] == left && got[i] == constant);
}

int main(int argc, char **argv) {
    long count = argc > 1 ? atol(argv[1]) : SLOTS;
    begin(SHMEM_THREAD_SINGLE);
    flood(count);
    CHECK(counter == count);
    CHECK(peak_kib() < 48 << 10);
    return end();
}
