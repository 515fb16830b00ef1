/* The program's loads and stores, as gcc and clang announce them under -fsanitize=thread; its copies; and free. */
#include "hooks.h"

#include <malloc.h>
#include <stdint.h>

void __tsan_init(void) {}
void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}
void __tsan_ignore_thread_begin(void) {}
void __tsan_ignore_thread_end(void) {}

__attribute__((constructor(101))) static void attach(void) { ferrite_races_event(NULL, 0, NULL, ATTACH); }

#define ACCESSES(prefix, len)                                                                      \
    void __tsan_##prefix##read##len(void *address) { ferrite_races_load(address, len, SITE); }     \
    void __tsan_##prefix##write##len(void *address) { ferrite_races_store(address, len, SITE); }   \
    void __tsan_##prefix##read_write##len(void *address) { ferrite_races_store(address, len, SITE); }
#define OF_LENGTH(len) ACCESSES(, len) ACCESSES(unaligned_, len) ACCESSES(volatile_, len) ACCESSES(unaligned_volatile_, len)

OF_LENGTH(1)
OF_LENGTH(2)
OF_LENGTH(4)
OF_LENGTH(8)
OF_LENGTH(16)

void __tsan_read_range(void *address, size_t len) { ferrite_races_load(address, len, SITE); }
void __tsan_write_range(void *address, size_t len) { ferrite_races_store(address, len, SITE); }
void __tsan_vptr_read(void **address) { ferrite_races_load(address, sizeof *address, SITE); }

void __tsan_vptr_update(void **address, void *value) {
    if (*address != value) ferrite_races_store(address, sizeof *address, SITE);
}

#define COPY(name, real)                                    \
    void *real(void *, const void *, size_t);               \
    void *name(void *to, const void *from, size_t len) {    \
        ferrite_races_event(from, len, SITE, COPY_FROM);    \
        ferrite_races_event(to, len, SITE, COPY_TO);        \
        return real(to, from, len);                         \
    }
#define FILL(name)                                  \
    void *__real_memset(void *, int, size_t);       \
    void *name(void *to, int byte, size_t len) {    \
        ferrite_races_event(to, len, SITE, SET);    \
        return __real_memset(to, byte, len);        \
    }

COPY(__wrap_memcpy, __real_memcpy)
COPY(__tsan_memcpy, __real_memcpy)
COPY(__wrap_memmove, __real_memmove)
COPY(__tsan_memmove, __real_memmove)
FILL(__wrap_memset)
FILL(__tsan_memset)

/* Looking up a function, or a library's thread-local variable, may free memory. */
static __thread volatile int is_freeing;

static void forget(void *block, void *site) {
    if (block && !is_freeing) {
        is_freeing = 1;
        ferrite_races_event(block, malloc_usable_size(block), site, FREE);
        is_freeing = 0;
    }
}

__attribute__((weak)) void free(void *block) {
    static void *cache;
    void (*next)(void *) = __atomic_load_n(&cache, __ATOMIC_RELAXED);
    if (!next) {
        if (is_freeing) return;
        is_freeing = 1;
        next = look_up(&cache, "free");
        is_freeing = 0;
    }
    forget(block, SITE);
    next(block);
}

__attribute__((weak)) void *realloc(void *block, size_t len) {
    forget(block, SITE);
    return NEXT(void *(*)(void *, size_t), realloc)(block, len);
}

/* Every atomic both releases and acquires, whatever its order, so fences need nothing more. */
void __tsan_atomic_thread_fence(int order) { (void)order, __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int order) { (void)order; }

#define ATOMIC(T, name, event, operation, ...)                 \
    T name(volatile T *address, ##__VA_ARGS__) {               \
        ferrite_races_event(address, sizeof(T), SITE, event);  \
        if (event == ATOMIC_STORE) release(address);           \
        T result = operation;                                  \
        acquire(address);                                      \
        return result;                                         \
    }

/* All are made of a load and a compare-and-swap, which are all that 16 bytes have. */
#define UPDATE(T, name, new, swap)                                  \
    ATOMIC(T, name, ATOMIC_STORE, ({                                \
        T old = *address, seen;                                     \
        while ((seen = swap(address, old, new)) != old) old = seen; \
        old;                                                        \
    }), T value)

#define COMPARE_EXCHANGE(T, name, swap)                                   \
    int name(volatile T *address, T *expected, T value) {                 \
        ferrite_races_event(address, sizeof(T), SITE, ATOMIC_STORE);      \
        release(address);                                                 \
        T wanted = *expected, seen = swap(address, wanted, value);        \
        acquire(address);                                                 \
        if (seen != wanted) *expected = seen;                             \
        return seen == wanted;                                            \
    }

#define ATOMICS(T, bits, load, swap)                                                                  \
    ATOMIC(T, __tsan_atomic##bits##_load, ATOMIC_LOAD, load)                                          \
    UPDATE(T, __tsan_atomic##bits##_store, value, swap)                                               \
    UPDATE(T, __tsan_atomic##bits##_exchange, value, swap)                                            \
    UPDATE(T, __tsan_atomic##bits##_fetch_add, old + value, swap)                                     \
    UPDATE(T, __tsan_atomic##bits##_fetch_sub, old - value, swap)                                     \
    UPDATE(T, __tsan_atomic##bits##_fetch_and, old & value, swap)                                     \
    UPDATE(T, __tsan_atomic##bits##_fetch_or, old | value, swap)                                      \
    UPDATE(T, __tsan_atomic##bits##_fetch_xor, old ^ value, swap)                                     \
    UPDATE(T, __tsan_atomic##bits##_fetch_nand, ~(old & value), swap)                                 \
    ATOMIC(T, __tsan_atomic##bits##_compare_exchange_val, ATOMIC_STORE, swap(address, old, value), T old, T value) \
    COMPARE_EXCHANGE(T, __tsan_atomic##bits##_compare_exchange_strong, swap)                          \
    COMPARE_EXCHANGE(T, __tsan_atomic##bits##_compare_exchange_weak, swap)
#define NARROW_ATOMICS(bits) \
    ATOMICS(uint##bits##_t, bits, __atomic_load_n(address, __ATOMIC_SEQ_CST), __sync_val_compare_and_swap)

NARROW_ATOMICS(8)
NARROW_ATOMICS(16)
NARROW_ATOMICS(32)
NARROW_ATOMICS(64)

#ifdef __x86_64__
__attribute__((target("cx16")))
#endif
static __uint128_t swap_wide(volatile __uint128_t *address, __uint128_t old, __uint128_t value) {
    return __sync_val_compare_and_swap(address, old, value);
}

ATOMICS(__uint128_t, 128, swap_wide(address, 0, 0), swap_wide)
