/* A profiling tool in miniature: it replaces some functions, and counts their calls. */
#include <pshmem.h>

#include "api/check.h"

static int puts_seen, barriers_seen, mallocs_seen, wide_seen, level_seen;

void shmem_long_put(long *dest, const long *source, size_t nelems, int pe) {
    puts_seen++;
    pshmem_long_put(dest, source, nelems, pe);
}

void shmem_longdouble_p(long double *dest, long double value, int pe) {
    wide_seen++;
    pshmem_longdouble_p(dest, value, pe);
}

void shmem_barrier_all(void) {
    barriers_seen++;
    pshmem_barrier_all();
}

void *shmem_malloc(size_t size) {
    mallocs_seen++;
    return pshmem_malloc(size);
}

void shmem_pcontrol(int level, ...) { level_seen = level; }

int main(void) {
    static long double wide;
    begin();
    long *block = shmem_malloc(2 * sizeof(long)), mine = me;
    shmem_long_put(block, &mine, 1, right);
    shmem_put(block + 1, &mine, 1, right);
    shmem_p(&wide, 0.1L, right);
    shmem_barrier_all();
    shmem_pcontrol(2);
    CHECK(block[0] == left && block[1] == left && wide == 0.1L);

    /* The library's own barriers and allocations do not come through the tool. */
    shfree(shmalloc(8));
    CHECK(puts_seen == 2 && wide_seen == 1 && barriers_seen == 1 && mallocs_seen == 1 && level_seen == 2);
    return end();
}
