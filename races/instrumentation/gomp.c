/* How the threads of GCC's OpenMP library synchronize, from the calls that the compiler makes of it. */
#include "hooks.h"

#include <stdbool.h>

/* The references are weak, since older versions of the library lack some. */
#define MORE word a, word b, word c, word d, word e, word f, word g, word h
#define PASSED a, b, c, d, e, f, g, h
#define WRAP(name, ...)                                        \
    __attribute__((weak)) word __real_##name(__VA_ARGS__);     \
    word __wrap_##name(__VA_ARGS__)

/* Keys. Whatever waits for some tasks counts as waiting for all that have ended. */
static char tasks_done, critical, ordered;

struct region {
    /* The library reads the first word of a region's data, if there are task reductions. */
    word first;
    void (*body)(void *);
    void *data;
    char start, end, barrier;
};

static struct region no_region;
static __thread struct region *region = &no_region;

static void run_region(void *own) {
    struct region *outer = region;
    region = own;
    acquire(&region->start);
    region->body(region->data);
    release(&region->end);
    region = outer;
}

#define PARALLEL(name, first)                                        \
    WRAP(name, void (*body)(void *), void *data, MORE) {             \
        struct region own = {first, body, data, 0, 0, 0};            \
        release(&own.start);                                         \
        word result = __real_##name(run_region, &own, PASSED);       \
        return acquire(&own.end), acquire(&tasks_done), result;      \
    }
#define LOOP(schedule) PARALLEL(GOMP_parallel_loop_##schedule, NULL)

PARALLEL(GOMP_parallel, NULL) PARALLEL(GOMP_parallel_sections, NULL) PARALLEL(GOMP_parallel_reductions, *(word *)data)
LOOP(static) LOOP(dynamic) LOOP(guided) LOOP(runtime)
LOOP(nonmonotonic_dynamic) LOOP(nonmonotonic_guided) LOOP(nonmonotonic_runtime) LOOP(maybe_nonmonotonic_runtime)

/* A call that releases one key before it, and acquires another after it. */
#define AROUND(name, before, after)           \
    WRAP(name, MORE) {                        \
        before;                               \
        word result = __real_##name(PASSED);  \
        return after, result;                 \
    }
#define ENTER(name, key) AROUND(name, , acquire(key))
#define LEAVE(name, key) AROUND(name, release(key), (void)0)

/* Not weak, so that a linker which drops unneeded libraries keeps this one. */
void __real_GOMP_barrier(void);

/* A second barrier keeps a quick thread from releasing again before a slow one has acquired. A region that may be
 * cancelled cannot have one. */
#define PASS_BARRIER (acquire(&region->barrier), acquire(&tasks_done))
#define BARRIER(name) AROUND(name, release(&region->barrier), (PASS_BARRIER, __real_GOMP_barrier()))
#define LONE_BARRIER(name) AROUND(name, release(&region->barrier), PASS_BARRIER)

void __wrap_GOMP_barrier(void) { release(&region->barrier), __real_GOMP_barrier(), PASS_BARRIER, __real_GOMP_barrier(); }
BARRIER(GOMP_loop_end) BARRIER(GOMP_sections_end)
LONE_BARRIER(GOMP_barrier_cancel) LONE_BARRIER(GOMP_loop_end_cancel) LONE_BARRIER(GOMP_sections_end_cancel)
LONE_BARRIER(GOMP_single_copy_start) LONE_BARRIER(GOMP_single_copy_end)

ENTER(GOMP_critical_start, &critical) LEAVE(GOMP_critical_end, &critical)
ENTER(GOMP_atomic_start, &critical) LEAVE(GOMP_atomic_end, &critical)
ENTER(GOMP_critical_name_start, a) LEAVE(GOMP_critical_name_end, a)
ENTER(GOMP_ordered_start, &ordered) LEAVE(GOMP_ordered_end, &ordered)
ENTER(GOMP_doacross_wait, &ordered) LEAVE(GOMP_doacross_post, &ordered)
ENTER(GOMP_doacross_ull_wait, &ordered) LEAVE(GOMP_doacross_ull_post, &ordered)
ENTER(GOMP_taskwait, &tasks_done) ENTER(GOMP_taskwait_depend, &tasks_done) ENTER(GOMP_taskgroup_end, &tasks_done)
LEAVE(omp_fulfill_event, &tasks_done)

/* Fortran's names end in an underscore. */
#define LOCKS(kind) ENTER(omp_set_##kind, a) ENTER(omp_test_##kind, a) LEAVE(omp_unset_##kind, a)
LOCKS(lock) LOCKS(nest_lock) LOCKS(lock_) LOCKS(nest_lock_)

enum { TASK_DEPEND = 1 << 3, TASK_DETACH = 1 << 13 };

/* What the library is given in place of a task's data, which follows it in the library's copy. */
struct task {
    /* The library itself uses the first words of the data: for a loop's bounds, its reductions, or an event. */
    word first[3];
    void (*body)(void *), (*copy)(void *, void *);
    void *data;
    size_t len, offset;
    bool is_loop, depends, is_detached;
};

void *__real_memcpy(void *, const void *, size_t);

static void copy_task(void *to, void *from) {
    struct task *task = to;
    *task = *(struct task *)from;
    if (task->is_detached) *(word *)task->data = task->first[0];
    if (task->copy) task->copy((char *)to + task->offset, task->data);
    else if (task->len) __real_memcpy((char *)to + task->offset, task->data, task->len);
    release(task);
}

static void run_task(void *own) {
    struct task *task = own;
    acquire(task);
    if (task->depends) acquire(&tasks_done);
    if (task->is_loop) __real_memcpy((char *)own + task->offset, task->first, 2 * sizeof(word));
    task->body((char *)own + task->offset);
    release(&tasks_done);
}

/* The flags of a task follow its `if` clause, and those of a loop come first. */
#define TASK(name, is_loop, flags)                                                                            \
    WRAP(name, void (*body)(void *), void *data, void (*copy)(void *, void *), size_t len, size_t align, MORE) { \
        align = align > sizeof(word) ? align : sizeof(word);                                                  \
        size_t offset = (sizeof(struct task) + align - 1) / align * align;                                    \
        bool depends = (size_t)flags & TASK_DEPEND, is_detached = !is_loop && data && (size_t)flags & TASK_DETACH; \
        struct task task = {{0}, body, copy, data, len, offset, is_loop, depends, is_detached};               \
        if (is_loop) __real_memcpy(task.first, data, len < sizeof task.first ? len : sizeof task.first);      \
        word result = __real_##name(run_task, &task, copy_task, offset + len, align, PASSED);                 \
        if (is_loop) acquire(&tasks_done);                                                                    \
        return result;                                                                                        \
    }

TASK(GOMP_task, false, b) TASK(GOMP_taskloop, true, a) TASK(GOMP_taskloop_ull, true, a)
