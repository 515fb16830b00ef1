/* A 1 GiB .bss is symmetric from end to end, and what is never touched takes no memory. */
#include "../api/check.h"
#include <sys/mman.h>
#include <sys/wait.h>

enum { SIZE = 1 << 30 };

static _Alignas(65536) char large[SIZE];

static size_t bytes_in_memory(void) {
    size_t page = sysconf(_SC_PAGESIZE), resident = 0;
    unsigned char *pages = malloc(SIZE / page);
    CHECK(mincore(large, SIZE, pages) == 0);
    FOR(i, SIZE / page) resident += pages[i] & 1;
    free(pages);
    return resident * page;
}

int main(void) {
    int status;
    large[SIZE / 2] = 7;
    begin();
    shmem_char_p(&large[0], 1, right);
    shmem_char_p(&large[SIZE - 1], 2, right);
    shmem_barrier_all();
    CHECK(large[0] == 1 && large[SIZE - 1] == 2 && shmem_char_g(&large[SIZE / 2], right) == 7);

    if (fork() == 0) _exit(large[SIZE - 1] != 2);
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(bytes_in_memory() < SIZE / 32);
    return end();
}
