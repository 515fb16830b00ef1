/* A flag never overtakes the put fenced before it, and a word is never seen half-written. */
#include "check.h"

enum { ROUNDS = 60, MOST = 1 << 18, FLIPS = 20000 };

static uint64_t flag, source[MOST];

static void flags_follow_data(void) {
    static const size_t sizes[] = {1, 500, 3000, 20000, MOST};
    uint64_t *data = shmem_calloc(MOST, sizeof *data);
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        size_t words = sizes[round % 5];
        for (size_t i = 0; i < words; i++) source[i] = round;
        if (round % 4 == 0) {
            shmem_uint64_put_signal_nbi(data, source, words, &flag, 1, SHMEM_SIGNAL_ADD, right);
        } else {
            shmem_uint64_put_nbi(data, source, words, right);
            shmem_fence();
            if (round % 4 == 1) shmem_uint64_atomic_inc(&flag, right);
            if (round % 4 == 2) shmem_uint64_atomic_swap(&flag, round, right);
            if (round % 4 == 3) shmem_uint64_p(&flag, round, right);
        }
        shmem_uint64_wait_until(&flag, SHMEM_CMP_EQ, round);
        for (size_t i = words; i-- > 0;) CHECK(data[i] == round);
        shmem_barrier_all();
    }
    shmem_free(data);
}

static void words_are_whole(void) {
    static uint64_t word;
    if (me == 0) {
        for (int i = 0; i < FLIPS; i++) shmem_uint64_p(&word, i % 2 ? UINT64_MAX : 0, 1);
        shmem_fence();
        shmem_uint64_p(&word, 1, 1);
    } else if (me == 1) {
        for (uint64_t seen; (seen = __atomic_load_n(&word, __ATOMIC_ACQUIRE)) != 1;) CHECK(seen == 0 || seen == UINT64_MAX);
    }
}

int main(void) {
    begin(SHMEM_THREAD_SINGLE);
    flags_follow_data();
    words_are_whole();
    return end();
}
