/* Makes the mistake named in argv[1], once the map knows the PE and so could hide it. */
#include "calls.h"

#include <shmemx.h>

#define MISTAKE(name) if (strcmp(how, name) == 0)

static long *volatile nowhere;

HOT void culprit(const char *how, long *heap, shmem_ctx_t destroyed) {
    long on_stack[2] = {0, 0};
    MISTAKE("large PE") shmem_long_p(heap, 1, npes);
    MISTAKE("negative PE") shmem_long_atomic_inc(heap, -1);
    MISTAKE("PE outside the team") shmem_ctx_long_p(reversed_ctx, heap, 1, npes);
    MISTAKE("stack") shmem_long_p(on_stack, 1, right);
    MISTAKE("below the heap") (void)shmem_long_g(heap - 1, right);
    MISTAKE("past the heap") shmem_long_put(heap + shmemx_heap_size() / sizeof *heap - 1, on_stack, 2, right);
    MISTAKE("invalid context") shmem_ctx_long_p(SHMEM_CTX_INVALID, heap, 1, right);
    MISTAKE("destroyed context") shmem_ctx_quiet(destroyed);
    MISTAKE("past the block") shmem_long_p(heap + 100, 1, right);
    MISTAKE("null source") shmem_long_put(heap, nowhere + 1, 1, right);
    MISTAKE("null result") shmem_long_atomic_fetch_nbi(nowhere + 1, heap, right);
    MISTAKE("after finalize") shmem_finalize(), (void)shmem_my_pe();
    puts("survived");
}

int main(int argc, char **argv) {
    shmem_ctx_t destroyed;
    begin();
    struct words *heap = (struct words *)shmem_calloc(1, sizeof *heap);
    calls(heap);
    calls(&in_statics);
    CHECK(argc == 2 && shmem_ctx_create(0, &destroyed) == 0);
    shmem_ctx_destroy(destroyed);
    culprit(argv[1], &heap->word, destroyed);
    return end();
}
