/* One call of each kind that shmem.h inlines, with its result checked. */
#include "../api/check.h"

/* Compilers need not inline into code that they think is seldom run. */
#define HOT static __attribute__((hot, noinline))

struct words {
    long word, block[8];
    int narrow;
    double real;
    long double wide;
};

static struct words in_statics;

HOT void calls(struct words *at) {
    long block[8] = {1, 2, 3, 4, 5, 6, 7, 8}, got[8], fetched;
    int narrow = 7, theirs = mirror(right);
    CHECK(shmem_my_pe() == me && shmem_n_pes() == npes);

    shmem_long_p(&at->word, me, right);
    shmem_ctx_longdouble_p(reversed_ctx, &at->wide, 0.1L, theirs);
    shmem_fence();
    shmem_long_put(at->block, block, 8, right);
    shmem_ctx_put32_nbi(reversed_ctx, &at->narrow, &narrow, 1, theirs);
    shmem_ctx_quiet(reversed_ctx);
    shmem_quiet();
    CHECK(shmem_ctx_long_g(reversed_ctx, &at->word, theirs) == me && shmem_longdouble_g(&at->wide, right) == 0.1L);
    shmem_getmem(got, at->block, sizeof got, right);
    shmem_getmem(got, at->block + 1, 24, right);
    CHECK(got[0] == 2 && got[2] == 4 && got[3] == 4 && got[7] == 8);

    CHECK(shmem_ctx_int_atomic_fetch_add(reversed_ctx, &at->narrow, 2, theirs) == 7);
    CHECK(shmem_int_atomic_compare_swap(&at->narrow, 8, 1, right) == 9);
    CHECK(shmem_int_atomic_compare_swap(&at->narrow, 9, 12, right) == 9);
    CHECK(shmem_int_atomic_fetch_xor(&at->narrow, 5, right) == 12 && shmem_int_finc(&at->narrow, right) == 9);
    shmem_double_atomic_set(&at->real, 1.5, right);
    shmem_long_atomic_fetch_inc_nbi(&fetched, &at->word, right);
    shmem_long_get_nbi(got, at->block + 4, 1, right);
    shmem_quiet();
    CHECK(fetched == me && got[0] == 5 && shmem_double_atomic_swap(&at->real, 2.5, right) == 1.5);
    CHECK(shmem_double_atomic_fetch(&at->real, right) == 2.5);
    long *word = (long *)shmem_ptr(&at->word, right);
    CHECK(word ? *word == me + 1 : shmem_team_n_pes(SHMEM_TEAM_SHARED) < npes);
}
