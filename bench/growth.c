/* usage: growth ALLOCATIONS TEAMS
 * What an operation costs while that many blocks, and then teams, are live. Prints "what<TAB>figure". */
#include "timing.h"
#include <shmem.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIES = 20000 };

static double resident_bytes(void) {
    long kibibytes = 0;
    char line[256];
    FILE *lines = fopen("/proc/self/smaps_rollup", "r");
    while (lines && fgets(line, sizeof line, lines)) sscanf(line, "Pss: %ld", &kibibytes);
    if (lines) fclose(lines);
    return kibibytes * 1024.0;
}

static void report(const char *what, double figure) {
    if (shmem_my_pe() == 0) printf("%s\t%.1f\n", what, figure);
}

static void *allocate(long i) {
    void *block = shmem_malloc(64 + i * 7919 % 512);
    if (!block) shmem_global_exit(1);
    return block;
}

static shmem_team_t split(void) {
    shmem_team_t team;
    if (shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, shmem_n_pes(), NULL, 0, &team)) shmem_global_exit(1);
    return team;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long allocations = atol(argv[1]), teams = atol(argv[2]);
    void **blocks = malloc(allocations * sizeof *blocks);
    shmem_init();

    double before = resident_bytes();
    for (long i = 0; i < allocations; i++) blocks[i] = allocate(i);
    report("bytes a block", (resident_bytes() - before) / allocations);
    double start = now_ns();
    for (long i = 0; i < TRIES; i++) {
        void **block = &blocks[i * 104729 % allocations];
        shmem_free(*block);
        *block = allocate(i);
    }
    report("ns a free and malloc", (now_ns() - start) / TRIES);

    before = resident_bytes();
    for (long i = 0; i < teams; i++) shmem_team_sync(split());
    report("bytes a team", (resident_bytes() - before) / teams);
    start = now_ns();
    for (long i = 0; i < TRIES; i++) shmem_team_destroy(split());
    report("ns a split and destroy", (now_ns() - start) / TRIES);

    shmem_finalize();
    return 0;
}
