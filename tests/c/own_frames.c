/* A function of the program's that is named like the library's, and whose frame shrinks from one call to the next. */
#include <shmem.h>
#include <string.h>

static char halo[1 << 20];

__attribute__((noinline)) void shmem_send_halo(size_t len) {
    char buffer[len];
    shmem_putmem(halo, memset(buffer, 1, len), len, 0);
    shmem_quiet();
}

int main(void) {
    shmem_init();
    for (volatile size_t len = sizeof halo; len > 0; len /= 128) shmem_send_halo(len);
    shmem_finalize();
}
