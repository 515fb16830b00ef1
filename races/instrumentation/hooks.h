/* What `oshcc --races` links into a program, so that libshmem hears of its loads, its stores and its threads.
 *
 * It is C because it must know each caller's address and stand in for functions of the C library. It decides nothing.
 *
 *   accesses.c   what -fsanitize=thread calls; memcpy and memset; free
 *   threads.c    POSIX and C11 threads
 *   guards.c     C++'s static variables
 *   gomp.c       OpenMP, by GCC's library
 *   ompt.c       OpenMP, by LLVM's or Intel's
 *
 * The linker sends the program's calls of NAME to each __wrap_NAME here. What other libraries call for the program, such
 * as pthread_create, is defined under its own name instead. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

/* Programs keep these for ever. They are defined in shmem/capi/src/races.rs. */
enum event {
    ATTACH, RELEASE, ACQUIRE, FREE, NEW_STACK, END_THREAD, ATOMIC_LOAD, ATOMIC_STORE, COPY_FROM, COPY_TO, SET, SPAWN
};
void ferrite_races_load(const volatile void *address, size_t len, void *site);
void ferrite_races_store(const volatile void *address, size_t len, void *site);
void ferrite_races_event(const volatile void *address, size_t len, void *site, enum event event);

#define SITE __builtin_return_address(0)

/* Whoever acquires a key comes after all that its releasers did before. Any address will do as one. */
static inline void release(const volatile void *key) { ferrite_races_event(key, 0, NULL, RELEASE); }
static inline void acquire(const volatile void *key) { ferrite_races_event(key, 0, NULL, ACQUIRE); }

/* An integer or a pointer that is only passed on. Passing more arguments than a function takes does no harm. */
typedef void *word;

/* The C library's function of that name. For condition variables, dlsym may find a long obsolete version. */
static inline void *look_up(void **cache, const char *name) {
    void *function = __atomic_load_n(cache, __ATOMIC_RELAXED);
    if (!function) {
        if (!__builtin_strncmp(name, "pthread_cond_", 13)) function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
        if (!function) function = dlsym(RTLD_NEXT, name);
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    }
    return function;
}

#define NEXT(type, name)                 \
    ({                                   \
        static void *cache;              \
        (type) look_up(&cache, #name);   \
    })
