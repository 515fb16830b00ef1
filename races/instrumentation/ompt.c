/* How the threads of LLVM's and Intel's OpenMP libraries synchronize, from OpenMP's own interface for tools.
 * The numbers are those of the standard's omp-tools.h, which gcc lacks. */
#include "hooks.h"

#include <stdint.h>

enum { PARALLEL_BEGIN = 3, PARALLEL_END, TASK_CREATE, TASK_SCHEDULE, IMPLICIT_TASK };
enum { MUTEX_RELEASED = 17, SYNC_REGION = 23, MUTEX_ACQUIRED = 27 };
enum { BEGIN = 1, TASK_SWITCH = 7, TASK_YIELD = 2, TASKWAIT = 5, TASKGROUP, REDUCTION };

/* A key. Whatever waits for some tasks counts as waiting for all that have ended. */
static char tasks_done;

/* Each region and each task has a word for the tool. A region keeps the first of its keys there, which are numbers that no
 * variable has as its address. An implicit task keeps the key of its next barrier: there are two in turn, or a quick
 * thread could release one again before a slow one acquired it. */
enum { START = 0, BARRIERS = 2, END = 4, KEYS = 8 };
enum { DEPENDS = 1 };

static void parallel_begin(word task, word frame, char **region) {
    static uintptr_t next = UINTPTR_MAX / 4 + 1;
    (void)task, (void)frame;
    *region = (char *)__atomic_fetch_add(&next, KEYS, __ATOMIC_RELAXED);
    release(*region + START);
}

static void parallel_end(char **region) { acquire(*region + END), acquire(&tasks_done); }

static void implicit_task(int endpoint, char **region, uintptr_t *task) {
    if (endpoint == BEGIN && region) {
        acquire(*region + START);
        *task = (uintptr_t)*region + BARRIERS;
    }
}

static void sync_region(int kind, int endpoint, char **region, uintptr_t *task) {
    if (kind == TASKWAIT || kind == TASKGROUP) {
        if (endpoint != BEGIN) acquire(&tasks_done);
    } else if (kind != REDUCTION && task && region) {
        /* A barrier's end has no region if it is the region's last. */
        if (endpoint == BEGIN) {
            release((void *)*task), release(*region + END);
        } else {
            acquire((void *)*task), acquire(&tasks_done);
            *task ^= 1;
        }
    }
}

static void task_create(word parent, word frame, uintptr_t *task, int flags, int depends) {
    (void)parent, (void)frame, (void)flags;
    *task = depends ? DEPENDS : 0;
    release(task);
}

static void task_schedule(word prior, int status, uintptr_t *next) {
    /* A task that is set aside may go on in another thread. */
    release(status == TASK_SWITCH || status == TASK_YIELD ? prior : &tasks_done);
    if (next) acquire(next);
    if (next && *next == DEPENDS) acquire(&tasks_done);
}

static void mutex_acquired(int kind, word id) { (void)kind, acquire(id); }
static void mutex_released(int kind, word id) { (void)kind, release(id); }

static int initialize(void *(*find)(const char *)) {
    int (*set)(int, void *) = find("ompt_set_callback");
    set(PARALLEL_BEGIN, parallel_begin), set(PARALLEL_END, parallel_end), set(IMPLICIT_TASK, implicit_task);
    set(SYNC_REGION, sync_region), set(TASK_CREATE, task_create), set(TASK_SCHEDULE, task_schedule);
    set(MUTEX_ACQUIRED, mutex_acquired), set(MUTEX_RELEASED, mutex_released);
    return 1;
}

static void finalize(void) {}

void *ompt_start_tool(void) {
    static void *tool[] = {initialize, finalize, NULL};
    return tool;
}
