/* What the network tests share. */
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                                \
    do {                                                                                \
        if (!(condition)) {                                                             \
            fprintf(stderr, "PE %d: %s:%d: %s\n", me, __FILE__, __LINE__, #condition); \
            exit(1);                                                                    \
        }                                                                               \
    } while (0)

#ifdef THREAD_LOCAL_BYTES
_Thread_local char ballast[THREAD_LOCAL_BYTES];
#endif

static int me, npes, left, right;

static inline void begin(int thread_level) {
    int provided;
    if (thread_level == SHMEM_THREAD_SINGLE) shmem_init();
    else CHECK(shmem_init_thread(thread_level, &provided) == 0);
    me = shmem_my_pe();
    npes = shmem_n_pes();
    left = (me + npes - 1) % npes;
    right = (me + 1) % npes;
}

static inline int end(void) {
    shmem_finalize();
    if (me == 0) puts("ok");
    return 0;
}
