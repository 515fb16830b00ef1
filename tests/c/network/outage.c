/* The PEs update each other until the file that the second argument names exists, and check that each update was applied
 * once. The first argument says what they do until then: keep "busy", stay "idle", or wait a while to make "first" contact.
 * With "get", "fetch" or "put", PE 0 does only that, for ever. */
#include "check.h"

enum { WORDS = 40000 };
static long adds, tickets, stop, any_stop, block[WORDS], mine[WORDS], theirs[WORDS];
static uint64_t arrived;

static void say(const char *news) {
    if (me == 0) puts(news), fflush(stdout);
}

static void one_round(long round) {
    for (int i = 0; i < 100; i++) shmem_long_atomic_add(&adds, 1, right);
    CHECK(shmem_long_atomic_fetch_inc(&tickets, right) == round - 1);
    for (long i = 0; i < WORDS; i++) mine[i] = round * i + me;
    shmem_long_put_signal_nbi(block, mine, WORDS, &arrived, 1, SHMEM_SIGNAL_ADD, right);
    CHECK(shmem_signal_wait_until(&arrived, SHMEM_CMP_GE, (uint64_t)round) == (uint64_t)round);
    shmem_long_get(theirs, mine, WORDS, left);
    for (long i = 0; i < WORDS; i++) CHECK(block[i] == round * i + left && theirs[i] == block[i]);
    shmem_barrier_all();
    CHECK(adds == 100 * round);
}

int main(int argc, char **argv) {
    begin(SHMEM_THREAD_SINGLE);
    CHECK(argc > 2);
    int is_first = !strcmp(argv[1], "first"), is_idle = !strcmp(argv[1], "idle");
    if (is_first) usleep(500000), say("ready"), sleep(2);
    for (long round = 1; round <= 2 || !any_stop; round++) {
        one_round(round);
        stop = access(argv[2], F_OK) == 0;
        shmem_long_max_reduce(SHMEM_TEAM_WORLD, &any_stop, &stop, 1);
        if (round == 1 && !is_first) say("ready");
        while (me == 0 && !strcmp(argv[1], "get")) shmem_long_g(&adds, right);
        while (me == 0 && !strcmp(argv[1], "fetch")) shmem_long_atomic_fetch_inc(&adds, right);
        while (me == 0 && !strcmp(argv[1], "put")) shmem_long_p(&adds, 1, right);
        do usleep(1000);
        while (is_idle && access(argv[2], F_OK) != 0);
    }
    return end();
}
