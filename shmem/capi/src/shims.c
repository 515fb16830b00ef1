/* What Rust cannot say: a variadic function, and long double as a value. See shims.rs. */
#define SHMEM_NO_INLINE
#include <shmem.h>

_Static_assert(sizeof(long double) == 16, "LongDouble has 16 bytes");

void ferrite_pcontrol(const char *call, int level);

void shmem_pcontrol(int level, ...) { ferrite_pcontrol(__func__, level); }

void ferrite_longdouble_p(const char *call, shmem_ctx_t ctx, long double *dest, const long double *value, int pe);
void ferrite_longdouble_g(const char *call, shmem_ctx_t ctx, long double *value, const long double *source, int pe);

void shmem_longdouble_p(long double *dest, long double value, int pe) {
    ferrite_longdouble_p(__func__, SHMEM_CTX_DEFAULT, dest, &value, pe);
}

void shmem_ctx_longdouble_p(shmem_ctx_t ctx, long double *dest, long double value, int pe) {
    ferrite_longdouble_p(__func__, ctx, dest, &value, pe);
}

long double shmem_longdouble_g(const long double *source, int pe) {
    long double value;
    ferrite_longdouble_g(__func__, SHMEM_CTX_DEFAULT, &value, source, pe);
    return value;
}

long double shmem_ctx_longdouble_g(shmem_ctx_t ctx, const long double *source, int pe) {
    long double value;
    ferrite_longdouble_g(__func__, ctx, &value, source, pe);
    return value;
}

/* The runtime's own buffers need not be aligned for the type. A quad is Fortran's REAL*16. */
typedef long double longdouble __attribute__((aligned(1)));
#if __LDBL_MANT_DIG__ == 113
typedef longdouble quad;
#else
typedef __float128 quad __attribute__((aligned(1)));
#endif

#define KERNEL(T, name, combined)                                             \
    void ferrite_##T##_##name(T *out, const T *a, const T *b, size_t count) { \
        for (size_t i = 0; i < count; i++) out[i] = combined;                 \
    }

#define KERNELS(T)                             \
    KERNEL(T, max, b[i] > a[i] ? b[i] : a[i])  \
    KERNEL(T, min, b[i] < a[i] ? b[i] : a[i])  \
    KERNEL(T, sum, a[i] + b[i])                \
    KERNEL(T, prod, a[i] * b[i])

KERNELS(longdouble)
KERNELS(quad)
