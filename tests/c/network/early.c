/* A shared library's constructor calls start_pes, so exit runs the destructors before it finalizes. Built once as
 * that LIBRARY, and once as the program. */
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef LIBRARY
__attribute__((constructor)) static void construct(void) { start_pes(0); }
#else
int main(int argc, char **argv) {
    static long word;
    if (argc > 1 && shmem_my_pe() == 1) return atoi(argv[1]);
    if (argc > 1) shmem_long_wait_until(&word, SHMEM_CMP_EQ, 2);
    shmem_long_p(&word, 1, (shmem_my_pe() + 1) % shmem_n_pes());
    if (shmem_my_pe() == 0) puts("ok");
}
#endif
