/* Thousands of teams come and go, many are alive at once, and running out is an error to recover from. */
#include "api/check.h"

enum { MOST = 100000 };

static void use(shmem_team_t team, int round) {
    static int source, sum;
    source = round;
    CHECK(shmem_int_sum_reduce(team, &sum, &source, 1) == 0 && sum == round * shmem_team_n_pes(team));
}

int main(void) {
    begin();
    /* Teams of different members take over each other's resources. */
    FOR(round, 3000) {
        shmem_team_t team;
        int start = round % npes;
        CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, start, 1, npes - start, NULL, 0, &team) == 0);
        if (me >= start) use(team, round);
        shmem_team_destroy(team);
    }

    shmem_team_t *teams = malloc(MOST * sizeof *teams);
    int alive = 0;
    while (alive < MOST && shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, &teams[alive]) == 0) alive++;
    CHECK(alive >= 1000 && (alive == MOST || teams[alive] == SHMEM_TEAM_INVALID));
    FOR(i, 1000) use(teams[alive - 1 - i], i);
    FOR(i, alive) shmem_team_destroy(teams[i]);
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, npes, NULL, 0, teams) == 0);
    use(*teams, 1);
    return end();
}
