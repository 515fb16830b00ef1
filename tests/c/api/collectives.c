/* Every team collective that moves data delivers it, back to back, with the source free again on return. */
#include "check.h"

enum { MOST_PES = 64, N = 3, ROOM = MOST_PES * N * 3 + 1 };

#define typed(NAME, op) TYPED(NAME, op)
#define bytes(NAME, op) shmem_##op##NAME

/* The calls run back to back, and the source changes as soon as each returns. */
#define MOVES(T, NAME, form)                                                                    \
    {                                                                                           \
        static T source[ROOM];                                                                  \
        T(*dest)[ROOM] = (T(*)[ROOM])shmem_calloc(5, sizeof *dest);                             \
        int rank = mirror(me), root = npes / 2, at = 0;                                         \
                                                                                                \
        FOR(i, ROOM) source[i] = VALUE(T, rank, i);                                             \
        CHECK(form(NAME, broadcast)(reversed, dest[0], source, N, root) == 0);                  \
        FOR(i, ROOM) source[i] = VALUE(T, rank + 1, i);                                         \
        CHECK(form(NAME, fcollect)(reversed, dest[1], source, N) == 0);                         \
        FOR(i, ROOM) source[i] = VALUE(T, rank + 2, i);                                         \
        CHECK(form(NAME, collect)(reversed, dest[2], source, (rank + 1) % N) == 0);             \
        FOR(i, ROOM) source[i] = VALUE(T, rank + 3, i);                                         \
        CHECK(form(NAME, alltoall)(reversed, dest[3], source, N) == 0);                         \
        FOR(i, ROOM) source[i] = VALUE(T, rank + 4, i);                                         \
        CHECK(form(NAME, alltoalls)(reversed, dest[4], source, 3, 2, N) == 0);                  \
        memset(source, 0, sizeof source);                                                       \
                                                                                                \
        FOR(from, npes) FOR(i, (from + 1) % N) CHECK(dest[2][at++] == VALUE(T, from + 2, i));   \
        CHECK(dest[2][at] == 0);                                                                \
        FOR(i, ROOM) {                                                                          \
            int in = i < npes * N, k = origin(i, 3, 1, 1, npes * N);                            \
            CHECK(dest[0][i] == VALUE(T, root, i < N ? i : -1));                                \
            CHECK(dest[1][i] == VALUE(T, i / N + 1, in ? i % N : -1));                          \
            CHECK(dest[3][i] == VALUE(T, i / N + 3, in ? rank * N + i % N : -1));               \
            CHECK(dest[4][i] == VALUE(T, k / N + 4, k < 0 ? -1 : 2 * (rank * N + k % N)));      \
        }                                                                                       \
        shmem_free(dest);                                                                       \
    }

static void every_type(void) { STANDARD_TYPES(MOVES, typed) MOVES(uint8_t, mem, bytes) }

static void empty(void) {
    CHECK(shmem_broadcastmem(reversed, NULL, NULL, 0, 0) == 0);
    CHECK(shmem_collectmem(reversed, NULL, NULL, 0) == 0);
    CHECK(shmem_fcollectmem(reversed, NULL, NULL, 0) == 0);
    CHECK(shmem_alltoallmem(reversed, NULL, NULL, 0) == 0);
    CHECK(shmem_alltoallsmem(reversed, NULL, NULL, 1, 1, 0) == 0);
}

/* Sizes that take each algorithm, from every root in turn, with a PE that fills its source late. */
static void large(void) {
    for (int n = 5, root = 0; n < 50000; n *= 9, root = (root + 1) % npes) {
        int *source = (int *)shmem_calloc(n * npes, sizeof(int));
        int *dest = (int *)shmem_calloc(4 * n * npes, sizeof(int)), *rows[4];
        FOR(i, 4) rows[i] = dest + i * n * npes;
        delay(root);
        FOR(i, n * npes) source[i] = i * npes + me;
        shmem_int_broadcast(SHMEM_TEAM_WORLD, rows[0], source, n * npes, root);
        shmem_int_fcollect(SHMEM_TEAM_WORLD, rows[1], source, n);
        shmem_int_collect(SHMEM_TEAM_WORLD, rows[2], source, me % 2 ? 0 : n);
        shmem_int_alltoall(SHMEM_TEAM_WORLD, rows[3], source, n);
        memset(source, 0, n * npes * sizeof(int));
        FOR(i, n * npes) {
            CHECK(rows[0][i] == i * npes + root);
            CHECK(rows[1][i] == i % n * npes + i / n);
            CHECK(rows[2][i] == (i / n * 2 < npes ? i % n * npes + i / n * 2 : 0));
            CHECK(rows[3][i] == (me * n + i % n) * npes + i / n);
        }
        shmem_free(dest);
        shmem_free(source);
    }
}

/* A root that never waits for anyone must not run over the others. */
static void back_to_back(void) {
    enum { ROUNDS = 100 };
    static long source, dest[ROUNDS];
    delay(npes - 1);
    FOR(round, ROUNDS) {
        source = 1000 * me + round;
        shmem_long_broadcast(SHMEM_TEAM_WORLD, &dest[round], &source, 1, round < 70 ? 0 : round % npes);
    }
    FOR(round, ROUNDS) CHECK(dest[round] == 1000 * (round < 70 ? 0 : round % npes) + round);
}

/* A sync publishes plain stores, and a barrier completes puts too. */
static void syncs(void) {
    static int stored[4], put;
    FOR(kind, 4) {
        delay(kind % npes);
        stored[kind] = me + 1;
        if (kind == 0) shmem_sync_all();
        if (kind == 1) CHECK(shmem_team_sync(reversed) == 0);
        if (kind == 2) CHECK(shmem_sync(SHMEM_TEAM_WORLD) == 0);
        if (kind == 3) {
            shmem_int_p(&put, me + 1, right);
            shmem_barrier_all();
            CHECK(put == left + 1);
        }
        FOR(pe, npes) CHECK(shmem_int_g(&stored[kind], pe) == pe + 1);
    }
}

int main(void) {
    begin();
    CHECK(npes <= MOST_PES);
    every_type();
    empty();
    large();
    back_to_back();
    syncs();
    return end();
}
