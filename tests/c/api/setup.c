/* Inits nest and can be repeated, finalize completes puts, and the queries about the job and addresses are right. */
#include "check.h"
#include <pthread.h>
#include <shmemx.h>

static int initialized(void) {
    int answer = -1;
    shmem_query_initialized(&answer);
    return answer;
}

static void *ask(void *answer) {
    *(int *)answer = initialized();
    return NULL;
}

static void at_any_time(int up) {
    char name[SHMEM_MAX_NAME_LEN];
    int major = 0, minor = 0, level = -1, elsewhere = -1;
    pthread_t thread;
    shmem_info_get_version(&major, &minor);
    shmem_info_get_name(name);
    CHECK(shmemx_wtime() > 0);
    shmem_query_thread(&level);
    CHECK(major == 1 && major == SHMEM_MAJOR_VERSION && minor == 6 && minor == SHMEM_MINOR_VERSION);
    CHECK(strcmp(name, SHMEM_VENDOR_STRING) == 0);
    CHECK(level >= SHMEM_THREAD_SINGLE && level <= SHMEM_THREAD_MULTIPLE);
    CHECK(pthread_create(&thread, NULL, ask, &elsewhere) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(initialized() == up && elsewhere == up);
}

/* `mine` is symmetric, and holds the PE's number. */
static void reach(int *mine) {
    CHECK(shmem_ptr(mine, me) && *(int *)shmem_ptr(mine, me) == me);
    FOR(pe, npes) {
        int *theirs = (int *)shmem_ptr(mine, pe);
        int shares = shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
        CHECK(shmem_pe_accessible(pe) == 1 && shmem_addr_accessible(mine, pe) == 1);
        CHECK(theirs ? *theirs == pe : !shares);
        CHECK(shmem_team_ptr(reversed, mine, mirror(pe)) == theirs);
    }
    CHECK(shmem_team_ptr(SHMEM_TEAM_INVALID, mine, 0) == NULL);
    CHECK(shmem_addr_accessible(mine, npes) == 0);
}

static void addresses(void) {
    static int in_bss, in_data = -1;
    int on_stack = 0, *on_heap = (int *)shmem_malloc(sizeof(int)), *from_malloc = (int *)malloc(sizeof(int));
    in_bss = in_data = *on_heap = *from_malloc = me;
    shmem_barrier_all();
    reach(&in_bss);
    reach(&in_data);
    reach(on_heap);
    CHECK(!shmem_addr_accessible(&on_stack, right) && !shmem_addr_accessible(from_malloc, right));
    CHECK(!shmem_addr_accessible(NULL, right) && shmem_ptr(&on_stack, right) == NULL);
    CHECK(!shmem_pe_accessible(-1) && !shmem_pe_accessible(npes));
    shmem_barrier_all();

    int *theirs = (int *)shmem_ptr(&in_bss, right);
    if (theirs) *theirs = -me - 1;
    else shmem_int_p(&in_bss, -me - 1, right);
    shmem_barrier_all();
    CHECK(in_bss == -left - 1);
    free(from_malloc);
    shmem_free(on_heap);
}

/* An inner finalize is a barrier, and frees nothing. */
static void nested(void) {
    int *block = (int *)shmem_calloc(1, sizeof(int));
    shmem_init();
    delay(0);
    shmem_int_p(block, me + 1, right);
    shmem_finalize();
    CHECK(initialized() && *block == left + 1);
    CHECK(shmem_ctx_int_g(reversed_ctx, block, mirror(right)) == me + 1);
    shmem_free(block);
}

int main(void) {
    static int last_put[3];
    int provided = -1, queried = -1;
    at_any_time(0);
    FOR(life, 3) {
        CHECK(shmem_init_thread(SHMEM_THREAD_FUNNELED + life, &provided) == 0);
        shmem_query_thread(&queried);
        CHECK(provided >= SHMEM_THREAD_FUNNELED + life && queried == provided);
        meet();
        CHECK(me >= 0 && me < npes);
        shmem_pcontrol(0);
        shmem_pcontrol(3, "a tool's", 1.5);
        at_any_time(1);
        addresses();
        nested();

        /* The last finalize completes this put, and drops the block, the team and the context. */
        CHECK(shmem_malloc(1000));
        delay(0);
        shmem_int_p(&last_put[life], me + 1, right);
        shmem_finalize();
        CHECK(last_put[life] == left + 1);
        at_any_time(0);
    }
    shmem_init();
    return end();
}
