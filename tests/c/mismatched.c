/* PE 1 makes another collective call than the rest, in the way that argv[1] names. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
    static long x[8], y[8], psync[SHMEM_SYNC_SIZE];
    if (argc != 2) return 2;
    shmem_init();
    int me = shmem_my_pe(), odd_one = me == 1;
    long *block = shmem_calloc(1, sizeof(long));
    shmem_team_t world = SHMEM_TEAM_WORLD, twin;
    shmem_team_split_strided(world, 0, 1, shmem_n_pes(), NULL, 0, &twin);

    CASE("free") odd_one ? shmem_free(block) : shmem_barrier_all();
    CASE("finalize") odd_one ? shmem_finalize() : (void)shmem_long_sum_reduce(world, x, y, 1);
    CASE("team") odd_one ? shmem_finalize() : (void)shmem_team_sync(twin);
    CASE("size") shmem_long_sum_reduce(world, x, y, odd_one ? 3 : 2);
    CASE("operation") odd_one ? shmem_long_max_reduce(world, x, y, 1) : shmem_long_sum_reduce(world, x, y, 1);
    CASE("root ahead") {
        if (odd_one) shmem_long_broadcast(world, x, y, 1, 1);
        shmem_barrier_all();
    }
    CASE("two roots") shmem_long_broadcast(world, x, y, 1, odd_one), shmem_barrier_all();
    CASE("late") {
        if (odd_one) usleep(100000);
        for (int i = 0; i < 3; i++) shmem_long_broadcast(world, x, y, odd_one && i == 0 ? 2 : 1, i / 2);
        shmem_barrier_all();
    }
    CASE("round size") {
        char *bytes = shmem_malloc(1 << 24);
        shmem_char_sum_reduce(world, bytes, bytes, odd_one ? 1 << 24 : 1);
    }
    CASE("active set") odd_one ? shmem_finalize() : shmem_barrier(0, 0, shmem_n_pes(), psync);
    CASE("first of a set") odd_one ? shmem_finalize() : me == 2 ? shmem_barrier(1, 0, 2, psync) : shmem_finalize();
    CASE("stuck") odd_one ? shmem_barrier(0, 0, 2, psync) : shmem_long_wait_until(x, SHMEM_CMP_EQ, 1);
    CASE("none") {
        /* Calls that only synchronize match each other, and a PE that is merely late is no mistake. */
        if (odd_one) usleep(1300000);
        odd_one ? shmem_sync_all() : shmem_barrier_all();
        /* A root that runs ahead must not write to a dest that is still being read. */
        for (long round = 0; round < 8; round++) {
            y[0] = round;
            shmem_long_broadcast(world, x, y, 1, 0);
            if (me > 0) usleep(2000);
            if (x[0] != round) return 1;
        }
    }
    printf("PE %d went on\n", me);
    shmem_finalize();
    return 0;
}
