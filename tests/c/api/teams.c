/* Splits give the right members and numbers or fail on every PE, and a new team works at once. */
#include "check.h"

/* The predefined handles are constants. */
static const shmem_team_t world = SHMEM_TEAM_WORLD, shared = SHMEM_TEAM_SHARED, invalid = SHMEM_TEAM_INVALID;

/* Checks that `team` is the PEs first + i * step for i < size, and that it works at once. */
static void expect(shmem_team_t team, int first, int step, int size) {
    int rank = -1;
    FOR(i, size) if (first + i * step == me) rank = i;
    CHECK((team == invalid) == (rank < 0) && shmem_team_my_pe(team) == rank);
    if (rank < 0) return;

    CHECK(shmem_team_n_pes(team) == size && shmem_team_translate_pe(world, me, team) == rank);
    FOR(i, size) CHECK(shmem_team_translate_pe(team, i, world) == first + i * step);
    CHECK(shmem_team_translate_pe(team, size, world) == -1 && shmem_team_translate_pe(team, -1, world) == -1);
    int members = 0;
    FOR(pe, npes) members += shmem_team_translate_pe(world, pe, team) >= 0;
    CHECK(members == size);

    static int source, sum;
    source = me;
    CHECK(shmem_int_sum_reduce(team, &sum, &source, 1) == 0);
    CHECK(sum == size * first + step * size * (size - 1) / 2);
    shmem_team_sync(team);
}

static void strided(int start, int stride, int size) {
    shmem_team_t team = world;
    CHECK(shmem_team_split_strided(world, start, stride, size, NULL, 0, &team) == 0);
    expect(team, start, stride, size);
    shmem_team_destroy(team);
    shmem_sync_all();
}

static void refused(shmem_team_t parent, int start, int stride, int size) {
    shmem_team_t team = world;
    CHECK(shmem_team_split_strided(parent, start, stride, size, NULL, 0, &team) != 0 && team == invalid);
}

/* Halves the reversed world again and again, and destroys the parents before their children. */
static void nested(void) {
    shmem_team_t parent = reversed, child;
    for (int step = -2, size = (npes + 1) / 2; parent != invalid; step *= 2, size = (size + 1) / 2) {
        CHECK(shmem_team_split_strided(parent, 0, 2, size, NULL, 0, &child) == 0);
        if (parent != reversed) shmem_team_destroy(parent);
        expect(child, npes - 1, step, size);
        parent = child;
        if (size == 1) break;
    }
    shmem_team_destroy(parent);
    shmem_sync_all();
}

static void grid(int xrange) {
    shmem_team_t row, column;
    shmem_team_config_t config;
    int width = xrange < npes ? xrange : npes, x = me % width, y = me / width;
    config.num_contexts = y + 1;
    CHECK(shmem_team_split_2d(world, xrange, &config, SHMEM_TEAM_NUM_CONTEXTS, &row, NULL, 0, &column) == 0);
    expect(row, y * width, 1, npes - y * width < width ? npes - y * width : width);
    shmem_sync_all();
    expect(column, x, width, (npes - x + width - 1) / width);

    config.num_contexts = -1;
    CHECK(shmem_team_get_config(row, 0, &config) == 0 && config.num_contexts == -1);
    CHECK(shmem_team_get_config(row, 0, NULL) == 0);
    CHECK(shmem_team_get_config(row, SHMEM_TEAM_NUM_CONTEXTS, &config) == 0 && config.num_contexts == y + 1);
    CHECK(shmem_team_get_config(column, SHMEM_TEAM_NUM_CONTEXTS, &config) == 0 && config.num_contexts == 0);
    shmem_team_destroy(row);
    shmem_team_destroy(column);
    shmem_sync_all();
}

static void the_invalid_team(void) {
    shmem_team_t row = world, column = world;
    shmem_team_config_t config;
    shmem_ctx_t ctx = SHMEM_CTX_DEFAULT;
    CHECK(shmem_team_my_pe(invalid) == -1 && shmem_team_n_pes(invalid) == -1);
    CHECK(shmem_team_translate_pe(invalid, 0, world) == -1 && shmem_team_translate_pe(world, 0, invalid) == -1);
    CHECK(shmem_team_get_config(invalid, SHMEM_TEAM_NUM_CONTEXTS, &config) != 0);
    CHECK(shmem_team_create_ctx(invalid, 0, &ctx) != 0 && ctx == SHMEM_CTX_INVALID);
    CHECK(shmem_team_split_2d(invalid, 1, NULL, 0, &row, NULL, 0, &column) != 0);
    CHECK(row == invalid && column == invalid);
    refused(invalid, 0, 1, 1);
    shmem_team_destroy(invalid);
}

static void the_shared_team(void) {
    static int source, sum;
    int expected = 0;
    CHECK(shmem_team_translate_pe(shared, shmem_team_my_pe(shared), world) == me);
    FOR(rank, shmem_team_n_pes(shared)) expected += shmem_team_translate_pe(shared, rank, world);
    source = me;
    CHECK(shmem_int_sum_reduce(shared, &sum, &source, 1) == 0 && sum == expected);
}

int main(void) {
    begin();
    expect(world, 0, 1, npes);
    expect(reversed, npes - 1, -1, npes);
    strided(0, 2, (npes + 1) / 2);
    strided(npes / 2, 1, npes - npes / 2);
    strided(npes - 1, -3, (npes + 2) / 3);
    strided(npes - 1, 0, 1);
    refused(world, 0, 1, npes + 1);
    refused(world, 0, -1, 2);
    refused(world, 0, 0, 2);
    refused(world, npes, 1, 1);
    refused(world, -1, 1, 1);
    refused(world, 0, 1, 0);
    refused(world, 0, 1 << 30, 5);
    nested();
    for (int xrange = 1; xrange <= 3; xrange++) grid(xrange);
    grid(npes + 5);
    the_invalid_team();
    the_shared_team();
    return end();
}
