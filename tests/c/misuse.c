/* Makes the mistake named in argv[1], on every PE at once. */
#include "api/check.h"
#include <locale.h>
#include <shmemx.h>

#define MISTAKE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
    static long x, psync[SHMEM_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    static long double wide;
    static uint64_t signal;
    long on_stack = 0;
    CHECK(argc == 2);

    MISTAKE("put before init") shmem_long_p(&x, 1, 0);
    MISTAKE("malloc before init") shmem_malloc(8);
    MISTAKE("barrier before init") shmem_barrier_all();
    begin();
    char *block = shmem_malloc(64);

    MISTAKE("PE too large") shmem_long_p(&x, 1, npes);
    MISTAKE("PE negative") shmem_long_atomic_fetch_add(&x, 1, -1);
    MISTAKE("PE of a long double") shmem_longdouble_g(&wide, npes);
    MISTAKE("PE on a context") shmem_ctx_long_get(reversed_ctx, &on_stack, &x, 1, npes);
    MISTAKE("put to the stack") shmem_long_put(&on_stack, &x, 1, right);
    MISTAKE("get from null") shmem_long_g(NULL, right);
    MISTAKE("atomic on malloc") shmem_long_atomic_inc(malloc(8), right);
    MISTAKE("signal on the stack") shmem_long_put_signal(&x, &x, 1, (uint64_t *)&on_stack, 1, SHMEM_SIGNAL_SET, right);
    MISTAKE("reduce on the stack") shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &on_stack, &x, 1);
    MISTAKE("lock on the stack") shmem_set_lock(&on_stack);
    MISTAKE("variable of a library") shmem_getmem(&on_stack, localeconv(), 1, right);
    char *below = block - (8 << 20);
    CHECK(!shmem_addr_accessible(below, right));
    CHECK(!shmem_ptr(below, me));
    MISTAKE("put below the heap") shmem_long_p((long *)below, 1, right);
    MISTAKE("get below the heap") shmem_getmem(&on_stack, below, 1, right);
    MISTAKE("atomic below the heap") shmem_long_atomic_inc((long *)below, right);
    static long *const constant = &x;
    MISTAKE("put to a constant") shmem_putmem((void *)&constant, &x, 1, right);
    MISTAKE("wait below the heap") shmem_long_test((long *)below, SHMEM_CMP_EQ, 0);
    MISTAKE("reduce below the heap") shmem_long_sum_reduce(SHMEM_TEAM_WORLD, (long *)below, &x, 1);
    MISTAKE("past the heap") shmem_getmem(block, block, shmemx_heap_size() + 1, right);
    MISTAKE("count overflows") shmem_long_put(&x, &x, SIZE_MAX / 8 + 2, right);
    MISTAKE("stride overflows") shmem_long_iput(&x, &x, PTRDIFF_MAX / 4 + 1, 1, 2, right);
    MISTAKE("free of a static") shmem_free(&x);
    MISTAKE("free inside a block") shmem_free(block + 8);
    MISTAKE("realloc of a static") shmem_realloc(&x, 8);
    MISTAKE("bad comparison") shmem_long_wait_until(&x, 99, 0);
    MISTAKE("bad signal operation") shmem_long_put_signal(&x, &x, 1, &signal, 1, 99, right);
    MISTAKE("bad root") shmem_long_broadcast(SHMEM_TEAM_WORLD, &x, &x, 1, npes);
    MISTAKE("bad active set") shmem_barrier(0, 1, npes, psync);
    MISTAKE("negative nreduce") shmem_long_sum_to_all(&x, &x, -1, 0, 0, npes, work, psync);
    MISTAKE("invalid context") shmem_ctx_long_p(SHMEM_CTX_INVALID, &x, 1, right);
    MISTAKE("invalid team") shmem_long_fcollect(SHMEM_TEAM_INVALID, &x, &x, 1);
    MISTAKE("null result") shmem_ctx_create(0, NULL);
    shmem_free(block);
    MISTAKE("double free") shmem_free(block);

    shmem_finalize();
    MISTAKE("put after finalize") shmem_long_p(&x, 1, 0);
    return 0;
}
