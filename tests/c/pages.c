/* The heap commits only the pages that the program touches, and gives back those of a large block that it frees. */
#include "api/check.h"
#include <sys/mman.h>
#include <sys/resource.h>

enum { MIB = 1 << 20, LEN = 256 * MIB };

static size_t committed(char *block, size_t len) {
    static unsigned char pages[2 * LEN / 4096];
    size_t page = (size_t)sysconf(_SC_PAGESIZE), count = 0, skip = (uintptr_t)block % page;
    CHECK(mincore(block - skip, len, pages) == 0);
    FOR(i, len / page) count += pages[i] & 1;
    return count * page;
}

static long faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

/* The rest of a block's last page, and its neighbours, must survive its release. */
static void freeing(void) {
    char *before = shmem_malloc(64), *block = shmem_malloc(16 * MIB + 64), *after = shmem_malloc(64);
    before[63] = after[0] = 1;
    memset(block, 1, 16 * MIB + 64);
    shmem_free(block);
    CHECK(committed(block, 16 * MIB) < MIB && before[63] == 1 && after[0] == 1);
    shmem_free(before), shmem_free(after);
}

static void moving(void) {
    char *block = shmem_malloc(LEN), *in_the_way = shmem_malloc(64);
    shmem_char_p(block + 5, 5, right), shmem_char_p(block + LEN / 2, 6, right), shmem_char_p(block + LEN - 1, 7, right);
    char *moved = shmem_realloc(block, LEN + MIB);
    CHECK(moved && moved != block && committed(block, LEN) + committed(moved, LEN) < 16 * MIB);
    CHECK(moved[5] == 5 && moved[LEN / 2] == 6 && moved[LEN - 1] == 7 && moved[LEN / 4] == 0);
    shmem_free(moved), shmem_free(in_the_way);

    block = shmem_calloc(2, LEN);
    CHECK(committed(block, 2 * LEN) < 16 * MIB && block[5] == 0 && moved[5] == 0 && moved[LEN / 2] == 0);
    shmem_free(block);
}

static void looping(void) {
    long before = faults();
    FOR(round, 40) {
        char *block = shmem_malloc(4 * MIB);
        memset(block, round, 4 * MIB);
        shmem_free(block);
    }
    CHECK(faults() - before < 10 * 4 * MIB / 4096);
}

int main(void) {
    begin();
    freeing();
    moving();
    looping();
    return end();
}
