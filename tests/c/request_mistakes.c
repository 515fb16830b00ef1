/* Makes the mistake with a non-blocking collective, a reduce-scatter or an alltoallv that its argument names, on two PEs. */
#define _GNU_SOURCE
#include <shmemx.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORLD SHMEM_TEAM_WORLD

static const char *mistake;
static long dest[4], source[4], other[4];

static int is(const char *name) { return strcmp(mistake, name) == 0; }

static void refuse_other_threads(void) {
    if (syscall(SYS_gettid) != getpid()) (void)!write(2, "an exit handler ran beside the program\n", 39);
}

/* PE 1 ends the job while PE 0 computes, and the thread of its requests is sending. */
static void global_exit_in_background(int me) {
    enum { LEN = 16 << 20 };
    char *data = shmem_malloc(LEN);
    shmemx_req_h request;
    atexit(refuse_other_threads);
    for (int i = 0; i < 500; i++) shmemx_broadcastmem_nb(WORLD, data, data, LEN, 0, &request);
    usleep(me ? 200000 : 30000000);
    shmem_global_exit(0);
}

int main(int argc, char **argv) {
    shmemx_req_h request, copy;
    size_t counts[2] = {1, 1};
    mistake = argv[argc - 1];
    shmem_init();
    int me = shmem_my_pe();
    if (is("global exit")) global_exit_in_background(me);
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
