/* Races on three PEs, each with a repaired twin: rules NAME [fixed]. With no name it lists them, each with what its
 * report must say, and a star if it takes `oshcc --races` to find. */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int me, fixed;
static long x, y, flag, flags[3], lock, array[64], sums[3], psync[SHMEM_SYNC_SIZE];
static uint64_t signal_word;
static volatile long sink;
static const long one = 1, ones[64] = {1};

#define FIX(repair) if (fixed) repair
#define CASE(name, report)                                                            \
    static void name(void);                                                           \
    __attribute__((constructor)) static void add_##name(void) { add(#name, report, name); } \
    static void name(void)

static struct {
    const char *name, *report;
    void (*run)(void);
} cases[64];
static int count;

static void add(const char *name, const char *report, void (*run)(void)) {
    cases[count].name = name, cases[count].report = report, cases[count++].run = run;
}

static void read_x_on_1(void) {
    if (me == 1) sink = shmem_long_g(&x, 1);
}

/* Puts and gets */

CASE(two_puts, "no barrier, lock, signal or flag between the two") {
    if (me == 0) shmem_long_p(&x, 1, 1);
    FIX(shmem_barrier_all());
    if (me == 2) shmem_long_p(&x, 2, 1);
}

CASE(put_and_load, "*a load reads it, in put_and_load at rules.c:") {
    if (me == 0) shmem_long_p(&x, 1, 1);
    FIX(shmem_barrier_all());
    if (me == 1) sink = x;
}

CASE(get_and_store, "*race on the variable x on PE 1") {
    if (me == 0) sink = shmem_long_g(&x, 1);
    FIX(shmem_sync_all());
    if (me == 1) x = 1;
}

CASE(neighbouring_bytes, "race on the variable x + 3 bytes on PE 1") {
    if (me == 0) shmem_putmem(&x, ones, 4, 1);
    if (me == 2) shmem_putmem((char *)&x + 3 + fixed, ones, 4, 1);
}

CASE(strides, "shmem_long_iget reads it") {
    if (me == 0) shmem_long_iput(array, ones, 2, 1, 8, 1);
    if (me == 2) shmem_long_iget((long[8]){0}, array + 14 + fixed, 1, 2, 8, 1);
}

CASE(heap_block, "byte 16 of a block of 800 on PE 1, from shmem_malloc in heap_block at rules.c:") {
    long *block = (long *)shmem_malloc(800);
    if (me == 0) shmem_long_put(block, ones, 3 - fixed, 1);
    if (me == 2) shmem_long_put(block + 2, ones, 50, 1);
    shmem_free(block);
}

CASE(copy, "*a memcpy reads it") {
    long local[64];
    if (me == 0) shmem_long_p(array + 40, 1, 1);
    FIX(shmem_barrier_all());
    if (me == 1) memcpy(local, array, sizeof local), sink = local[me];
}

CASE(fill, "*a memset writes it") {
    if (me == 0) sink = shmem_long_g(array + 40, 1);
    FIX(shmem_barrier_all());
    if (me == 1) memset(array, 0, sizeof array);
}

CASE(through_pointers, "*a store writes it") {
    long *block = (long *)shmem_malloc(8);
    if (me == 0) *(long *)shmem_ptr(block, 1) = 1;
    FIX(shmem_sync_all());
    if (me == 1) sink = *block;
}

CASE(through_pointers_to_statics, "*race on the variable x on PE 1") {
    if (me == 0) *(long *)shmem_ptr(&x, 1) = 1;
    FIX(shmem_sync_all());
    if (me == 1) sink = x;
}

/* Local buffers */

CASE(result_read_early, "*no quiet between the shmem_long_get_nbi and the load") {
    long local;
    shmem_long_get_nbi(&local, &x, 1, 1);
    FIX(shmem_quiet());
    sink = local;
    shmem_quiet();
}

CASE(result_sent_early, "shmem_long_put reads it as its local buffer") {
    long local;
    shmem_long_get_nbi(&local, &x, 1, 1);
    FIX(shmem_quiet());
    shmem_long_put(array + me, &local, 1, 1);
    shmem_quiet();
}

CASE(source_reused, "*a fence only orders") {
    long local[4] = {0};
    shmem_long_put_nbi(array + 4 * me, local, 4, 1);
    fixed ? shmem_quiet() : shmem_fence();
    *(volatile long *)local = 1;
    shmem_quiet();
}

CASE(source_freed, "*a free writes it") {
    long *local = (long *)calloc(8, sizeof *local);
    shmem_long_put_nbi(array + 8 * me, local, 8, 1);
    FIX(shmem_quiet());
    free(local);
    shmem_quiet();
}

CASE(fetched_early, "*shmem_long_atomic_fetch_inc_nbi writes it as its local buffer") {
    long local;
    shmem_long_atomic_fetch_inc_nbi(&local, &x, 1);
    FIX(shmem_quiet());
    sink = local;
    shmem_quiet();
}

CASE(other_pe_quieted, "*no quiet between") {
    long local;
    int pe = fixed ? 1 : 2;
    shmem_long_get_nbi(&local, &x, 1, 1);
    shmem_pe_quiet(&pe, 1);
    sink = local;
    shmem_quiet();
}

/* Atomics */

CASE(atomic_and_put, "only one is atomic") {
    if (me == 0) shmem_long_atomic_add(&x, 1, 1);
    if (me == 2) fixed ? shmem_long_atomic_set(&x, 1, 1) : shmem_long_p(&x, 1, 1);
}

CASE(atomic_and_store, "*only one is atomic") {
    if (me == 1) x = 0;
    FIX(shmem_sync_all());
    if (me != 1) shmem_long_atomic_inc(&x, 1);
}

CASE(atomic_sizes, "different sizes or types") {
    if (me == 0) shmem_long_atomic_inc(&x, 1);
    if (me == 2) fixed ? shmem_long_atomic_inc(&x, 1) : shmem_int_atomic_inc((int *)&x, 1);
}

CASE(atomic_types, "different sizes or types") {
    if (me == 0) shmem_long_atomic_set(&x, 1, 1);
    if (me == 2) fixed ? shmem_long_atomic_set(&x, 2, 1) : shmem_double_atomic_set((double *)&x, 2, 1);
}

CASE(atomic_domains, "SHMEM_TEAM_SHARED are not exclusive") {
    shmem_team_t team;
    shmem_ctx_t ctx;
    shmem_team_split_strided(fixed ? SHMEM_TEAM_WORLD : SHMEM_TEAM_SHARED, 0, 1, 3, NULL, 0, &team);
    shmem_team_create_ctx(team, 0, &ctx);
    shmem_ctx_long_atomic_inc(me ? SHMEM_CTX_DEFAULT : ctx, &x, 1);
    shmem_team_destroy(team);
}

/* Fence and quiet, sync and barrier, and contexts */

CASE(puts_in_a_row, "no fence or quiet between the two") {
    for (int i = 0; i < 2 && me == 0; i++) {
        shmem_long_p(&x, i, 1);
        FIX(shmem_fence());
    }
}

CASE(fence_before_get, "a fence only orders") {
    if (me != 0) return;
    shmem_long_p(&x, 1, 1);
    fixed ? shmem_quiet() : shmem_fence();
    sink = shmem_long_g(&x, 1);
}

CASE(fence_to_another_pe, "a fence only orders") {
    if (me == 0) shmem_long_p(&x, 1, 1), fixed ? shmem_quiet() : shmem_fence(), shmem_long_p(&flag, 1, 2);
    if (me == 2) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1), sink = shmem_long_g(&x, 1);
}

CASE(sync_for_barrier, "a barrier has one, but a sync") {
    if (me == 0) shmem_long_p(&x, 1, 1);
    fixed ? shmem_barrier_all() : shmem_sync_all();
    read_x_on_1();
}

CASE(context_not_quieted, "no quiet of its context") {
    shmem_ctx_t ctx;
    shmem_ctx_create(0, &ctx);
    if (me == 0) shmem_ctx_long_p(ctx, &x, 1, 1);
    FIX(shmem_ctx_destroy(ctx));
    shmem_barrier_all();
    read_x_on_1();
}

/* Teams, active sets and collectives */

CASE(wrong_team, "no barrier, lock, signal or flag") {
    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2 - fixed, 2, NULL, 0, &team);
    if (me == 0) shmem_long_p(&x, 1, 1), shmem_quiet();
    if (team != SHMEM_TEAM_INVALID) shmem_team_sync(team);
    read_x_on_1();
}

CASE(wrong_active_set, "no barrier, lock, signal or flag") {
    if (me == 0) shmem_long_p(&x, 1, 1);
    if (me != 1 + fixed) shmem_barrier(0, !fixed, 2, psync);
    read_x_on_1();
}

CASE(source_not_complete, "shmem_long_sum_reduce reads it as its source") {
    if (me == 0) shmem_long_p(&x, 1, 1);
    FIX(shmem_barrier_all());
    shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &y, &x, 1);
}

CASE(dest_read_from_afar, "shmem_long_fcollect writes it as its dest") {
    shmem_long_fcollect(SHMEM_TEAM_WORLD, sums, &x, 1);
    FIX(shmem_sync_all());
    if (me == 0) sink = shmem_long_g(sums + 2, 1);
}

CASE(dest_not_ready, "*a dest must be ready on every PE") {
    sums[1] = -1;
    FIX(shmem_sync_all());
    shmem_long_alltoall(SHMEM_TEAM_WORLD, sums, flags, 1);
}

CASE(broadcast_for_sync, "no barrier, lock, signal or flag") {
    if (me == 0) shmem_long_p(&x, 1, 1), shmem_quiet();
    shmem_long_broadcast(SHMEM_TEAM_WORLD, &y, &flag, 1, fixed ? 0 : 2);
    read_x_on_1();
}

/* Locks, signals and flags */

CASE(outside_the_lock, "shmem_long_p writes it") {
    shmem_set_lock(&lock);
    long value = shmem_long_g(&x, 1);
    if (!fixed) shmem_clear_lock(&lock);
    shmem_long_p(&x, value + 1, 1);
    FIX(shmem_clear_lock(&lock));
}

CASE(put_before_signal, "no fence or quiet between the shmem_long_p and the flag") {
    if (me == 0) {
        shmem_long_p(&x, 1, 1);
        FIX(shmem_fence());
        shmem_long_put_signal(&y, &one, 1, &signal_word, 1, SHMEM_SIGNAL_SET, 1);
    }
    if (me == 1) shmem_signal_wait_until(&signal_word, SHMEM_CMP_EQ, 1), sink = shmem_long_g(&y, 1);
    read_x_on_1();
}

CASE(signal_not_awaited, "shmem_long_put_signal_nbi writes it") {
    if (me == 0) shmem_long_put_signal_nbi(&x, &one, 1, &signal_word, 1, SHMEM_SIGNAL_ADD, 1);
    while (me == 1 && fixed && !shmem_signal_fetch(&signal_word)) continue;
    read_x_on_1();
}

CASE(flag_by_put, "no fence or quiet between the shmem_long_p and the flag") {
    if (me == 0) {
        shmem_long_p(&x, 1, 1);
        FIX(shmem_fence());
        shmem_long_put_nbi(&flag, &one, 1, 1);
    }
    if (me == 1) shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1), flag = 0;
    read_x_on_1();
}

CASE(flag_by_atomics, "no fence or quiet between the shmem_long_p and the flag") {
    shmem_long_p(array + me, 1, 1);
    FIX(shmem_fence());
    if (shmem_long_atomic_fetch_inc(&flag, 1) == 2) shmem_long_get(sums, array, 3, 1);
}

CASE(wrong_flag_tested, "no barrier, lock, signal or flag") {
    int skipped[3] = {!fixed, 1, fixed};
    if (me == 0) shmem_long_p(&x, 1, 1), shmem_fence();
    if (me != 1) shmem_long_atomic_set(flags + me, 1, 1);
    while (me == 1 && shmem_long_test_any(flags, 3, skipped, SHMEM_CMP_EQ, 1) == SIZE_MAX) continue;
    read_x_on_1();
}

CASE(global_exit, "found 1 race") {
    two_puts();
    shmem_barrier_all();
    if (me == 1) shmem_global_exit(0);
}

int main(int argc, char **argv) {
    for (int i = 0; argc == 1 && i < count; i++) printf("%s %s\n", cases[i].name, cases[i].report);
    if (argc == 1) return 0;
    shmem_init();
    me = shmem_my_pe(), fixed = argc > 2;
    for (int i = 0; i < count; i++)
        if (!strcmp(cases[i].name, argv[1])) cases[i].run();
    shmem_barrier_all();
    if (me == 0) puts("ran on");
    shmem_finalize();
    return 0;
}
