/* Uses each kind of macro and inline function of the headers, and gives no cause for any warning itself. */
#include <pshmem.h>
#include <shmemx.h>

static long box[2];
static double real;
static uint64_t arrived;

#ifdef __cplusplus
constexpr shmem_ctx_t no_context = SHMEM_CTX_INVALID;
#else
static const shmem_ctx_t no_context = SHMEM_CTX_INVALID;
#endif

int main(void) {
    shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
    shmem_team_t team = SHMEM_TEAM_INVALID;
    long got[2] = {_SHMEM_SYNC_VALUE, 0};
    int me;
    shmem_init();
    me = shmem_my_pe();
    shmem_p(box, 1L, me);
    shmem_ctx_long_p(ctx, box + 1, shmem_long_g(box, me), me);
    shmem_atomic_add(ctx, box, shmem_atomic_compare_swap(box + 1, 1L, 2L, me), me);
    shmem_double_atomic_set(&real, shmem_double_atomic_swap(&real, 1.0, me), me);
    shmem_quiet();
    shmem_get(got, box, 2, me);
    shmem_put_signal(box, got, 2, &arrived, 1, SHMEM_SIGNAL_SET, me);
    shmem_wait_until(&arrived, SHMEM_CMP_EQ, 1);
    shmem_sync(SHMEM_TEAM_WORLD);
    if (ctx == no_context || team == SHMEMX_TEAM_NODE || shmem_atomic_fetch(box, me) + got[1] != 4) return 1;
    shmem_finalize();
    return 0;
}
