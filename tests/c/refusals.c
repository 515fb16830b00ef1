/* Calls that fail by their result, and leave the program to decide what comes next. */
#include "api/check.h"

int main(int argc, char **argv) {
    int provided = -1, initialized = -1;
    if (shmem_init_thread(SHMEM_THREAD_SINGLE, &provided) != 0) {
        shmem_query_initialized(&initialized);
        CHECK(!initialized && argc == 2);
        if (strcmp(argv[1], "carry on") == 0) shmem_barrier_all();
        if (strcmp(argv[1], "retry") != 0) return atoi(argv[1]);
        unsetenv("SHMEM_SYMMETRIC_SIZE");
        CHECK(shmem_init_thread(SHMEM_THREAD_SINGLE, &provided) == 0);
    }
    meet();
    CHECK(!shmem_align(3, 100) && !shmem_align(0, 100) && !shmemalign((size_t)1 << 40, 100) && shmem_align(8, 100));
    return end();
}
