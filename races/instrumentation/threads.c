/* How POSIX and C11 threads synchronize. */
#include "hooks.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Defines the C library's `name` anew, without clashing with its declaration. */
#define REPLACE(name)                                                \
    int replaced_##name(word a, word b, word c, word d) __asm__(#name); \
    int replaced_##name(word a, word b, word c, word d)
#define CALL(name, ...) NEXT(int (*)(word, word, word, word), name)(__VA_ARGS__)

#define LOCK(name)                           \
    REPLACE(name) {                          \
        int failure = CALL(name, a, b, c, d); \
        if (!failure) acquire(a);            \
        return failure;                      \
    }
#define UNLOCK(name) \
    REPLACE(name) { return release(a), CALL(name, a, b, c, d); }
/* A condition variable's wait lets go of its mutex for a while. */
#define WAIT(name)                            \
    REPLACE(name) {                           \
        release(b);                           \
        int failure = CALL(name, a, b, c, d); \
        return acquire(b), failure;           \
    }

LOCK(pthread_mutex_lock) LOCK(pthread_mutex_trylock) LOCK(pthread_mutex_timedlock) LOCK(pthread_mutex_clocklock)
LOCK(pthread_rwlock_rdlock) LOCK(pthread_rwlock_tryrdlock) LOCK(pthread_rwlock_timedrdlock) LOCK(pthread_rwlock_clockrdlock)
LOCK(pthread_rwlock_wrlock) LOCK(pthread_rwlock_trywrlock) LOCK(pthread_rwlock_timedwrlock) LOCK(pthread_rwlock_clockwrlock)
LOCK(pthread_spin_lock) LOCK(pthread_spin_trylock) LOCK(mtx_lock) LOCK(mtx_trylock) LOCK(mtx_timedlock)
LOCK(sem_wait) LOCK(sem_trywait) LOCK(sem_timedwait) LOCK(sem_clockwait)
UNLOCK(pthread_mutex_unlock) UNLOCK(pthread_rwlock_unlock) UNLOCK(pthread_spin_unlock) UNLOCK(mtx_unlock) UNLOCK(sem_post)
WAIT(pthread_cond_wait) WAIT(pthread_cond_timedwait) WAIT(pthread_cond_clockwait) WAIT(cnd_wait) WAIT(cnd_timedwait)
/* A thread releases its own id as it ends. */
LOCK(pthread_join) LOCK(pthread_tryjoin_np) LOCK(pthread_timedjoin_np) LOCK(pthread_clockjoin_np) LOCK(thrd_join)

/* The second wait keeps a quick thread from releasing the barrier again before a slow one has acquired it. The first's
 * serial thread may destroy the barrier, so the second's is the one that is told so. */
REPLACE(pthread_barrier_wait) {
    release(a);
    CALL(pthread_barrier_wait, a, b, c, d);
    acquire(a);
    return CALL(pthread_barrier_wait, a, b, c, d);
}

static __thread struct once {
    word control, routine;
} once;

static void run_once(void) {
    struct once own = once;
    ((void (*)(void))own.routine)();
    release(own.control);
}

#define ONCE(name)                                   \
    REPLACE(name) {                                  \
        once = (struct once){a, b};                  \
        int failure = CALL(name, a, run_once, c, d); \
        return acquire(a), failure;                  \
    }

ONCE(pthread_once) ONCE(call_once)

static pthread_key_t ending;

/* It asks to be run again, so that it comes after the program's own destructors. */
static void end_thread(void *round) {
    if ((size_t)round < 3) {
        pthread_setspecific(ending, (char *)round + 1);
    } else {
        release((void *)pthread_self());
        ferrite_races_event(NULL, 0, NULL, END_THREAD);
    }
}

static void make_key(void) { pthread_key_create(&ending, end_thread); }

struct start {
    word routine, argument;
};

static void *start_thread(void *given) {
    static pthread_once_t key_made = PTHREAD_ONCE_INIT;
    acquire(given);
    struct start start = *(struct start *)given;
    free(given);
    CALL(pthread_once, &key_made, make_key, NULL, NULL);
    pthread_setspecific(ending, (void *)1);

    /* The stack may have been another thread's. */
    pthread_attr_t attributes;
    if (!pthread_getattr_np(pthread_self(), &attributes)) {
        void *stack;
        size_t len;
        if (!pthread_attr_getstack(&attributes, &stack, &len)) ferrite_races_event(stack, len, NULL, NEW_STACK);
        pthread_attr_destroy(&attributes);
    }
    return ((void *(*)(void *))start.routine)(start.argument);
}

#define CREATE(name, routine, argument, no_memory)      \
    REPLACE(name) {                                     \
        struct start *start = malloc(sizeof *start);    \
        if (!start) return no_memory;                   \
        *start = (struct start){routine, argument};     \
        routine = start_thread, argument = start;       \
        ferrite_races_event(NULL, 0, NULL, SPAWN);      \
        release(start);                                 \
        int failure = CALL(name, a, b, c, d);           \
        if (failure) free(start);                       \
        return failure;                                 \
    }

enum { THRD_NOMEM = 3 };
CREATE(pthread_create, c, d, EAGAIN)
CREATE(thrd_create, b, c, THRD_NOMEM)
