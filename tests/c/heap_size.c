/* Allocates argv[1] bytes in one block, uses both its ends, and then asks twice for too much. */
#include "api/check.h"
#include <shmemx.h>

int main(int argc, char **argv) {
    begin();
    size_t size = argc > 1 ? strtoull(argv[1], NULL, 10) : shmemx_heap_size();
    char *block = shmem_malloc(size);
    CHECK(block);
    shmem_char_p(block, 1, right);
    shmem_char_p(block + size - 1, 1, right);
    shmem_barrier_all();
    CHECK(block[0] == 1 && block[size - 1] == 1);

    CHECK(!shmem_malloc(shmemx_heap_largest_free() + 1));
    CHECK(!shmem_calloc(SIZE_MAX / 2 + 2, 2) && !shmem_align(4096, SIZE_MAX));
    /* A failed realloc keeps the block. */
    CHECK(!shmem_realloc(block, shmemx_heap_size() + 1) && block[size - 1] == 1);
    shmem_free(block);

    if (me == 0) printf("%zu\n", shmemx_heap_size());
    shmem_finalize();
    return 0;
}
