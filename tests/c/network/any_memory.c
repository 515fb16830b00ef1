/* Any readable memory is a source and any writable memory a destination, even if an adapter cannot register it. */
#define _GNU_SOURCE
#include "check.h"
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { SIZE = 1 << 20 };

static const char constants[SIZE] = {1, 2, 3, [7999] = 4, [8192] = 5, [16384] = 6, [SIZE - 1] = 7};
static const size_t lengths[] = {8, 300, 8000, 8001, 8192, 16384, 16385, SIZE};
static uint64_t arrived;

/* Has every further registration fail, for a process that is subject to `ulimit -l`. */
static void forbid_pinning(void) {
    struct rlimit none = {0, 0};
    CHECK(setrlimit(RLIMIT_MEMLOCK, &none) == 0);
}

static void put_from(const char *source, char *heap) {
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        for (int way = 0; way < 4; way++) {
            memset(heap, 9, lengths[i]), arrived = 0;
            shmem_barrier_all();
            if (way == 0) shmem_putmem(heap, source, lengths[i], right);
            if (way == 1) shmem_putmem_nbi(heap, source, lengths[i], right);
            if (way == 2) shmem_putmem_signal_nbi(heap, source, lengths[i], &arrived, 1, SHMEM_SIGNAL_SET, right);
            if (way == 3) shmem_broadcastmem(SHMEM_TEAM_WORLD, heap, constants, lengths[i], 0);
            if (way == 2) shmem_signal_wait_until(&arrived, SHMEM_CMP_EQ, 1);
            else shmem_barrier_all();
            CHECK(memcmp(heap, constants, lengths[i]) == 0);
            shmem_quiet();
        }
    }
    shmem_barrier_all();
}

/* Each get has memory that nothing has registered before. */
static void get_into_new_memory(const char *heap) {
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        char *dest = mmap(NULL, 2 * SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        shmem_getmem(dest, heap, lengths[i], right);
        shmem_getmem_nbi(dest + SIZE, heap, lengths[i], right);
        shmem_quiet();
        CHECK(memcmp(dest, constants, lengths[i]) == 0 && memcmp(dest + SIZE, constants, lengths[i]) == 0);
    }
}

int main(void) {
    begin(SHMEM_THREAD_SINGLE);
    char *heap = shmem_malloc(SIZE);
    char *read_only = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memcpy(read_only, constants, SIZE), SIZE, PROT_READ) == 0);
    put_from(read_only, heap);
    get_into_new_memory(heap);
    forbid_pinning();
    get_into_new_memory(heap);
    return end();
}
