/* A tool that counts calls. With -DLINKER_WRAPS it is for the linker's --wrap, and otherwise for pshmem.h. */
#include <pshmem.h>
#include <stdio.h>

#ifdef LINKER_WRAPS
#define WRAPPER(name) __wrap_##name
#define REAL(name) __real_##name
#else
#define WRAPPER(name) name
#define REAL(name) p##name
#endif

#define COUNT(R, name, parameters, arguments) \
    static int name##_seen;                   \
    R REAL(name) parameters;                  \
    R WRAPPER(name) parameters {              \
        name##_seen++;                        \
        return REAL(name) arguments;          \
    }

#ifdef __cplusplus
extern "C" {
#endif
COUNT(void, shmem_long_p, (long *dest, long value, int pe), (dest, value, pe))
COUNT(int, shmem_ctx_int_atomic_fetch_add, (shmem_ctx_t ctx, int *dest, int value, int pe), (ctx, dest, value, pe))
COUNT(void, shmem_getmem, (void *dest, const void *source, size_t nelems, int pe), (dest, source, nelems, pe))
COUNT(int, shmem_my_pe, (void), ())
COUNT(void, shmem_quiet, (void), ())
#ifdef __cplusplus
}
#endif

static __attribute__((destructor)) void report(void) {
    printf("seen: %d p, %d fetch_add, %d getmem, %d my_pe, %d quiet\n", shmem_long_p_seen,
           shmem_ctx_int_atomic_fetch_add_seen, shmem_getmem_seen, shmem_my_pe_seen, shmem_quiet_seen);
}
