/* A wait on a word of a long put never returns on half of it, wherever the network cuts the put. */
#include "check.h"

enum { WORDS = 40000, WATCHED = 64, ROUNDS = 150 };

int main(void) {
    begin(SHMEM_THREAD_SINGLE);
    long *words = shmem_calloc(WORDS, sizeof *words), *source = malloc(WORDS * sizeof *words);
    for (long round = 0, old = 0; round < ROUNDS; round++, old = ~old) {
        /* The put ends at a different distance beyond 64 KiB or 190 KiB each time. */
        long count = (round % 2 ? 8150 : 24340) + round;
        for (long i = 0; i < WORDS; i++) source[i] = ~old, words[i] = old;
        shmem_barrier_all();
        if (me == 0) shmem_long_put(words, source, (size_t)count, 1);
        for (long i = count - WATCHED; me == 1 && i < count; i++) {
            shmem_long_wait_until(words + i, SHMEM_CMP_NE, old);
            CHECK(*(volatile long *)(words + i) == ~old);
        }
        shmem_barrier_all();
    }
    return end();
}
