/* Waits for another PE again and again, in one of three ways: round_trips get|fetch|quiet COUNT. */
#include <shmem.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static long word;
    char how = argv[argc - 2][0];
    shmem_init();
    int next = (shmem_my_pe() + 1) % shmem_n_pes();
    for (int left = atoi(argv[argc - 1]); left > 0; left--) {
        /* The tests know these lines' numbers. */
        if (how == 'g') shmem_long_g(&word, next);
        if (how == 'f') shmem_long_atomic_fetch_inc(&word, next);
        if (how == 'q') shmem_long_p(&word, 1, next), shmem_quiet();
    }
    shmem_finalize();
    return 0;
}
