/* Makes the mistake with a non-blocking collective, a reduce-scatter or an alltoallv that its argument names, on two PEs. */
#include <shmemx.h>
#include <stdlib.h>
#include <string.h>

#define WORLD SHMEM_TEAM_WORLD

static const char *mistake;
static long dest[4], source[4], other[4];

static int is(const char *name) { return strcmp(mistake, name) == 0; }

int main(int argc, char **argv) {
    shmemx_req_h request, copy;
    size_t counts[2] = {1, 1};
    mistake = argv[argc - 1];
    shmem_init();
    int me = shmem_my_pe();
    if (is("overlap")) shmemx_sum_reduce_scatter(WORLD, source + 1, source, 2);
    if (is("overlapping parts")) shmemx_alltoallv(WORLD, source, 4, counts, source, counts);
    if (is("counts")) shmemx_alltoallv(WORLD, dest, 4, NULL, source, counts);
    if (is("count")) shmemx_alltoallv(WORLD, dest, 4, counts, source, (size_t[]){1, -1});
    if (is("overrun")) shmemx_alltoallv(WORLD, (long *)shmem_malloc(8), 4, counts, source, counts);
    if (is("racing part") && me == 0) shmem_long_p(dest, 1, 1);
    shmemx_alltoallv(WORLD, dest, 4, counts, source, counts);

    if (me == 1 && is("kinds")) shmemx_team_sync_nb(WORLD, &request);
    else shmemx_sum_reduce_nb(WORLD, me == 1 && is("dests") ? other : dest, source, 4, is("null") ? NULL : &request);
    copy = request;
    if (is("exit")) exit(3);
    if (is("racing source")) shmem_long_p(source, 1, me);
    while (is("kinds") && shmemx_req_test(&request)) {}
    if (!is("outstanding")) shmemx_req_wait(&request);
    if (is("twice")) shmemx_req_wait(&copy);
    shmem_finalize();
    return 0;
}
