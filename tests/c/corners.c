/* Correct programs that meet the library in awkward states; argv[1] names one. Each needs 2 PEs. */
#include "api/check.h"
#include <pthread.h>
#include <sys/wait.h>

#define CASE(name) if (strcmp(argv[1], name) == 0)

static long *block, lock, data[2], gathered[2];

static void *read_for_ever(void *stream) {
    char line[8];
    return fgets(line, sizeof line, stream);
}

static void block_a_thread_in_stdio(void) {
    int ends[2];
    pthread_t reader;
    CHECK(pipe(ends) == 0 && pthread_create(&reader, NULL, read_for_ever, fdopen(ends[0], "r")) == 0);
    usleep(50000);
}

static void tidy_up(void) {
    shmem_barrier_all();
    shmem_free(block);
    shmem_team_destroy(reversed);
    shmem_finalize();
}

static void reduce(void) {
    static long psync[SHMEM_SYNC_SIZE], work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
    shmem_long_sum_to_all(gathered, data, 1, 0, 0, npes, work, psync);
}

static void farewell(void) { puts("ok"); }

static void *contend(void *unused) {
    FOR(i, 5) shmem_set_lock(&lock), usleep(1000), shmem_clear_lock(&lock);
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    CASE("start_pes, all fail") {
        start_pes(0);
        if (_my_pe() == 1) usleep(20000), puts("ok");
        return 7;
    }
    CASE("start_pes, one fails") {
        start_pes(0);
        if (_my_pe() == 1) return puts("ok"), 7;
        shmem_long_wait_until(data, SHMEM_CMP_EQ, 1);
    }
    CASE("start_pes, one fails at a barrier") {
        start_pes(0);
        if (_my_pe() == 1) return puts("ok"), 7;
        shmem_barrier_all();
        puts("passed the barrier alone");
    }
    begin();
    block = shmem_calloc(3, sizeof *block);

    CASE("reader at finalize") block_a_thread_in_stdio();
    CASE("reader at global exit") if (me == 0) block_a_thread_in_stdio(), printf("ok\n"), shmem_global_exit(7);
    CASE("reader at an error") if (me == 0) block_a_thread_in_stdio(), printf("ok\n"), shmem_long_p(data, 1, 99);
    CASE("handlers at global exit") if (me == 0) atexit(farewell), atexit(tidy_up), shmem_global_exit(7);
    CASE("reduction at global exit") if (me == 0) atexit(reduce), puts("ok"), shmem_global_exit(7);
    CASE("handlers in a child") {
        if (me == 0) {
            int status;
            pid_t child = fork();
            if (child == 0) atexit(tidy_up), exit(0);
            CHECK(waitpid(child, &status, 0) == child && status == 0);
            delay(0);
            shmem_long_p(block, 1, 1);
        }
        shmem_barrier_all();
        CHECK(block[0] == me);
    }
    CASE("collect from null") {
        data[0] = 5;
        shmem_long_collect(SHMEM_TEAM_WORLD, gathered, me == 0 ? NULL : data, me);
        CHECK(gathered[0] == 5 && gathered[1] == 0);
    }
    CASE("pSync filled late") {
        static long psync[SHMEM_SYNC_SIZE];
        if (me == 0) usleep(20000);
        FOR(i, SHMEM_SYNC_SIZE) psync[i] = SHMEM_SYNC_VALUE;
        data[0] = me + 1;
        shmem_fcollect64(gathered, data, 1, 0, 0, npes, psync);
        CHECK(gathered[0] == 1 && gathered[1] == 2);
    }
    CASE("alternating masks") {
        int seen[3] = {0}, only_last[3] = {1, 1, 0};
        FOR(i, 1000) {
            seen[shmem_long_test_any(block, 3, NULL, SHMEM_CMP_EQ, 0)]++;
            CHECK(shmem_long_test_any(block, 3, only_last, SHMEM_CMP_EQ, 0) == 2);
        }
        CHECK(seen[0] && seen[1] && seen[2]);
    }
    CASE("threads after a plain init") {
        pthread_t other;
        CHECK(pthread_create(&other, NULL, contend, NULL) == 0);
        contend(NULL);
        CHECK(pthread_join(other, NULL) == 0);
    }
    return end();
}
