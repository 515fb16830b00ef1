/* The headers are silent in every dialect, and leave the program its own names. */
#ifdef __cplusplus
extern "C" {
#endif
#include <mpp/shmem.h>
#ifdef __cplusplus
}
#endif
#include <mpp/pshmem.h>
#include <mpp/shmemx.h>
#include <pshmem.h>
#include <shmem.h>
#include <shmemx.h>

#define shmem_int64_p shmem_long_p
#define size 1
#define uint 2
#define put 3
#define I 4

#if SHMEM_MAJOR_VERSION != 1 || SHMEM_MINOR_VERSION != 6
#error "the version is wrong, or of no use to the preprocessor"
#endif
#if SHMEM_THREAD_SINGLE >= SHMEM_THREAD_FUNNELED || SHMEM_THREAD_FUNNELED >= SHMEM_THREAD_SERIALIZED || \
    SHMEM_THREAD_SERIALIZED >= SHMEM_THREAD_MULTIPLE
#error "the thread levels do not ascend"
#endif

static shmem_team_t team = SHMEM_TEAM_WORLD;
static shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
static long x, psync[SHMEM_BARRIER_SYNC_SIZE];

/* Needs no return, if the header says that shmem_global_exit does not. */
static int fail(void) { shmem_global_exit(1); }

int main(void) {
    shmem_init();
    shmem_int64_p(&x, 1, 0);
    shmem_sync(0, 0, 1, psync);
    shmem_wait_until(&x, SHMEM_CMP_EQ, 1);
#if defined(__cplusplus) || __STDC_VERSION__ >= 201112L
    const long *constant = &x;
    shmem_p(ctx, &x, shmem_g(constant, 0) + 1, 0);
    shmem_sync(team);
#else
    shmem_ctx_long_p(ctx, &x, 2, 0);
    shmem_team_sync(team);
#endif
#ifdef __cplusplus
    static std::complex<double> z(1, 2), sum, product, work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    shmem_sum_reduce(team, &sum, &z, 1);
    shmem_complexd_prod_to_all(&product, &z, 1, 0, 0, 1, work, psync);
    static volatile long flag = 3, lock;
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 3);
    shmem_wait_until(&flag, SHMEM_CMP_EQ, 3);
    shmem_set_lock(&lock);
    shmem_clear_lock(&lock);
    if (shmem_test_any(&flag, 1, NULL, SHMEM_CMP_EQ, 3) != 0) return fail();
    auto test_all = shmem_long_test_all;
    if (!test_all(NULL, 0, NULL, SHMEM_CMP_EQ, 0)) return fail();
    if (sum != z || product != z) return fail();
#endif
    if (x != 2 || shmem_team_n_pes(SHMEMX_TEAM_NODE) != 1) return fail();
#if HAVE_SHMEMX_WTIME
    double began = shmemx_wtime();
    while (shmemx_wtime() < began + 0.001) shmem_quiet();
#endif
    shmem_finalize();
    return 0;
}
