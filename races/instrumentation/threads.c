/* How POSIX and C11 threads synchronize. */
#include "hooks.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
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

/* Lets only one round's threads at a barrier. It outlives the barrier, which a thread may destroy while others leave. */
static struct turnstile {
    word barrier;
    unsigned count;
    sem_t places;
    struct turnstile *next;
} *turnstiles;

static struct turnstile *turnstile_of(word barrier) {
    struct turnstile *each = __atomic_load_n(&turnstiles, __ATOMIC_ACQUIRE);
    while (each && each->barrier != barrier) each = each->next;
    return each;
}

static void take_place(struct turnstile *at) {
    while (CALL(sem_wait, &at->places, NULL, NULL, NULL)) {}
}

static void give_place(struct turnstile *at) { CALL(sem_post, &at->places, NULL, NULL, NULL); }

REPLACE(pthread_barrier_init) {
    int failure = CALL(pthread_barrier_init, a, b, c, d);
    if (failure) return failure;
    struct turnstile *at = turnstile_of(a);
    if (!at) {
        if (!(at = calloc(1, sizeof *at))) return ENOMEM;
        at->barrier = a;
        sem_init(&at->places, 0, 0);
        while (!__atomic_compare_exchange_n(&turnstiles, &at->next, at, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {}
    }
    for (; at->count < (unsigned)(size_t)c; at->count++) give_place(at);
    for (; at->count > (unsigned)(size_t)c; at->count--) take_place(at);
    return 0;
}

/* The second wait keeps a quick thread from releasing the barrier again before a slow one has acquired it. The first's
 * serial thread may destroy the barrier, so the second's is the one that is told so. */
REPLACE(pthread_barrier_wait) {
    struct turnstile *at = turnstile_of(a); /* none if another process made the barrier */
    if (at) take_place(at);
    release(a);
    CALL(pthread_barrier_wait, a, b, c, d);
    acquire(a);
    int outcome = CALL(pthread_barrier_wait, a, b, c, d);
    if (at) give_place(at);
    return outcome;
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
