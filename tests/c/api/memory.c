/* Allocating and freeing are barriers unless the size is 0; blocks are aligned and survive a move; shmemx.h counts them. */
#include "check.h"
#include <shmemx.h>

/* Only one PE makes these calls, so a barrier in any of them would hang. */
static void zero_sizes(void) {
    if (me != 0) return;
    CHECK(!shmem_malloc(0) && !shmem_align(64, 0) && !shmem_malloc_with_hints(0, 0));
    CHECK(!shmem_calloc(0, 8) && !shmem_calloc(8, 0));
    shmem_free(NULL);
}

/* A put is the first thing after calloc, and the last before free. */
static void barriers(void) {
    static int before_free;
    FOR(round, 3) {
        delay(round % npes);
        int *block = (int *)shmem_calloc(5000, sizeof(int));
        shmem_int_p(&block[4999], 7, right);
        FOR(i, 4999) CHECK(block[i] == 0);
        shmem_barrier_all();
        CHECK(block[4999] == 7);
        memset(block, 0xff, 5000 * sizeof(int));
        delay(round % npes);
        shmem_int_p(&before_free, round + 1, right);
        shmem_free(block);
        CHECK(before_free == round + 1);
    }
}

static void alignment(void) {
    char *blocks[20];
    FOR(i, 20) {
        size_t wanted = i == 0 ? 16 : sizeof(void *) << (i - 1);
        blocks[i] = (char *)(i == 0 ? shmem_malloc(1) : shmem_align(wanted, i));
        CHECK(blocks[i] && (uintptr_t)blocks[i] % wanted == 0);
        shmem_char_p(blocks[i], (char)i, right);
    }
    shmem_barrier_all();
    FOR(i, 20) CHECK(*blocks[i] == i);
    FOR(i, 20) shmem_free(blocks[i * 7 % 20]);
}

static void resizing(void) {
    long *block = (long *)shmem_realloc(NULL, 100 * sizeof(long));
    long *in_the_way = (long *)shmem_malloc_with_hints(8, SHMEM_MALLOC_ATOMICS_REMOTE | SHMEM_MALLOC_SIGNAL_REMOTE);
    *in_the_way = 42;

    /* The block must not move before these puts land, nor be used before everyone has moved it. */
    delay(0);
    FOR(i, 100) shmem_long_p(&block[i], me + i, right);
    block = (long *)shmem_realloc(block, 100000 * sizeof(long));
    CHECK(shmem_long_g(&block[99], right) == me + 99);
    FOR(i, 100) CHECK(block[i] == left + i);
    shmem_long_p(&block[99999], 1, right);

    block = (long *)shmem_realloc(block, 10 * sizeof(long));
    FOR(i, 10) CHECK(block[i] == left + i);
    CHECK(shmem_long_atomic_fetch(in_the_way, right) == 42);
    CHECK(shmem_realloc(block, 0) == NULL);
    shmem_free(in_the_way);
}

static void usage(void) {
    size_t size = shmemx_heap_size();
    CHECK(size > 0 && shmemx_heap_used() == 0 && shmemx_heap_largest_free() == size);
    void *first = shmem_malloc(1 << 20), *second = shmem_malloc(4096);
    CHECK(shmemx_heap_used() == (1 << 20) + 4096);
    shmem_free(first);
    CHECK(shmemx_heap_used() == 4096 && shmemx_heap_largest_free() < size && shmemx_heap_size() == size);
    shmem_free(second);
    CHECK(shmemx_heap_used() == 0 && shmemx_heap_largest_free() == size);
}

int main(void) {
    begin();
    zero_sizes();
    barriers();
    alignment();
    resizing();
    usage();
    return end();
}
