/* RMA, atomics, signals, locks and collectives between every pair of PEs, wherever they are placed.
 * Each PE checks its results, then prints its number, its host and the first PE that it shares memory with. */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "PE %d, line %d: %s is false\n", me, __LINE__, #condition); \
            shmem_global_exit(1); \
        } \
    } while (0)

enum { MAX_PES = 64, LARGE = 40000 };
static int me, npes;

static long value(int pe, long index) { return pe * 1000003L + index; }

static void rma(long *heap, long *local) {
    static long statics[MAX_PES], strided[3 * MAX_PES];
    for (int pe = 0; pe < npes; pe++) shmem_long_p(&statics[me], value(me, pe), pe);
    shmem_barrier_all();
    for (int pe = 0; pe < npes; pe++) {
        CHECK(statics[pe] == value(pe, me));
        CHECK(shmem_long_g(&statics[me], pe) == value(me, pe));
        shmem_long_iput(&strided[me], (long[]){me, -1, me + 1, -1, me + 2}, MAX_PES, 2, 3, pe);
    }
    shmem_barrier_all();
    for (int pe = 0; pe < npes; pe++) CHECK(strided[pe] == pe && strided[2 * MAX_PES + pe] == pe + 2);

    for (int step = 0; step < npes; step++) {
        int to = (me + step) % npes, from = (me + npes - step) % npes;
        for (long i = 0; i < LARGE; i++) local[i] = value(me, i + step);
        shmem_long_put_nbi(heap, local, LARGE, to);
        shmem_barrier_all();
        for (long i = 0; i < LARGE; i++) CHECK(heap[i] == value(from, i + step));
        shmem_long_get(local, heap, LARGE, from);
        for (long i = 0; i < LARGE; i++) CHECK(local[i] == value((from + npes - step) % npes, i + step));
        shmem_barrier_all();
    }
}

/* Neighbours and remote PEs update the same words at once. */
static void atomics(void) {
    static long sum, tickets, ticket_total, winner = -1, winners, lock, guarded;
    static unsigned int bits;
    enum { ROUNDS = 20 };
    long drawn = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int pe = 0; pe < npes; pe++) shmem_long_atomic_add(&sum, me + 1, pe);
        drawn += shmem_long_atomic_fetch_inc(&tickets, npes - 1);
    }
    shmem_long_atomic_add(&ticket_total, drawn, 0);
    shmem_uint_atomic_or(&bits, 1u << me % 32, 0);
    if (shmem_long_atomic_compare_swap(&winner, -1, me, npes / 2) == -1) shmem_long_atomic_inc(&winners, 0);
    shmem_set_lock(&lock);
    shmem_long_p(&guarded, shmem_long_g(&guarded, 0) + 1, 0);
    shmem_clear_lock(&lock);
    shmem_barrier_all();

    long all = (long)ROUNDS * npes;
    CHECK(sum == all * (npes + 1) / 2);
    if (me == 0) {
        CHECK(ticket_total == all * (all - 1) / 2 && winners == 1 && guarded == npes);
        CHECK(bits == (npes < 32 ? (1u << npes) - 1 : ~0u));
    }
}

/* A flag must never overtake the large put before it. */
static void signals(long *heap, long *local) {
    static uint64_t signal;
    int right = (me + 1) % npes, left = (me + npes - 1) % npes;
    for (uint64_t round = 1; round <= 4; round++) {
        for (long i = 0; i < LARGE; i++) local[i] = value(me, i * round);
        if (round % 2) {
            shmem_long_put_signal(heap, local, LARGE, &signal, 1, SHMEM_SIGNAL_ADD, right);
        } else {
            shmem_long_put(heap, local, LARGE, right);
            shmem_fence();
            shmem_signal_set(&signal, round, right);
        }
        CHECK(shmem_signal_wait_until(&signal, SHMEM_CMP_GE, round) == round);
        for (long i = LARGE - 1; i >= 0; i--) CHECK(heap[i] == value(left, i * round));
        shmem_barrier_all();
    }
}

/* Every collective, with at most `count` elements a PE. Only the team's members call it. */
static void collectives(shmem_team_t team, long *dest, long *source, long count) {
    int rank = shmem_team_my_pe(team), size = shmem_team_n_pes(team);
    long each = count / size + 1, ranks = (long)size * (size - 1) / 2;
    for (long i = 0; i < count + size; i++) source[i] = value(rank, i);
#define STEP(call) CHECK(shmem_team_sync(team) == 0 && (call) == 0)

    for (int root = 0; root < size; root += size / 3 + 1) {
        STEP(shmem_long_broadcast(team, dest, source, count, root));
        for (long i = 0; i < count; i++) CHECK(dest[i] == value(root, i));
    }
    STEP(shmem_long_sum_reduce(team, dest, source, count));
    for (long i = 0; i < count; i++) CHECK(dest[i] == value(ranks, i * size));
    STEP(shmem_long_sum_inscan(team, dest, source, count));
    for (long i = 0; i < count; i++) CHECK(dest[i] == value(rank * (rank + 1) / 2, i * (rank + 1)));
    STEP(shmem_long_sum_exscan(team, dest, source, count));
    for (long i = 0; i < count; i++) CHECK(dest[i] == value(rank * (rank - 1) / 2, i * rank));
    STEP(shmem_long_fcollect(team, dest, source, each));
    for (long i = 0; i < each * size; i++) CHECK(dest[i] == value(i / each, i % each));
    STEP(shmem_long_alltoall(team, dest, source, each));
    for (long i = 0; i < each * size; i++) CHECK(dest[i] == value(i / each, rank * each + i % each));
    STEP(shmem_long_collect(team, dest, source, rank % 3 * each / 2));
    for (long pe = 0, at = 0; pe < size; pe++)
        for (long i = 0; i < pe % 3 * each / 2; i++) CHECK(dest[at++] == value(pe, i));
    STEP(shmem_long_max_reduce(team, source, source, count));
    for (long i = 0; i < count; i++) CHECK(source[i] == value(size - 1, i));
    CHECK(shmem_team_sync(team) == 0);
}

static void teams(long *dest, long *source) {
    shmem_team_t teams[7] = {SHMEM_TEAM_WORLD, SHMEM_TEAM_SHARED};
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, -1, npes, NULL, 0, &teams[2]) == 0);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (npes + 1) / 2, NULL, 0, &teams[3]) == 0);
    CHECK(shmem_team_split_strided(teams[2], 0, 1, (2 * npes + 2) / 3, NULL, 0, &teams[4]) == 0);
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 3, NULL, 0, &teams[5], NULL, 0, &teams[6]) == 0);
    for (int t = 0; t < 7; t++) {
        if (teams[t] != SHMEM_TEAM_INVALID) {
            collectives(teams[t], dest, source, 3);
            collectives(teams[t], dest, source, LARGE);
            if (t > 1) shmem_team_destroy(teams[t]);
        }
        shmem_barrier_all();
    }
}

int main(void) {
    shmem_init();
    me = shmem_my_pe();
    npes = shmem_n_pes();
    CHECK(npes <= MAX_PES);
    size_t bytes = (LARGE + MAX_PES) * sizeof(long);
    long *dest = shmem_malloc(bytes), *source = shmem_malloc(bytes), *local = malloc(bytes);
    CHECK(dest && source && local);

    rma(dest, local);
    atomics();
    signals(dest, local);
    teams(dest, source);

    int first = me;
    for (int pe = npes - 1; pe >= 0; pe--) {
        int shared = shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
        CHECK(shared == (shmem_ptr(dest, pe) != NULL));
        if (shared) first = pe;
    }
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    printf("%d %s %d\n", me, host, first);

    free(local);
    shmem_free(source);
    shmem_free(dest);
    shmem_finalize();
    return 0;
}
