/* While a PE has one thread of its own, its private memory gets no shadow, which would be four times as large. */
#include <shmem.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { KIB = 32 << 10 };

int main(void) {
    shmem_init();
    volatile char *private = malloc(KIB << 10);
    for (long i = 0; i < KIB << 10; i += 512) private[i] = 1;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    shmem_finalize();
    return usage.ru_maxrss > 3 * KIB;
}
