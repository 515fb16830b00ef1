/* What the API tests share. Each is also valid C++, to test the overloads. */
#include <shmemx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                                                        \
    do {                                                                                        \
        if (!(condition)) {                                                                     \
            fprintf(stderr, "PE %d: %s:%d: %s: %s\n", me, __FILE__, __LINE__, __func__, #condition); \
            exit(1);                                                                            \
        }                                                                                       \
    } while (0)

#define FOR(i, count) for (int i = 0; i < (int)(count); i++)

static int me, npes, left, right;

/* The world in reverse order, so that a call which ignores its team or context goes astray. */
static shmem_team_t reversed;
static shmem_ctx_t reversed_ctx;

static inline int mirror(int pe) { return npes - 1 - pe; }

/* Sets the variables above, once the library is up. */
static inline void meet(void) {
    me = shmem_my_pe();
    npes = shmem_n_pes();
    left = (me + npes - 1) % npes;
    right = (me + 1) % npes;
    CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, npes - 1, -1, npes, NULL, 0, &reversed) == 0);
    CHECK(shmem_team_create_ctx(reversed, 0, &reversed_ctx) == 0);
}

static inline void begin(void) {
    shmem_init();
    meet();
}

static inline int end(void) {
    shmem_finalize();
    if (me == 0) puts("ok");
    return 0;
}

/* Makes one PE late, to expose those that do not wait for it. */
static inline void delay(int pe) {
    if (me == pe) usleep(20000);
}

/* Element i of a PE's data, with no zero byte in it. Element -1 is 0, like untouched memory. */
#define VALUE(T, pe, i) ((T)((i) < 0 ? 0 : 0x0101010101010101ULL * (uint64_t)(((pe) * 31 + (i)) % 127 + 1)))

/* The index in the source that a strided copy puts at index i of its dest, or -1. */
static inline int origin(int i, int dst, int sst, int bsize, int nblocks) {
    return i / dst < nblocks && i % dst < bsize ? i / dst * sst + i % dst : -1;
}

/* With -DGENERIC, typed calls are made through the C11 generics or the C++ overloads. */
#ifdef GENERIC
#define TYPED(NAME, op) shmem_##op
#define TYPEDX(NAME, op) shmemx_##op
#define TYPED_CTX(NAME, op) shmem_##op
#else
#define TYPED(NAME, op) shmem_##NAME##_##op
#define TYPEDX(NAME, op) shmemx_##NAME##_##op
#define TYPED_CTX(NAME, op) shmem_ctx_##NAME##_##op
#endif

/* Four ways to make a call whose target is the PE to the right, and the quiet for each. */
#define plain(NAME, op, tail, ...) TYPED(NAME, op##tail)(__VA_ARGS__, right)
#define on_ctx(NAME, op, tail, ...) TYPED_CTX(NAME, op##tail)(reversed_ctx, __VA_ARGS__, mirror(right))
#define sized(BITS, op, tail, ...) shmem_##op##BITS##tail(__VA_ARGS__, right)
#define sized_on_ctx(BITS, op, tail, ...) shmem_ctx_##op##BITS##tail(reversed_ctx, __VA_ARGS__, mirror(right))
#define QUIET(form) QUIET_##form
#define QUIET_plain shmem_quiet()
#define QUIET_sized shmem_quiet()
#define QUIET_on_ctx shmem_ctx_quiet(reversed_ctx)
#define QUIET_sized_on_ctx shmem_ctx_quiet(reversed_ctx)

/* Sets of types, written out here so that the tests do not take them from the library's table. */
#define BITWISE_NBI_TYPES(X, a)                                                                 \
    X(unsigned, uint, a) X(unsigned long, ulong, a) X(unsigned long long, ulonglong, a)         \
    X(int32_t, int32, a) X(int64_t, int64, a) X(uint32_t, uint32, a) X(uint64_t, uint64, a)
#define BITWISE_AMO_TYPES(X, a) BITWISE_NBI_TYPES(X, a) X(int, int, a) X(long, long, a) X(long long, longlong, a)
#define AMO_TYPES(X, a) BITWISE_AMO_TYPES(X, a) X(size_t, size, a) X(ptrdiff_t, ptrdiff, a)
#define EXTENDED_AMO_TYPES(X, a) AMO_TYPES(X, a) X(float, float, a) X(double, double, a)
#define SYNC_TYPES(X, a) AMO_TYPES(X, a) X(short, short, a) X(unsigned short, ushort, a)
#define BITWISE_TYPES(X, a)                                                                     \
    BITWISE_AMO_TYPES(X, a) X(size_t, size, a) X(short, short, a) X(unsigned short, ushort, a)  \
    X(unsigned char, uchar, a) X(int8_t, int8, a) X(int16_t, int16, a) X(uint8_t, uint8, a)     \
    X(uint16_t, uint16, a)
#define REAL_TYPES(X, a) X(float, float, a) X(double, double, a) X(long double, longdouble, a)
#define STANDARD_TYPES(X, a)                                                                    \
    BITWISE_TYPES(X, a) REAL_TYPES(X, a) X(char, char, a) X(signed char, schar, a) X(ptrdiff_t, ptrdiff, a)
#define COMPLEX_TYPES(X, a) X(float _Complex, complexf, a) X(double _Complex, complexd, a)
#define OLD_INTEGER_TYPES(X, a) X(short, short, a) X(int, int, a) X(long, long, a) X(long long, longlong, a)
#define BIT_SIZES(X, a)                                                                         \
    X(uint8_t, 8, a) X(uint16_t, 16, a) X(uint32_t, 32, a) X(uint64_t, 64, a) X(__uint128_t, 128, a)
#define SIZES(X, a) BIT_SIZES(X, a) X(uint8_t, mem, a)

/* With -DFEW_TYPES, the atomics' tests are small enough to optimize. */
#ifdef FEW_TYPES
#undef BITWISE_NBI_TYPES
#undef BITWISE_AMO_TYPES
#undef AMO_TYPES
#define BITWISE_NBI_TYPES(X, a) X(unsigned, uint, a)
#define BITWISE_AMO_TYPES(X, a) X(long, long, a)
#define AMO_TYPES BITWISE_AMO_TYPES
#endif
