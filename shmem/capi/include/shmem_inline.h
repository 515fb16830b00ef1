/*
 * shmem_inline.h: the short path to a PE on the same host, compiled into the program. shmem.h
 * includes this where the compiler is fit for it. Nothing here is for programs to name.
 *
 * A function looks its address up in the library's map, and does the load, store or atomic itself.
 * Whatever the map does not know goes to the library: other hosts, mistakes, calls before init,
 * and every call of a job that is being checked or profiled. So does a call that a tool has wrapped.
 *
 * Names end in _ to stay clear of the program's macros.
 */
#pragma GCC system_header

/*
 * The map. The number in its symbol is the version of these layouts, so a program that was compiled
 * for others does not link or load, and must be recompiled.
 */

enum ferrite_access {
    FERRITE_STORE,   /* stores, and loads that nobody waits for */
    FERRITE_ATOMIC,  /* shut where a network adapter makes the atomics */
    FERRITE_AWAITED, /* results that a loop may wait for: shut in a job with a network to drive */
    FERRITE_POLLED   /* the same, and shut for the PE's own memory, so that the library sees a poll */
};

struct ferrite_segment {
    uintptr_t start_, length_;
    const uintptr_t *shifts_; /* by entry, 1 more than the distance to that PE's copy, or 0 if it is unknown */
};

struct ferrite_map {
    uint32_t my_pe_, n_pes_;
    uint32_t first_;    /* the entries are for the PEs from this host's first to its last */
    uint32_t reach_[3]; /* by kind of access, their number, or 0 if it is shut */
    struct ferrite_segment heap_, statics_;
};

/* What a context's handle points to while the map is open. The size is 0 if only the library knows. */
struct ferrite_ranks {
    uint32_t size_, start_, stride_;
};

/* A pointer, because an executable may be given its own copy of a library's variable. */
extern const struct ferrite_map *const ferrite_map_ __asm__("ferrite_address_map_2");

/*
 * The look-ups of api.table. Each gives the address to work on, or NULL to have the library called.
 * The work is in functions rather than macros, which the compiler would parse a thousand times.
 */

/* A step has no definition outside its callers, so -finstrument-functions must not take its address. */
#define FERRITE_STEP extern __inline__ __attribute__((__gnu_inline__, __always_inline__, __no_instrument_function__))
#define FERRITE_LIKELY(condition_) __builtin_expect(!!(condition_), 1)
#define FERRITE_SMALL 64

/* A call keeps the compiler from moving loads and stores past it, and programs count on that. */
#define FERRITE_BARRIER() __asm__ __volatile__("" ::: "memory")

/* Wrapping a function, however a tool does it, moves it away from its twin. */
FERRITE_STEP int ferrite_is_unwrapped(uintptr_t function_, uintptr_t twin_) {
    /* The compiler may believe that two functions never have one address. */
    __asm__("" : "+r"(function_));
    return function_ == twin_;
}

/* Turns a context's number for a PE into the job's, if the map is open and that is quickly done. */
FERRITE_STEP int ferrite_translate(shmem_ctx_t ctx, uint32_t *pe) {
    const struct ferrite_ranks *ranks_ = (const struct ferrite_ranks *)ctx;
    FERRITE_BARRIER();
    if (ctx == SHMEM_CTX_DEFAULT) return 1;
    if (!FERRITE_LIKELY(ferrite_map_->n_pes_ && ranks_ && *pe < ranks_->size_)) return 0;
    *pe = ranks_->start_ + *pe * ranks_->stride_;
    return 1;
}

/* For a call that names no memory: the map itself. */
FERRITE_STEP void *ferrite_open(uintptr_t function_, uintptr_t twin_, shmem_ctx_t ctx, int access_) {
    uint32_t pe = 0;
    if (!FERRITE_LIKELY(ferrite_translate(ctx, &pe) && ferrite_map_->reach_[access_])) return NULL;
    if (!FERRITE_LIKELY(ferrite_is_unwrapped(function_, twin_))) return NULL;
    if (!ferrite_map_) __builtin_unreachable();
    return (void *)ferrite_map_;
}

FERRITE_STEP int ferrite_holds(const struct ferrite_segment *segment_, const void *addr, size_t size) {
    uintptr_t offset_ = (uintptr_t)addr - segment_->start_;
    return offset_ < segment_->length_ && (size == 1 || offset_ + size <= segment_->length_);
}

/* Where the PE has these bytes. A scalar counts as one byte: aligned, it cannot straddle an end. */
FERRITE_STEP void *ferrite_find(uintptr_t function_, uintptr_t twin_, shmem_ctx_t ctx, int access_,
                                const void *addr, size_t size, uint32_t pe) {
    const struct ferrite_segment *heap_ = &ferrite_map_->heap_, *statics_ = &ferrite_map_->statics_;
    const uintptr_t *shifts_;
    uintptr_t shift_;
    uint32_t entry_;
    if (!FERRITE_LIKELY(ferrite_translate(ctx, &pe))) return NULL;
    /* This test comes first, so that an operation on another host pays for no other. */
    entry_ = pe - ferrite_map_->first_;
    if (!FERRITE_LIKELY(entry_ < ferrite_map_->reach_[access_ == FERRITE_POLLED ? FERRITE_AWAITED : access_])) return NULL;
    if (!FERRITE_LIKELY(ferrite_is_unwrapped(function_, twin_))) return NULL;
    if (ferrite_holds(heap_, addr, size)) shifts_ = heap_->shifts_;
    else if (FERRITE_LIKELY(ferrite_holds(statics_, addr, size))) shifts_ = statics_->shifts_;
    else return NULL;
    /* Relaxed: an entry publishes only a mapping, which the kernel has made for all threads. */
    shift_ = __atomic_load_n(shifts_ + entry_, __ATOMIC_RELAXED);
    if (!FERRITE_LIKELY(shift_ > (access_ == FERRITE_POLLED))) return NULL; /* the PE's own entry is 1 */
    addr = (const void *)((uintptr_t)addr + shift_ - 1);
    if (!addr) __builtin_unreachable();
    return (void *)addr;
}

/* The same for a few elements, of a number known now, that move to or from a local buffer. A buffer
 * at or near NULL is left to the library, which names the call that crashes on it. */
FERRITE_STEP void *ferrite_find_few(uintptr_t function_, uintptr_t twin_, shmem_ctx_t ctx, int access_,
                                    const void *addr, const void *buffer_, size_t nelems, size_t size, uint32_t pe) {
    void *at_;
    if (!__builtin_constant_p(nelems) || nelems - 1 >= FERRITE_SMALL / size) return NULL;
    at_ = ferrite_find(function_, twin_, ctx, access_, addr, nelems * size, pe);
    if (!at_) return NULL;
    if (!FERRITE_LIKELY((uintptr_t)buffer_ >= 65536)) return NULL;
    return at_;
}

/*
 * The actions of api.table, on the address at_. Their orderings are the library's: every atomic
 * acquires and releases, and a blocking get acquires, since what it reads may be a flag.
 */

/* A scalar is moved in one piece, so that a waiter never sees half of it. The ranges may overlap. */
FERRITE_STEP void ferrite_copy(void *dest, const void *source, size_t size) {
    typedef volatile uint64_t __attribute__((__may_alias__, __aligned__(1))) eight_;
    typedef volatile uint32_t __attribute__((__may_alias__, __aligned__(1))) four_;
    typedef volatile uint16_t __attribute__((__may_alias__, __aligned__(1))) two_;
    char bytes_[FERRITE_SMALL];
    if (size == 8) *(eight_ *)dest = *(const eight_ *)source;
    else if (size == 4) *(four_ *)dest = *(const four_ *)source;
    else if (size == 2) *(two_ *)dest = *(const two_ *)source;
    else __builtin_memcpy(dest, __builtin_memcpy(bytes_, source, size), size);
    FERRITE_BARRIER();
}

FERRITE_STEP void ferrite_get(void *dest, const void *source, size_t size) {
    ferrite_copy(dest, source, size);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

/* Makes earlier stores visible before later loads. Some compilers would use mfence, which is slower. */
FERRITE_STEP void ferrite_quiet(void) {
#ifdef __x86_64__
    __asm__ __volatile__("lock {orl $0, -64(%%rsp)|or dword ptr [rsp - 64], 0}" ::: "memory", "cc");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

#define FERRITE_P(T) ({ *(volatile T *)at_ = value; FERRITE_BARRIER(); })
#define FERRITE_G(T) ({ T held_ = *(volatile T *)at_; __atomic_thread_fence(__ATOMIC_ACQUIRE); held_; })
#define FERRITE_FETCH(T) ({ T held_; __atomic_load((T *)at_, &held_, __ATOMIC_ACQUIRE); held_; })
#define FERRITE_SET(T) ({ __atomic_store((T *)at_, &value, __ATOMIC_RELEASE); FERRITE_BARRIER(); })
#define FERRITE_SWAP(T) ({ T held_; __atomic_exchange((T *)at_, &value, &held_, __ATOMIC_ACQ_REL); held_; })
#define FERRITE_COMPARE_SWAP(T) \
    (__atomic_compare_exchange_n((T *)at_, &cond, value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE), cond)
#define FERRITE_UPDATE(T, op, value) __atomic_fetch_##op((T *)at_, value, __ATOMIC_ACQ_REL)

/*
 * Giving a function its inline body. It stays the library's function: a program can take its
 * address, and a tool can define it.
 */

#if defined(__clang__) && defined(__cplusplus)
/* clang++ lets nobody define an inline function again, so here the body is an overload. Its condition
 * makes every call prefer it, and hides it from everything that is not a call. */
enum ferrite_overload { FERRITE_PREFERRED };
#define FERRITE_HEAD(R, name, ...)                                                     \
    extern "C++" inline __attribute__((__always_inline__, __no_instrument_function__)) \
    R name(__VA_ARGS__ __VA_OPT__(, ) ferrite_overload overload_ = FERRITE_PREFERRED)  \
        __attribute__((__enable_if__(overload_ == FERRITE_PREFERRED, "")))
#else
#define FERRITE_HEAD(R, name, ...) extern __inline__ __attribute__((__gnu_inline__)) R name(__VA_ARGS__)
#endif

#if defined(__clang__) && !defined(__cplusplus)
/* clang takes a tool's definition for an inline one too, and would object to its using statics. */
#pragma clang diagnostic ignored "-Wstatic-in-inline"
/* It also takes a call of the function's own symbol for a recursion, unless that is marked as verbatim. */
#define FERRITE_SYMBOL(name) __asm__("\1" #name)
#else
#define FERRITE_SYMBOL(name) __asm__(#name)
#endif

/* Where a call would go. clang would give a stub's address to code that is not position-independent. */
#if defined(__PIC__) || !defined(__clang__)
#define FERRITE_ADDRESS(function_) (uintptr_t)function_
#else
#define FERRITE_ADDRESS(function_) \
    ({ uintptr_t to_; __asm__("mov {%c1@GOTPCREL(%%rip), %0|%0, [rip + %c1@GOTPCREL]}" : "=r"(to_) : "i"(function_)); to_; })
#endif

#define FERRITE_SPREAD(...) __VA_ARGS__
#define FERRITE_INLINE(R, name, parameters_, arguments_, look_up_, what_, action_)                                  \
    FERRITE_API extern __typeof__(name) ferrite_##name FERRITE_SYMBOL(name), ferrite_p##name FERRITE_SYMBOL(p##name); \
    FERRITE_HEAD(R, name, FERRITE_SPREAD parameters_) {                                                             \
        void *at_ = look_up_(FERRITE_ADDRESS(ferrite_##name), FERRITE_ADDRESS(ferrite_p##name), FERRITE_SPREAD what_); \
        return at_ ? (R)(action_) : ferrite_##name arguments_;                                                      \
    }

/* Generated from api.table: inline */

FERRITE_INLINE(int, shmem_my_pe, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_STORE), ferrite_map_->my_pe_)
FERRITE_INLINE(int, shmem_n_pes, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_STORE), ferrite_map_->n_pes_)
FERRITE_INLINE(void *, shmem_ptr, (const void *dest, int pe), (dest, pe),
    ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, 1, pe), at_)
FERRITE_INLINE(int, _my_pe, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_STORE), ferrite_map_->my_pe_)
FERRITE_INLINE(int, _num_pes, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_STORE), ferrite_map_->n_pes_)
FERRITE_INLINE(void, shmem_fence, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED), __atomic_thread_fence(__ATOMIC_ACQ_REL))
FERRITE_INLINE(void, shmem_ctx_fence, (shmem_ctx_t ctx), (ctx),
    ferrite_open, (ctx, FERRITE_AWAITED), __atomic_thread_fence(__ATOMIC_ACQ_REL))
FERRITE_INLINE(void, shmem_quiet, (), (),
    ferrite_open, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED), ferrite_quiet())
FERRITE_INLINE(void, shmem_ctx_quiet, (shmem_ctx_t ctx), (ctx),
    ferrite_open, (ctx, FERRITE_AWAITED), ferrite_quiet())

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_compare_swap, (T *dest, T cond, T value, int pe), (dest, cond, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_COMPARE_SWAP(T)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_compare_swap, (shmem_ctx_t ctx, T *dest, T cond, T value, int pe), (ctx, dest, cond, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_COMPARE_SWAP(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch_inc, (T *dest, int pe), (dest, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch_inc, (shmem_ctx_t ctx, T *dest, int pe), (ctx, dest, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch_add, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch_add, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_inc, (T *dest, int pe), (dest, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_inc, (shmem_ctx_t ctx, T *dest, int pe), (ctx, dest, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_add, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_add, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_compare_swap_nbi, (T *fetch, T *dest, T cond, T value, int pe), (fetch, dest, cond, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_COMPARE_SWAP(T)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_compare_swap_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T cond, T value, int pe), (ctx, fetch, dest, cond, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_COMPARE_SWAP(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_inc_nbi, (T *fetch, T *dest, int pe), (fetch, dest, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_inc_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, int pe), (ctx, fetch, dest, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_add_nbi, (T *fetch, T *dest, T value, int pe), (fetch, dest, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_add_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe), (ctx, fetch, dest, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(T, shmem_##NAME##_cswap, (T *dest, T cond, T value, int pe), (dest, cond, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_COMPARE_SWAP(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_finc, (T *dest, int pe), (dest, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(void, shmem_##NAME##_inc, (T *dest, int pe), (dest, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, 1)) \
    FERRITE_INLINE(T, shmem_##NAME##_fadd, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_add, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, add, value)) \

FERRITE_FOR(int, int, sizeof(int))
FERRITE_FOR(long, long, sizeof(long))
FERRITE_FOR(long long, longlong, sizeof(long long))
FERRITE_FOR(unsigned int, uint, sizeof(unsigned int))
FERRITE_FOR(unsigned long, ulong, sizeof(unsigned long))
FERRITE_FOR(unsigned long long, ulonglong, sizeof(unsigned long long))
FERRITE_FOR(int32_t, int32, sizeof(int32_t))
FERRITE_FOR(int64_t, int64, sizeof(int64_t))
FERRITE_FOR(uint32_t, uint32, sizeof(uint32_t))
FERRITE_FOR(uint64_t, uint64, sizeof(uint64_t))
FERRITE_FOR(size_t, size, sizeof(size_t))
FERRITE_FOR(ptrdiff_t, ptrdiff, sizeof(ptrdiff_t))
#undef FERRITE_FOR

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch_and, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch_and, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch_or, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch_or, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch_xor, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, xor, value)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch_xor, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_UPDATE(T, xor, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_and, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_and, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_or, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_or, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_xor, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, xor, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_xor, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_UPDATE(T, xor, value)) \

FERRITE_FOR(int, int, sizeof(int))
FERRITE_FOR(long, long, sizeof(long))
FERRITE_FOR(long long, longlong, sizeof(long long))
FERRITE_FOR(unsigned int, uint, sizeof(unsigned int))
FERRITE_FOR(unsigned long, ulong, sizeof(unsigned long))
FERRITE_FOR(unsigned long long, ulonglong, sizeof(unsigned long long))
FERRITE_FOR(int32_t, int32, sizeof(int32_t))
FERRITE_FOR(int64_t, int64, sizeof(int64_t))
FERRITE_FOR(uint32_t, uint32, sizeof(uint32_t))
FERRITE_FOR(uint64_t, uint64, sizeof(uint64_t))
#undef FERRITE_FOR

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_and_nbi, (T *fetch, T *dest, T value, int pe), (fetch, dest, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_and_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe), (ctx, fetch, dest, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, and, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_or_nbi, (T *fetch, T *dest, T value, int pe), (fetch, dest, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_or_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe), (ctx, fetch, dest, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, or, value)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_xor_nbi, (T *fetch, T *dest, T value, int pe), (fetch, dest, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, xor, value)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_xor_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe), (ctx, fetch, dest, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_UPDATE(T, xor, value)) \

FERRITE_FOR(unsigned int, uint, sizeof(unsigned int))
FERRITE_FOR(unsigned long, ulong, sizeof(unsigned long))
FERRITE_FOR(unsigned long long, ulonglong, sizeof(unsigned long long))
FERRITE_FOR(int32_t, int32, sizeof(int32_t))
FERRITE_FOR(int64_t, int64, sizeof(int64_t))
FERRITE_FOR(uint32_t, uint32, sizeof(uint32_t))
FERRITE_FOR(uint64_t, uint64, sizeof(uint64_t))
#undef FERRITE_FOR

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_fetch, (const T *source, int pe), (source, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_POLLED, source, 1, pe), FERRITE_FETCH(T)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_fetch, (shmem_ctx_t ctx, const T *source, int pe), (ctx, source, pe), \
        ferrite_find, (ctx, FERRITE_POLLED, source, 1, pe), FERRITE_FETCH(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_atomic_swap, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_SWAP(T)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_atomic_swap, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, dest, 1, pe), FERRITE_SWAP(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_set, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_SET(T)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_set, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_ATOMIC, dest, 1, pe), FERRITE_SET(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_fetch_nbi, (T *fetch, const T *source, int pe), (fetch, source, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, source, fetch, 1, 1, pe), *fetch = FERRITE_FETCH(T)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_fetch_nbi, (shmem_ctx_t ctx, T *fetch, const T *source, int pe), (ctx, fetch, source, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, source, fetch, 1, 1, pe), *fetch = FERRITE_FETCH(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_atomic_swap_nbi, (T *fetch, T *dest, T value, int pe), (fetch, dest, value, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_SWAP(T)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_atomic_swap_nbi, (shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe), (ctx, fetch, dest, value, pe), \
        ferrite_find_few, (ctx, FERRITE_ATOMIC, dest, fetch, 1, 1, pe), *fetch = FERRITE_SWAP(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_fetch, (const T *source, int pe), (source, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_POLLED, source, 1, pe), FERRITE_FETCH(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_set, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_ATOMIC, dest, 1, pe), FERRITE_SET(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_swap, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, dest, 1, pe), FERRITE_SWAP(T)) \

FERRITE_FOR(float, float, sizeof(float))
FERRITE_FOR(double, double, sizeof(double))
FERRITE_FOR(int, int, sizeof(int))
FERRITE_FOR(long, long, sizeof(long))
FERRITE_FOR(long long, longlong, sizeof(long long))
FERRITE_FOR(unsigned int, uint, sizeof(unsigned int))
FERRITE_FOR(unsigned long, ulong, sizeof(unsigned long))
FERRITE_FOR(unsigned long long, ulonglong, sizeof(unsigned long long))
FERRITE_FOR(int32_t, int32, sizeof(int32_t))
FERRITE_FOR(int64_t, int64, sizeof(int64_t))
FERRITE_FOR(uint32_t, uint32, sizeof(uint32_t))
FERRITE_FOR(uint64_t, uint64, sizeof(uint64_t))
FERRITE_FOR(size_t, size, sizeof(size_t))
FERRITE_FOR(ptrdiff_t, ptrdiff, sizeof(ptrdiff_t))
#undef FERRITE_FOR

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(void, shmem_put##NAME, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_put##NAME, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_get##NAME, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, source, dest, nelems, SIZE, pe), ferrite_get(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_get##NAME, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_AWAITED, source, dest, nelems, SIZE, pe), ferrite_get(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_put##NAME##_nbi, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_put##NAME##_nbi, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_get##NAME##_nbi, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, source, dest, nelems, SIZE, pe), ferrite_copy(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_get##NAME##_nbi, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, source, dest, nelems, SIZE, pe), ferrite_copy(dest, at_, nelems * SIZE)) \

FERRITE_FOR(void, mem, 1)
FERRITE_FOR(void, 8, 1)
FERRITE_FOR(void, 16, 2)
FERRITE_FOR(void, 32, 4)
FERRITE_FOR(void, 64, 8)
FERRITE_FOR(void, 128, 16)
#undef FERRITE_FOR

#define FERRITE_FOR(T, NAME, SIZE) \
    FERRITE_INLINE(void, shmem_##NAME##_p, (T *dest, T value, int pe), (dest, value, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, 1, pe), FERRITE_P(T)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_p, (shmem_ctx_t ctx, T *dest, T value, int pe), (ctx, dest, value, pe), \
        ferrite_find, (ctx, FERRITE_STORE, dest, 1, pe), FERRITE_P(T)) \
    FERRITE_INLINE(T, shmem_##NAME##_g, (const T *source, int pe), (source, pe), \
        ferrite_find, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, source, 1, pe), FERRITE_G(T)) \
    FERRITE_INLINE(T, shmem_ctx_##NAME##_g, (shmem_ctx_t ctx, const T *source, int pe), (ctx, source, pe), \
        ferrite_find, (ctx, FERRITE_AWAITED, source, 1, pe), FERRITE_G(T)) \
    FERRITE_INLINE(void, shmem_##NAME##_put, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_put, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_##NAME##_get, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_AWAITED, source, dest, nelems, SIZE, pe), ferrite_get(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_get, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_AWAITED, source, dest, nelems, SIZE, pe), ferrite_get(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_##NAME##_put_nbi, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_put_nbi, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, dest, source, nelems, SIZE, pe), ferrite_copy(at_, source, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_##NAME##_get_nbi, (T *dest, const T *source, size_t nelems, int pe), (dest, source, nelems, pe), \
        ferrite_find_few, (SHMEM_CTX_DEFAULT, FERRITE_STORE, source, dest, nelems, SIZE, pe), ferrite_copy(dest, at_, nelems * SIZE)) \
    FERRITE_INLINE(void, shmem_ctx_##NAME##_get_nbi, (shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe), (ctx, dest, source, nelems, pe), \
        ferrite_find_few, (ctx, FERRITE_STORE, source, dest, nelems, SIZE, pe), ferrite_copy(dest, at_, nelems * SIZE)) \

FERRITE_FOR(float, float, sizeof(float))
FERRITE_FOR(double, double, sizeof(double))
FERRITE_FOR(long double, longdouble, sizeof(long double))
FERRITE_FOR(char, char, sizeof(char))
FERRITE_FOR(signed char, schar, sizeof(signed char))
FERRITE_FOR(short, short, sizeof(short))
FERRITE_FOR(int, int, sizeof(int))
FERRITE_FOR(long, long, sizeof(long))
FERRITE_FOR(long long, longlong, sizeof(long long))
FERRITE_FOR(unsigned char, uchar, sizeof(unsigned char))
FERRITE_FOR(unsigned short, ushort, sizeof(unsigned short))
FERRITE_FOR(unsigned int, uint, sizeof(unsigned int))
FERRITE_FOR(unsigned long, ulong, sizeof(unsigned long))
FERRITE_FOR(unsigned long long, ulonglong, sizeof(unsigned long long))
FERRITE_FOR(int8_t, int8, sizeof(int8_t))
FERRITE_FOR(int16_t, int16, sizeof(int16_t))
FERRITE_FOR(int32_t, int32, sizeof(int32_t))
FERRITE_FOR(int64_t, int64, sizeof(int64_t))
FERRITE_FOR(uint8_t, uint8, sizeof(uint8_t))
FERRITE_FOR(uint16_t, uint16, sizeof(uint16_t))
FERRITE_FOR(uint32_t, uint32, sizeof(uint32_t))
FERRITE_FOR(uint64_t, uint64, sizeof(uint64_t))
FERRITE_FOR(size_t, size, sizeof(size_t))
FERRITE_FOR(ptrdiff_t, ptrdiff, sizeof(ptrdiff_t))
#undef FERRITE_FOR

/* End of inline */
