/*
 * shmem.h: OpenSHMEM 1.6, as implemented by Ferrite.
 *
 * Types and constants come first, then the functions by chapter of the specification, and last
 * their inline forms, the C11 generics and the C++ overloads. Names that start with FERRITE_ or
 * ferrite_ are this header's own, apart from FERRITE_SHMEM_VERSION.
 */
#ifndef FERRITE_SHMEM_H
#define FERRITE_SHMEM_H

#include <stddef.h>
#include <stdint.h>

/* The specification gives its deprecated names a leading underscore. */
#if defined(__clang__) && defined(__has_warning)
#pragma clang diagnostic push
#if __has_warning("-Wreserved-identifier")
#pragma clang diagnostic ignored "-Wreserved-identifier"
#elif __has_warning("-Wreserved-id-macro")
#pragma clang diagnostic ignored "-Wreserved-id-macro"
#endif
#endif

/* The predefined handles are expanded in the program's own code, which may forbid C's casts. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define FERRITE_HANDLE(T, number) reinterpret_cast<T>(number)
#define FERRITE_NO_HANDLE(T, zero) static_cast<T>(nullptr)
#else
#define FERRITE_HANDLE(T, number) (T)number
#define FERRITE_NO_HANDLE(T, zero) (T)zero
#endif

typedef struct ferrite_team *shmem_team_t;
typedef struct ferrite_ctx *shmem_ctx_t;

typedef struct {
    int num_contexts;
} shmem_team_config_t;

typedef struct {
    size_t total_ops;
} shmem_ctx_session_config_t;

/* Generated from api.table: constants */

/* The version of the specification, and Ferrite's own as 10000 * major + 100 * minor + patch. */
#define SHMEM_MAJOR_VERSION 1
#define SHMEM_MINOR_VERSION 6
#define SHMEM_MAX_NAME_LEN 256
#define SHMEM_VENDOR_STRING "Ferrite OpenSHMEM"
#define FERRITE_SHMEM_VERSION 100

/* Thread levels. */
#define SHMEM_THREAD_SINGLE 0
#define SHMEM_THREAD_FUNNELED 1
#define SHMEM_THREAD_SERIALIZED 2
#define SHMEM_THREAD_MULTIPLE 3

/* Hints for shmem_malloc_with_hints. */
#define SHMEM_MALLOC_ATOMICS_REMOTE 1L
#define SHMEM_MALLOC_SIGNAL_REMOTE 2L

/* Teams, and the mask of their configuration. */
#define SHMEM_TEAM_INVALID (FERRITE_NO_HANDLE(shmem_team_t, 0))
#define SHMEM_TEAM_WORLD (FERRITE_HANDLE(shmem_team_t, 1))
#define SHMEM_TEAM_SHARED (FERRITE_HANDLE(shmem_team_t, 2))
#define SHMEM_TEAM_NUM_CONTEXTS 1L

/* Contexts and their options. */
#define SHMEM_CTX_INVALID (FERRITE_NO_HANDLE(shmem_ctx_t, 0))
#define SHMEM_CTX_DEFAULT (FERRITE_HANDLE(shmem_ctx_t, 1))
#define SHMEM_CTX_SERIALIZED 1L
#define SHMEM_CTX_PRIVATE 2L
#define SHMEM_CTX_NOSTORE 4L

/* Sessions: an option, and the mask of their configuration. */
#define SHMEM_CTX_SESSION_BATCH 1L
#define SHMEM_CTX_SESSION_TOTAL_OPS 1L

/* How a put updates its signal. */
#define SHMEM_SIGNAL_SET 0
#define SHMEM_SIGNAL_ADD 1

/* Comparisons for waits and tests. */
#define SHMEM_CMP_EQ 0
#define SHMEM_CMP_NE 1
#define SHMEM_CMP_GT 2
#define SHMEM_CMP_GE 3
#define SHMEM_CMP_LT 4
#define SHMEM_CMP_LE 5

/* Work arrays of the active-set collectives. */
#define SHMEM_SYNC_VALUE 0L
#define SHMEM_SYNC_SIZE 64
#define SHMEM_BARRIER_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_BCAST_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_COLLECT_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_REDUCE_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_ALLTOALL_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_ALLTOALLS_SYNC_SIZE SHMEM_SYNC_SIZE
#define SHMEM_REDUCE_MIN_WRKDATA_SIZE 16

/* Deprecated spellings. */
#define _SHMEM_SYNC_VALUE SHMEM_SYNC_VALUE
#define _SHMEM_BCAST_SYNC_SIZE SHMEM_BCAST_SYNC_SIZE
#define _SHMEM_REDUCE_SYNC_SIZE SHMEM_REDUCE_SYNC_SIZE
#define _SHMEM_BARRIER_SYNC_SIZE SHMEM_BARRIER_SYNC_SIZE
#define _SHMEM_COLLECT_SYNC_SIZE SHMEM_COLLECT_SYNC_SIZE
#define _SHMEM_REDUCE_MIN_WRKDATA_SIZE SHMEM_REDUCE_MIN_WRKDATA_SIZE
#define _SHMEM_MAJOR_VERSION SHMEM_MAJOR_VERSION
#define _SHMEM_MINOR_VERSION SHMEM_MINOR_VERSION
#define _SHMEM_MAX_NAME_LEN SHMEM_MAX_NAME_LEN
#define _SHMEM_VENDOR_STRING SHMEM_VENDOR_STRING
#define _SHMEM_CMP_EQ SHMEM_CMP_EQ
#define _SHMEM_CMP_NE SHMEM_CMP_NE
#define _SHMEM_CMP_LT SHMEM_CMP_LT
#define _SHMEM_CMP_LE SHMEM_CMP_LE
#define _SHMEM_CMP_GT SHMEM_CMP_GT
#define _SHMEM_CMP_GE SHMEM_CMP_GE

/* End of constants */

/* shmem4py replaces these calls with fallbacks of its own, unless it is told that they exist. */
#ifdef Py_PYTHON_H
#define PySHMEM_HAVE_SHMEM_CTX_INVALID 1
#define PySHMEM_HAVE_shmem_alltoall 1
#define PySHMEM_HAVE_shmem_alltoallmem 1
#define PySHMEM_HAVE_shmem_alltoalls 1
#define PySHMEM_HAVE_shmem_alltoallsmem 1
#define PySHMEM_HAVE_shmem_amo_nbi 1
#define PySHMEM_HAVE_shmem_broadcast 1
#define PySHMEM_HAVE_shmem_broadcastmem 1
#define PySHMEM_HAVE_shmem_collect 1
#define PySHMEM_HAVE_shmem_collectmem 1
#define PySHMEM_HAVE_shmem_fcollect 1
#define PySHMEM_HAVE_shmem_fcollectmem 1
#define PySHMEM_HAVE_shmem_malloc_with_hints 1
#define PySHMEM_HAVE_shmem_pcontrol 1
#define PySHMEM_HAVE_shmem_put_signal 1
#define PySHMEM_HAVE_shmem_reduce 1
#define PySHMEM_HAVE_shmem_signal_fetch 1
#define PySHMEM_HAVE_shmem_signal_wait_until 1
#define PySHMEM_HAVE_shmem_team_t 1
#define PySHMEM_HAVE_shmem_wait_test_many 1
#endif

/* Where the compiler can, it calls the library without the extra jump through a PLT stub. */
#if defined(__has_attribute) && !defined(FERRITE_API)
#if __has_attribute(__noplt__)
#define FERRITE_API __attribute__((__noplt__))
#endif
#endif
#ifndef FERRITE_API
#define FERRITE_API
#endif

#ifdef __GNUC__
#define FERRITE_NORETURN __attribute__((__noreturn__))
#define FERRITE_EXTENSION __extension__
#elif defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
#define FERRITE_NORETURN _Noreturn
#define FERRITE_EXTENSION
#else
#define FERRITE_NORETURN
#define FERRITE_EXTENSION
#endif

/* C's complex types, under names that a pedantic C++ compiler accepts too. */
FERRITE_EXTENSION typedef float _Complex ferrite_complexf_t;
FERRITE_EXTENSION typedef double _Complex ferrite_complexd_t;

#ifdef __cplusplus
extern "C" {
#endif

/* Generated from api.table: functions */

/*
 * Setup, exit and queries
 */

/* Starts the library. Calls nest, and each is paired with a shmem_finalize. */
FERRITE_API void shmem_init(void);
FERRITE_API int shmem_init_thread(int requested, int *provided);
FERRITE_API void shmem_finalize(void);

/* Ends every PE of the job, which exits with `status`. */
FERRITE_NORETURN FERRITE_API void shmem_global_exit(int status);

/* The caller's number, and the number of PEs in the job. */
FERRITE_API int shmem_my_pe(void);
FERRITE_API int shmem_n_pes(void);

/* These four may be called at any time. */
FERRITE_API void shmem_query_initialized(int *initialized);
FERRITE_API void shmem_query_thread(int *provided);
FERRITE_API void shmem_info_get_version(int *major, int *minor);
FERRITE_API void shmem_info_get_name(char *name);

/* 1 if the PE, or that address on it, can be the target of a call. */
FERRITE_API int shmem_pe_accessible(int pe);
FERRITE_API int shmem_addr_accessible(const void *addr, int pe);

/* A pointer for loads and stores to a PE's copy of `dest`, or NULL if it shares no memory with us. */
FERRITE_API void *shmem_ptr(const void *dest, int pe);
FERRITE_API void *shmem_team_ptr(shmem_team_t team, const void *dest, int pe);

/* A level of 0 or less pauses oshrun's profile and trace on this PE, and any other resumes them. */
FERRITE_API void shmem_pcontrol(int level, ...);

/* Deprecated. start_pes finalizes when the program exits. */
FERRITE_API void start_pes(int npes);
FERRITE_API int _my_pe(void);
FERRITE_API int _num_pes(void);

/*
 * Memory management
 */

/* Collective over all PEs, unless the size is 0. A full heap gives NULL on every PE. */
FERRITE_API void *shmem_malloc(size_t size);
FERRITE_API void *shmem_malloc_with_hints(size_t size, long hints);
FERRITE_API void *shmem_calloc(size_t count, size_t size);
FERRITE_API void *shmem_align(size_t alignment, size_t size);
FERRITE_API void *shmem_realloc(void *ptr, size_t size);
FERRITE_API void shmem_free(void *ptr);

/* Deprecated names of the same. */
FERRITE_API void *shmalloc(size_t size);
FERRITE_API void *shmemalign(size_t alignment, size_t size);
FERRITE_API void *shrealloc(void *ptr, size_t size);
FERRITE_API void shfree(void *ptr);

/*
 * Teams
 */

/* These give -1 for an invalid team, or for a PE outside the team. */
FERRITE_API int shmem_team_my_pe(shmem_team_t team);
FERRITE_API int shmem_team_n_pes(shmem_team_t team);
FERRITE_API int shmem_team_translate_pe(shmem_team_t src_team, int src_pe, shmem_team_t dest_team);

/* Writes the fields that `config_mask` names. */
FERRITE_API int shmem_team_get_config(shmem_team_t team, long config_mask, shmem_team_config_t *config);

/* Rank i of the new team is rank start + i * stride of its parent. Others get SHMEM_TEAM_INVALID. */
FERRITE_API int shmem_team_split_strided(shmem_team_t parent_team, int start, int stride, int size, const shmem_team_config_t *config, long config_mask, shmem_team_t *new_team);

/* Lays the parent out in rows of `xrange`, and gives the caller's row and column. */
FERRITE_API int shmem_team_split_2d(shmem_team_t parent_team, int xrange, const shmem_team_config_t *xaxis_config, long xaxis_mask, shmem_team_t *xaxis_team, const shmem_team_config_t *yaxis_config, long yaxis_mask, shmem_team_t *yaxis_team);

/* Also destroys the team's shareable contexts. */
FERRITE_API void shmem_team_destroy(shmem_team_t team);

/*
 * Contexts and sessions
 */

/* Not collective. PE numbers on a context count within its team. */
FERRITE_API int shmem_ctx_create(long options, shmem_ctx_t *ctx);
FERRITE_API int shmem_team_create_ctx(shmem_team_t team, long options, shmem_ctx_t *ctx);
FERRITE_API int shmem_ctx_get_team(shmem_ctx_t ctx, shmem_team_t *team);

/* Completes the context's operations first. */
FERRITE_API void shmem_ctx_destroy(shmem_ctx_t ctx);

/* A session is a hint about the calls to come, and never changes their meaning. */
FERRITE_API void shmem_ctx_session_start(shmem_ctx_t ctx, long options, const shmem_ctx_session_config_t *config, long config_mask);
FERRITE_API void shmem_ctx_session_stop(shmem_ctx_t ctx);

/*
 * Remote memory access
 */

/* Writes one element to a PE. */
FERRITE_API void shmem_float_p(float *dest, float value, int pe);
FERRITE_API void shmem_double_p(double *dest, double value, int pe);
FERRITE_API void shmem_longdouble_p(long double *dest, long double value, int pe);
FERRITE_API void shmem_char_p(char *dest, char value, int pe);
FERRITE_API void shmem_schar_p(signed char *dest, signed char value, int pe);
FERRITE_API void shmem_short_p(short *dest, short value, int pe);
FERRITE_API void shmem_int_p(int *dest, int value, int pe);
FERRITE_API void shmem_long_p(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_p(long long *dest, long long value, int pe);
FERRITE_API void shmem_uchar_p(unsigned char *dest, unsigned char value, int pe);
FERRITE_API void shmem_ushort_p(unsigned short *dest, unsigned short value, int pe);
FERRITE_API void shmem_uint_p(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_p(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_p(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int8_p(int8_t *dest, int8_t value, int pe);
FERRITE_API void shmem_int16_p(int16_t *dest, int16_t value, int pe);
FERRITE_API void shmem_int32_p(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_p(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint8_p(uint8_t *dest, uint8_t value, int pe);
FERRITE_API void shmem_uint16_p(uint16_t *dest, uint16_t value, int pe);
FERRITE_API void shmem_uint32_p(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_p(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_p(size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_p(ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_float_p(shmem_ctx_t ctx, float *dest, float value, int pe);
FERRITE_API void shmem_ctx_double_p(shmem_ctx_t ctx, double *dest, double value, int pe);
FERRITE_API void shmem_ctx_longdouble_p(shmem_ctx_t ctx, long double *dest, long double value, int pe);
FERRITE_API void shmem_ctx_char_p(shmem_ctx_t ctx, char *dest, char value, int pe);
FERRITE_API void shmem_ctx_schar_p(shmem_ctx_t ctx, signed char *dest, signed char value, int pe);
FERRITE_API void shmem_ctx_short_p(shmem_ctx_t ctx, short *dest, short value, int pe);
FERRITE_API void shmem_ctx_int_p(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_p(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_p(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uchar_p(shmem_ctx_t ctx, unsigned char *dest, unsigned char value, int pe);
FERRITE_API void shmem_ctx_ushort_p(shmem_ctx_t ctx, unsigned short *dest, unsigned short value, int pe);
FERRITE_API void shmem_ctx_uint_p(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_p(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_p(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int8_p(shmem_ctx_t ctx, int8_t *dest, int8_t value, int pe);
FERRITE_API void shmem_ctx_int16_p(shmem_ctx_t ctx, int16_t *dest, int16_t value, int pe);
FERRITE_API void shmem_ctx_int32_p(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_p(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint8_p(shmem_ctx_t ctx, uint8_t *dest, uint8_t value, int pe);
FERRITE_API void shmem_ctx_uint16_p(shmem_ctx_t ctx, uint16_t *dest, uint16_t value, int pe);
FERRITE_API void shmem_ctx_uint32_p(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_p(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_p(shmem_ctx_t ctx, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_p(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t value, int pe);

/* Reads one element from a PE. */
FERRITE_API float shmem_float_g(const float *source, int pe);
FERRITE_API double shmem_double_g(const double *source, int pe);
FERRITE_API long double shmem_longdouble_g(const long double *source, int pe);
FERRITE_API char shmem_char_g(const char *source, int pe);
FERRITE_API signed char shmem_schar_g(const signed char *source, int pe);
FERRITE_API short shmem_short_g(const short *source, int pe);
FERRITE_API int shmem_int_g(const int *source, int pe);
FERRITE_API long shmem_long_g(const long *source, int pe);
FERRITE_API long long shmem_longlong_g(const long long *source, int pe);
FERRITE_API unsigned char shmem_uchar_g(const unsigned char *source, int pe);
FERRITE_API unsigned short shmem_ushort_g(const unsigned short *source, int pe);
FERRITE_API unsigned int shmem_uint_g(const unsigned int *source, int pe);
FERRITE_API unsigned long shmem_ulong_g(const unsigned long *source, int pe);
FERRITE_API unsigned long long shmem_ulonglong_g(const unsigned long long *source, int pe);
FERRITE_API int8_t shmem_int8_g(const int8_t *source, int pe);
FERRITE_API int16_t shmem_int16_g(const int16_t *source, int pe);
FERRITE_API int32_t shmem_int32_g(const int32_t *source, int pe);
FERRITE_API int64_t shmem_int64_g(const int64_t *source, int pe);
FERRITE_API uint8_t shmem_uint8_g(const uint8_t *source, int pe);
FERRITE_API uint16_t shmem_uint16_g(const uint16_t *source, int pe);
FERRITE_API uint32_t shmem_uint32_g(const uint32_t *source, int pe);
FERRITE_API uint64_t shmem_uint64_g(const uint64_t *source, int pe);
FERRITE_API size_t shmem_size_g(const size_t *source, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_g(const ptrdiff_t *source, int pe);
FERRITE_API float shmem_ctx_float_g(shmem_ctx_t ctx, const float *source, int pe);
FERRITE_API double shmem_ctx_double_g(shmem_ctx_t ctx, const double *source, int pe);
FERRITE_API long double shmem_ctx_longdouble_g(shmem_ctx_t ctx, const long double *source, int pe);
FERRITE_API char shmem_ctx_char_g(shmem_ctx_t ctx, const char *source, int pe);
FERRITE_API signed char shmem_ctx_schar_g(shmem_ctx_t ctx, const signed char *source, int pe);
FERRITE_API short shmem_ctx_short_g(shmem_ctx_t ctx, const short *source, int pe);
FERRITE_API int shmem_ctx_int_g(shmem_ctx_t ctx, const int *source, int pe);
FERRITE_API long shmem_ctx_long_g(shmem_ctx_t ctx, const long *source, int pe);
FERRITE_API long long shmem_ctx_longlong_g(shmem_ctx_t ctx, const long long *source, int pe);
FERRITE_API unsigned char shmem_ctx_uchar_g(shmem_ctx_t ctx, const unsigned char *source, int pe);
FERRITE_API unsigned short shmem_ctx_ushort_g(shmem_ctx_t ctx, const unsigned short *source, int pe);
FERRITE_API unsigned int shmem_ctx_uint_g(shmem_ctx_t ctx, const unsigned int *source, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_g(shmem_ctx_t ctx, const unsigned long *source, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_g(shmem_ctx_t ctx, const unsigned long long *source, int pe);
FERRITE_API int8_t shmem_ctx_int8_g(shmem_ctx_t ctx, const int8_t *source, int pe);
FERRITE_API int16_t shmem_ctx_int16_g(shmem_ctx_t ctx, const int16_t *source, int pe);
FERRITE_API int32_t shmem_ctx_int32_g(shmem_ctx_t ctx, const int32_t *source, int pe);
FERRITE_API int64_t shmem_ctx_int64_g(shmem_ctx_t ctx, const int64_t *source, int pe);
FERRITE_API uint8_t shmem_ctx_uint8_g(shmem_ctx_t ctx, const uint8_t *source, int pe);
FERRITE_API uint16_t shmem_ctx_uint16_g(shmem_ctx_t ctx, const uint16_t *source, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_g(shmem_ctx_t ctx, const uint32_t *source, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_g(shmem_ctx_t ctx, const uint64_t *source, int pe);
FERRITE_API size_t shmem_ctx_size_g(shmem_ctx_t ctx, const size_t *source, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_g(shmem_ctx_t ctx, const ptrdiff_t *source, int pe);

/* Copies to a PE. On return the source may be reused, but delivery needs a quiet or a barrier. */
FERRITE_API void shmem_float_put(float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_double_put(double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_put(long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_char_put(char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_schar_put(signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_short_put(short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_int_put(int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_long_put(long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_longlong_put(long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_uchar_put(unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ushort_put(unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_uint_put(unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ulong_put(unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_put(unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_int8_put(int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int16_put(int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int32_put(int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int64_put(int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint8_put(uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint16_put(uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint32_put(uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint64_put(uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_size_put(size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_put(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_put(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_put(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_put(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_put(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_put(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_put(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_put(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_put(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_put(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_put(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_put(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_put(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_put(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_put(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_put(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_put(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_put(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_put(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_put(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_put(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_put(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_put(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_put(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_put(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);

FERRITE_API void shmem_putmem(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put8(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put16(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put32(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put64(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put128(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_putmem(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put8(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put16(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put32(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put64(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put128(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);

/* Copies from a PE. */
FERRITE_API void shmem_float_get(float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_double_get(double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_get(long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_char_get(char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_schar_get(signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_short_get(short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_int_get(int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_long_get(long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_longlong_get(long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_uchar_get(unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ushort_get(unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_uint_get(unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ulong_get(unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_get(unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_int8_get(int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int16_get(int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int32_get(int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int64_get(int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint8_get(uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint16_get(uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint32_get(uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint64_get(uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_size_get(size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_get(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_get(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_get(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_get(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_get(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_get(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_get(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_get(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_get(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_get(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_get(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_get(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_get(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_get(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_get(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_get(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_get(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_get(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_get(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_get(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_get(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_get(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_get(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_get(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_get(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);

FERRITE_API void shmem_getmem(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get8(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get16(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get32(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get64(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get128(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_getmem(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get8(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get16(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get32(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get64(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get128(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);

/* Non-blocking copies: the local buffer is in use until a quiet. */
FERRITE_API void shmem_float_put_nbi(float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_double_put_nbi(double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_put_nbi(long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_char_put_nbi(char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_schar_put_nbi(signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_short_put_nbi(short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_int_put_nbi(int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_long_put_nbi(long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_longlong_put_nbi(long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_uchar_put_nbi(unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ushort_put_nbi(unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_uint_put_nbi(unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ulong_put_nbi(unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_put_nbi(unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_int8_put_nbi(int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int16_put_nbi(int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int32_put_nbi(int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int64_put_nbi(int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint8_put_nbi(uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint16_put_nbi(uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint32_put_nbi(uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint64_put_nbi(uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_size_put_nbi(size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_put_nbi(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_put_nbi(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_put_nbi(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_put_nbi(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_put_nbi(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_put_nbi(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_put_nbi(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_put_nbi(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_put_nbi(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_put_nbi(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_put_nbi(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_put_nbi(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_put_nbi(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_put_nbi(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_put_nbi(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_put_nbi(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_put_nbi(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_put_nbi(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_put_nbi(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_put_nbi(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_put_nbi(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_put_nbi(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_put_nbi(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_put_nbi(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_put_nbi(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);

FERRITE_API void shmem_putmem_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put8_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put16_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put32_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put64_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_put128_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_putmem_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put8_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put16_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put32_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put64_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_put128_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);

FERRITE_API void shmem_float_get_nbi(float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_double_get_nbi(double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_get_nbi(long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_char_get_nbi(char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_schar_get_nbi(signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_short_get_nbi(short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_int_get_nbi(int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_long_get_nbi(long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_longlong_get_nbi(long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_uchar_get_nbi(unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ushort_get_nbi(unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_uint_get_nbi(unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ulong_get_nbi(unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_get_nbi(unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_int8_get_nbi(int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int16_get_nbi(int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int32_get_nbi(int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_int64_get_nbi(int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint8_get_nbi(uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint16_get_nbi(uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint32_get_nbi(uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_uint64_get_nbi(uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_size_get_nbi(size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_get_nbi(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_get_nbi(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_get_nbi(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_get_nbi(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_get_nbi(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_get_nbi(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_get_nbi(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_get_nbi(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_get_nbi(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_get_nbi(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_get_nbi(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_get_nbi(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_get_nbi(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_get_nbi(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_get_nbi(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_get_nbi(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_get_nbi(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_get_nbi(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_get_nbi(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_get_nbi(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_get_nbi(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_get_nbi(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_get_nbi(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_get_nbi(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_get_nbi(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int pe);

FERRITE_API void shmem_getmem_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get8_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get16_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get32_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get64_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_get128_nbi(void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_getmem_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get8_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get16_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get32_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get64_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);
FERRITE_API void shmem_ctx_get128_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, int pe);

/* Strided copies: dest[i * dst] = source[i * sst]. */
FERRITE_API void shmem_float_iput(float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_double_iput(double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_iput(long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_char_iput(char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_schar_iput(signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_short_iput(short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int_iput(int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_long_iput(long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_longlong_iput(long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uchar_iput(unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ushort_iput(unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint_iput(unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ulong_iput(unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_iput(unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int8_iput(int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int16_iput(int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int32_iput(int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int64_iput(int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint8_iput(uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint16_iput(uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint32_iput(uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint64_iput(uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_size_iput(size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_iput(ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_iput(shmem_ctx_t ctx, float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_iput(shmem_ctx_t ctx, double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_iput(shmem_ctx_t ctx, long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_iput(shmem_ctx_t ctx, char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_iput(shmem_ctx_t ctx, signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_iput(shmem_ctx_t ctx, short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_iput(shmem_ctx_t ctx, int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_iput(shmem_ctx_t ctx, long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_iput(shmem_ctx_t ctx, long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_iput(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_iput(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_iput(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_iput(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_iput(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_iput(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_iput(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_iput(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_iput(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_iput(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_iput(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_iput(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_iput(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_iput(shmem_ctx_t ctx, size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_iput(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);

FERRITE_API void shmem_iput8(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iput16(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iput32(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iput64(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iput128(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iput8(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iput16(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iput32(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iput64(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iput128(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);

FERRITE_API void shmem_float_iget(float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_double_iget(double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_longdouble_iget(long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_char_iget(char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_schar_iget(signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_short_iget(short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int_iget(int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_long_iget(long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_longlong_iget(long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uchar_iget(unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ushort_iget(unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint_iget(unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ulong_iget(unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ulonglong_iget(unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int8_iget(int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int16_iget(int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int32_iget(int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_int64_iget(int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint8_iget(uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint16_iget(uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint32_iget(uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_uint64_iget(uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_size_iget(size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ptrdiff_iget(ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_float_iget(shmem_ctx_t ctx, float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_double_iget(shmem_ctx_t ctx, double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longdouble_iget(shmem_ctx_t ctx, long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_char_iget(shmem_ctx_t ctx, char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_schar_iget(shmem_ctx_t ctx, signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_short_iget(shmem_ctx_t ctx, short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int_iget(shmem_ctx_t ctx, int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_long_iget(shmem_ctx_t ctx, long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_longlong_iget(shmem_ctx_t ctx, long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uchar_iget(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ushort_iget(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint_iget(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulong_iget(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ulonglong_iget(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int8_iget(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int16_iget(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int32_iget(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_int64_iget(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint8_iget(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint16_iget(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint32_iget(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_uint64_iget(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_size_iget(shmem_ctx_t ctx, size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_ptrdiff_iget(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);

FERRITE_API void shmem_iget8(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iget16(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iget32(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iget64(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_iget128(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iget8(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iget16(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iget32(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iget64(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);
FERRITE_API void shmem_ctx_iget128(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe);

/* Strided copies of blocks of `bsize` elements. A stride runs from one block's start to the next's. */
FERRITE_API void shmem_float_ibput(float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_double_ibput(double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_longdouble_ibput(long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_char_ibput(char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_schar_ibput(signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_short_ibput(short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int_ibput(int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_long_ibput(long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_longlong_ibput(long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uchar_ibput(unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ushort_ibput(unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint_ibput(unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ulong_ibput(unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ulonglong_ibput(unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int8_ibput(int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int16_ibput(int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int32_ibput(int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int64_ibput(int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint8_ibput(uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint16_ibput(uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint32_ibput(uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint64_ibput(uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_size_ibput(size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ptrdiff_ibput(ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_float_ibput(shmem_ctx_t ctx, float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_double_ibput(shmem_ctx_t ctx, double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_longdouble_ibput(shmem_ctx_t ctx, long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_char_ibput(shmem_ctx_t ctx, char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_schar_ibput(shmem_ctx_t ctx, signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_short_ibput(shmem_ctx_t ctx, short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int_ibput(shmem_ctx_t ctx, int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_long_ibput(shmem_ctx_t ctx, long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_longlong_ibput(shmem_ctx_t ctx, long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uchar_ibput(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ushort_ibput(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint_ibput(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ulong_ibput(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ulonglong_ibput(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int8_ibput(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int16_ibput(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int32_ibput(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int64_ibput(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint8_ibput(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint16_ibput(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint32_ibput(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint64_ibput(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_size_ibput(shmem_ctx_t ctx, size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ptrdiff_ibput(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);

FERRITE_API void shmem_ibput8(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibput16(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibput32(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibput64(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibput128(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibput8(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibput16(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibput32(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibput64(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibput128(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);

FERRITE_API void shmem_float_ibget(float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_double_ibget(double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_longdouble_ibget(long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_char_ibget(char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_schar_ibget(signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_short_ibget(short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int_ibget(int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_long_ibget(long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_longlong_ibget(long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uchar_ibget(unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ushort_ibget(unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint_ibget(unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ulong_ibget(unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ulonglong_ibget(unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int8_ibget(int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int16_ibget(int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int32_ibget(int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_int64_ibget(int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint8_ibget(uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint16_ibget(uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint32_ibget(uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_uint64_ibget(uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_size_ibget(size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ptrdiff_ibget(ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_float_ibget(shmem_ctx_t ctx, float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_double_ibget(shmem_ctx_t ctx, double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_longdouble_ibget(shmem_ctx_t ctx, long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_char_ibget(shmem_ctx_t ctx, char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_schar_ibget(shmem_ctx_t ctx, signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_short_ibget(shmem_ctx_t ctx, short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int_ibget(shmem_ctx_t ctx, int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_long_ibget(shmem_ctx_t ctx, long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_longlong_ibget(shmem_ctx_t ctx, long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uchar_ibget(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ushort_ibget(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint_ibget(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ulong_ibget(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ulonglong_ibget(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int8_ibget(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int16_ibget(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int32_ibget(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_int64_ibget(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint8_ibget(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint16_ibget(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint32_ibget(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_uint64_ibget(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_size_ibget(shmem_ctx_t ctx, size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ptrdiff_ibget(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);

FERRITE_API void shmem_ibget8(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibget16(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibget32(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibget64(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ibget128(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibget8(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibget16(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibget32(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibget64(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);
FERRITE_API void shmem_ctx_ibget128(shmem_ctx_t ctx, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe);

/*
 * Atomic memory operations
 */

/* Fetching operations return what the variable held before. */
FERRITE_API float shmem_float_atomic_fetch(const float *source, int pe);
FERRITE_API double shmem_double_atomic_fetch(const double *source, int pe);
FERRITE_API int shmem_int_atomic_fetch(const int *source, int pe);
FERRITE_API long shmem_long_atomic_fetch(const long *source, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch(const long long *source, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch(const unsigned int *source, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch(const unsigned long *source, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch(const unsigned long long *source, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch(const int32_t *source, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch(const int64_t *source, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch(const uint32_t *source, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch(const uint64_t *source, int pe);
FERRITE_API size_t shmem_size_atomic_fetch(const size_t *source, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_atomic_fetch(const ptrdiff_t *source, int pe);
FERRITE_API float shmem_ctx_float_atomic_fetch(shmem_ctx_t ctx, const float *source, int pe);
FERRITE_API double shmem_ctx_double_atomic_fetch(shmem_ctx_t ctx, const double *source, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch(shmem_ctx_t ctx, const int *source, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch(shmem_ctx_t ctx, const long *source, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch(shmem_ctx_t ctx, const long long *source, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch(shmem_ctx_t ctx, const unsigned int *source, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch(shmem_ctx_t ctx, const unsigned long *source, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch(shmem_ctx_t ctx, const unsigned long long *source, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch(shmem_ctx_t ctx, const int32_t *source, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch(shmem_ctx_t ctx, const int64_t *source, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch(shmem_ctx_t ctx, const uint32_t *source, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch(shmem_ctx_t ctx, const uint64_t *source, int pe);
FERRITE_API size_t shmem_ctx_size_atomic_fetch(shmem_ctx_t ctx, const size_t *source, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_atomic_fetch(shmem_ctx_t ctx, const ptrdiff_t *source, int pe);

FERRITE_API float shmem_float_atomic_swap(float *dest, float value, int pe);
FERRITE_API double shmem_double_atomic_swap(double *dest, double value, int pe);
FERRITE_API int shmem_int_atomic_swap(int *dest, int value, int pe);
FERRITE_API long shmem_long_atomic_swap(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_swap(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_swap(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_swap(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_swap(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_swap(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_swap(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_swap(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_swap(uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_size_atomic_swap(size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_atomic_swap(ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API float shmem_ctx_float_atomic_swap(shmem_ctx_t ctx, float *dest, float value, int pe);
FERRITE_API double shmem_ctx_double_atomic_swap(shmem_ctx_t ctx, double *dest, double value, int pe);
FERRITE_API int shmem_ctx_int_atomic_swap(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_swap(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_swap(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_swap(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_swap(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_swap(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_swap(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_swap(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_swap(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_swap(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_ctx_size_atomic_swap(shmem_ctx_t ctx, size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_atomic_swap(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API int shmem_int_atomic_compare_swap(int *dest, int cond, int value, int pe);
FERRITE_API long shmem_long_atomic_compare_swap(long *dest, long cond, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_compare_swap(long long *dest, long long cond, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_compare_swap(unsigned int *dest, unsigned int cond, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_compare_swap(unsigned long *dest, unsigned long cond, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_compare_swap(unsigned long long *dest, unsigned long long cond, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_compare_swap(int32_t *dest, int32_t cond, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_compare_swap(int64_t *dest, int64_t cond, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_compare_swap(uint32_t *dest, uint32_t cond, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_compare_swap(uint64_t *dest, uint64_t cond, uint64_t value, int pe);
FERRITE_API size_t shmem_size_atomic_compare_swap(size_t *dest, size_t cond, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_atomic_compare_swap(ptrdiff_t *dest, ptrdiff_t cond, ptrdiff_t value, int pe);
FERRITE_API int shmem_ctx_int_atomic_compare_swap(shmem_ctx_t ctx, int *dest, int cond, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_compare_swap(shmem_ctx_t ctx, long *dest, long cond, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_compare_swap(shmem_ctx_t ctx, long long *dest, long long cond, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_compare_swap(shmem_ctx_t ctx, unsigned int *dest, unsigned int cond, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_compare_swap(shmem_ctx_t ctx, unsigned long *dest, unsigned long cond, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_compare_swap(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long cond, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_compare_swap(shmem_ctx_t ctx, int32_t *dest, int32_t cond, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_compare_swap(shmem_ctx_t ctx, int64_t *dest, int64_t cond, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_compare_swap(shmem_ctx_t ctx, uint32_t *dest, uint32_t cond, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_compare_swap(shmem_ctx_t ctx, uint64_t *dest, uint64_t cond, uint64_t value, int pe);
FERRITE_API size_t shmem_ctx_size_atomic_compare_swap(shmem_ctx_t ctx, size_t *dest, size_t cond, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_atomic_compare_swap(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t cond, ptrdiff_t value, int pe);

FERRITE_API int shmem_int_atomic_fetch_inc(int *dest, int pe);
FERRITE_API long shmem_long_atomic_fetch_inc(long *dest, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch_inc(long long *dest, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch_inc(unsigned int *dest, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch_inc(unsigned long *dest, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch_inc(unsigned long long *dest, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch_inc(int32_t *dest, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch_inc(int64_t *dest, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch_inc(uint32_t *dest, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch_inc(uint64_t *dest, int pe);
FERRITE_API size_t shmem_size_atomic_fetch_inc(size_t *dest, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_atomic_fetch_inc(ptrdiff_t *dest, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch_inc(shmem_ctx_t ctx, int *dest, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch_inc(shmem_ctx_t ctx, long *dest, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch_inc(shmem_ctx_t ctx, long long *dest, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch_inc(shmem_ctx_t ctx, unsigned int *dest, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch_inc(shmem_ctx_t ctx, unsigned long *dest, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch_inc(shmem_ctx_t ctx, unsigned long long *dest, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch_inc(shmem_ctx_t ctx, int32_t *dest, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch_inc(shmem_ctx_t ctx, int64_t *dest, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch_inc(shmem_ctx_t ctx, uint32_t *dest, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch_inc(shmem_ctx_t ctx, uint64_t *dest, int pe);
FERRITE_API size_t shmem_ctx_size_atomic_fetch_inc(shmem_ctx_t ctx, size_t *dest, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_atomic_fetch_inc(shmem_ctx_t ctx, ptrdiff_t *dest, int pe);

FERRITE_API int shmem_int_atomic_fetch_add(int *dest, int value, int pe);
FERRITE_API long shmem_long_atomic_fetch_add(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch_add(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch_add(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch_add(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch_add(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch_add(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch_add(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch_add(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch_add(uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_size_atomic_fetch_add(size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_atomic_fetch_add(ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch_add(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch_add(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch_add(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch_add(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch_add(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch_add(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch_add(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch_add(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch_add(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch_add(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_ctx_size_atomic_fetch_add(shmem_ctx_t ctx, size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ctx_ptrdiff_atomic_fetch_add(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API int shmem_int_atomic_fetch_and(int *dest, int value, int pe);
FERRITE_API long shmem_long_atomic_fetch_and(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch_and(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch_and(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch_and(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch_and(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch_and(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch_and(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch_and(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch_and(uint64_t *dest, uint64_t value, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch_and(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch_and(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch_and(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch_and(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch_and(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch_and(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch_and(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch_and(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch_and(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch_and(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

FERRITE_API int shmem_int_atomic_fetch_or(int *dest, int value, int pe);
FERRITE_API long shmem_long_atomic_fetch_or(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch_or(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch_or(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch_or(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch_or(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch_or(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch_or(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch_or(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch_or(uint64_t *dest, uint64_t value, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch_or(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch_or(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch_or(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch_or(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch_or(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch_or(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch_or(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch_or(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch_or(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch_or(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

FERRITE_API int shmem_int_atomic_fetch_xor(int *dest, int value, int pe);
FERRITE_API long shmem_long_atomic_fetch_xor(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_atomic_fetch_xor(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_atomic_fetch_xor(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_atomic_fetch_xor(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_atomic_fetch_xor(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_atomic_fetch_xor(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_atomic_fetch_xor(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_atomic_fetch_xor(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_atomic_fetch_xor(uint64_t *dest, uint64_t value, int pe);
FERRITE_API int shmem_ctx_int_atomic_fetch_xor(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API long shmem_ctx_long_atomic_fetch_xor(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API long long shmem_ctx_longlong_atomic_fetch_xor(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_ctx_uint_atomic_fetch_xor(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ctx_ulong_atomic_fetch_xor(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ctx_ulonglong_atomic_fetch_xor(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_ctx_int32_atomic_fetch_xor(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_ctx_int64_atomic_fetch_xor(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_ctx_uint32_atomic_fetch_xor(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_ctx_uint64_atomic_fetch_xor(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

/* Non-fetching operations may be outstanding until a quiet. */
FERRITE_API void shmem_float_atomic_set(float *dest, float value, int pe);
FERRITE_API void shmem_double_atomic_set(double *dest, double value, int pe);
FERRITE_API void shmem_int_atomic_set(int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_set(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_set(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_set(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_set(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_set(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_set(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_set(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_set(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_set(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_atomic_set(size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_atomic_set(ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_float_atomic_set(shmem_ctx_t ctx, float *dest, float value, int pe);
FERRITE_API void shmem_ctx_double_atomic_set(shmem_ctx_t ctx, double *dest, double value, int pe);
FERRITE_API void shmem_ctx_int_atomic_set(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_set(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_set(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_set(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_set(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_set(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_set(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_set(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_set(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_set(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_atomic_set(shmem_ctx_t ctx, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_set(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API void shmem_int_atomic_inc(int *dest, int pe);
FERRITE_API void shmem_long_atomic_inc(long *dest, int pe);
FERRITE_API void shmem_longlong_atomic_inc(long long *dest, int pe);
FERRITE_API void shmem_uint_atomic_inc(unsigned int *dest, int pe);
FERRITE_API void shmem_ulong_atomic_inc(unsigned long *dest, int pe);
FERRITE_API void shmem_ulonglong_atomic_inc(unsigned long long *dest, int pe);
FERRITE_API void shmem_int32_atomic_inc(int32_t *dest, int pe);
FERRITE_API void shmem_int64_atomic_inc(int64_t *dest, int pe);
FERRITE_API void shmem_uint32_atomic_inc(uint32_t *dest, int pe);
FERRITE_API void shmem_uint64_atomic_inc(uint64_t *dest, int pe);
FERRITE_API void shmem_size_atomic_inc(size_t *dest, int pe);
FERRITE_API void shmem_ptrdiff_atomic_inc(ptrdiff_t *dest, int pe);
FERRITE_API void shmem_ctx_int_atomic_inc(shmem_ctx_t ctx, int *dest, int pe);
FERRITE_API void shmem_ctx_long_atomic_inc(shmem_ctx_t ctx, long *dest, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_inc(shmem_ctx_t ctx, long long *dest, int pe);
FERRITE_API void shmem_ctx_uint_atomic_inc(shmem_ctx_t ctx, unsigned int *dest, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_inc(shmem_ctx_t ctx, unsigned long *dest, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_inc(shmem_ctx_t ctx, unsigned long long *dest, int pe);
FERRITE_API void shmem_ctx_int32_atomic_inc(shmem_ctx_t ctx, int32_t *dest, int pe);
FERRITE_API void shmem_ctx_int64_atomic_inc(shmem_ctx_t ctx, int64_t *dest, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_inc(shmem_ctx_t ctx, uint32_t *dest, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_inc(shmem_ctx_t ctx, uint64_t *dest, int pe);
FERRITE_API void shmem_ctx_size_atomic_inc(shmem_ctx_t ctx, size_t *dest, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_inc(shmem_ctx_t ctx, ptrdiff_t *dest, int pe);

FERRITE_API void shmem_int_atomic_add(int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_add(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_add(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_add(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_add(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_add(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_add(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_add(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_add(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_add(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_atomic_add(size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_atomic_add(ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_add(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_add(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_add(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_add(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_add(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_add(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_add(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_add(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_add(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_add(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_atomic_add(shmem_ctx_t ctx, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_add(shmem_ctx_t ctx, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API void shmem_int_atomic_and(int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_and(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_and(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_and(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_and(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_and(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_and(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_and(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_and(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_and(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_and(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_and(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_and(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_and(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_and(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_and(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_and(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_and(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_and(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_and(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

FERRITE_API void shmem_int_atomic_or(int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_or(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_or(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_or(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_or(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_or(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_or(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_or(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_or(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_or(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_or(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_or(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_or(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_or(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_or(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_or(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_or(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_or(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_or(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_or(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

FERRITE_API void shmem_int_atomic_xor(int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_xor(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_xor(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_xor(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_xor(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_xor(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_xor(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_xor(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_xor(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_xor(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_xor(shmem_ctx_t ctx, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_xor(shmem_ctx_t ctx, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_xor(shmem_ctx_t ctx, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_xor(shmem_ctx_t ctx, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_xor(shmem_ctx_t ctx, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_xor(shmem_ctx_t ctx, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_xor(shmem_ctx_t ctx, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_xor(shmem_ctx_t ctx, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_xor(shmem_ctx_t ctx, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_xor(shmem_ctx_t ctx, uint64_t *dest, uint64_t value, int pe);

/* Non-blocking operations: `fetch` is local, and holds the old value after a quiet. */
FERRITE_API void shmem_float_atomic_fetch_nbi(float *fetch, const float *source, int pe);
FERRITE_API void shmem_double_atomic_fetch_nbi(double *fetch, const double *source, int pe);
FERRITE_API void shmem_int_atomic_fetch_nbi(int *fetch, const int *source, int pe);
FERRITE_API void shmem_long_atomic_fetch_nbi(long *fetch, const long *source, int pe);
FERRITE_API void shmem_longlong_atomic_fetch_nbi(long long *fetch, const long long *source, int pe);
FERRITE_API void shmem_uint_atomic_fetch_nbi(unsigned int *fetch, const unsigned int *source, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_nbi(unsigned long *fetch, const unsigned long *source, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_nbi(unsigned long long *fetch, const unsigned long long *source, int pe);
FERRITE_API void shmem_int32_atomic_fetch_nbi(int32_t *fetch, const int32_t *source, int pe);
FERRITE_API void shmem_int64_atomic_fetch_nbi(int64_t *fetch, const int64_t *source, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_nbi(uint32_t *fetch, const uint32_t *source, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_nbi(uint64_t *fetch, const uint64_t *source, int pe);
FERRITE_API void shmem_size_atomic_fetch_nbi(size_t *fetch, const size_t *source, int pe);
FERRITE_API void shmem_ptrdiff_atomic_fetch_nbi(ptrdiff_t *fetch, const ptrdiff_t *source, int pe);
FERRITE_API void shmem_ctx_float_atomic_fetch_nbi(shmem_ctx_t ctx, float *fetch, const float *source, int pe);
FERRITE_API void shmem_ctx_double_atomic_fetch_nbi(shmem_ctx_t ctx, double *fetch, const double *source, int pe);
FERRITE_API void shmem_ctx_int_atomic_fetch_nbi(shmem_ctx_t ctx, int *fetch, const int *source, int pe);
FERRITE_API void shmem_ctx_long_atomic_fetch_nbi(shmem_ctx_t ctx, long *fetch, const long *source, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_fetch_nbi(shmem_ctx_t ctx, long long *fetch, const long long *source, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_nbi(shmem_ctx_t ctx, unsigned int *fetch, const unsigned int *source, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_nbi(shmem_ctx_t ctx, unsigned long *fetch, const unsigned long *source, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_nbi(shmem_ctx_t ctx, unsigned long long *fetch, const unsigned long long *source, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_nbi(shmem_ctx_t ctx, int32_t *fetch, const int32_t *source, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_nbi(shmem_ctx_t ctx, int64_t *fetch, const int64_t *source, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_nbi(shmem_ctx_t ctx, uint32_t *fetch, const uint32_t *source, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_nbi(shmem_ctx_t ctx, uint64_t *fetch, const uint64_t *source, int pe);
FERRITE_API void shmem_ctx_size_atomic_fetch_nbi(shmem_ctx_t ctx, size_t *fetch, const size_t *source, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_fetch_nbi(shmem_ctx_t ctx, ptrdiff_t *fetch, const ptrdiff_t *source, int pe);

FERRITE_API void shmem_float_atomic_swap_nbi(float *fetch, float *dest, float value, int pe);
FERRITE_API void shmem_double_atomic_swap_nbi(double *fetch, double *dest, double value, int pe);
FERRITE_API void shmem_int_atomic_swap_nbi(int *fetch, int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_swap_nbi(long *fetch, long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_swap_nbi(long long *fetch, long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_swap_nbi(unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_swap_nbi(unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_swap_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_swap_nbi(int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_swap_nbi(int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_swap_nbi(uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_swap_nbi(uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_atomic_swap_nbi(size_t *fetch, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_atomic_swap_nbi(ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_float_atomic_swap_nbi(shmem_ctx_t ctx, float *fetch, float *dest, float value, int pe);
FERRITE_API void shmem_ctx_double_atomic_swap_nbi(shmem_ctx_t ctx, double *fetch, double *dest, double value, int pe);
FERRITE_API void shmem_ctx_int_atomic_swap_nbi(shmem_ctx_t ctx, int *fetch, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_swap_nbi(shmem_ctx_t ctx, long *fetch, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_swap_nbi(shmem_ctx_t ctx, long long *fetch, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_swap_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_swap_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_swap_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_swap_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_swap_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_swap_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_swap_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_atomic_swap_nbi(shmem_ctx_t ctx, size_t *fetch, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_swap_nbi(shmem_ctx_t ctx, ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API void shmem_int_atomic_compare_swap_nbi(int *fetch, int *dest, int cond, int value, int pe);
FERRITE_API void shmem_long_atomic_compare_swap_nbi(long *fetch, long *dest, long cond, long value, int pe);
FERRITE_API void shmem_longlong_atomic_compare_swap_nbi(long long *fetch, long long *dest, long long cond, long long value, int pe);
FERRITE_API void shmem_uint_atomic_compare_swap_nbi(unsigned int *fetch, unsigned int *dest, unsigned int cond, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_compare_swap_nbi(unsigned long *fetch, unsigned long *dest, unsigned long cond, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_compare_swap_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long cond, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_compare_swap_nbi(int32_t *fetch, int32_t *dest, int32_t cond, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_compare_swap_nbi(int64_t *fetch, int64_t *dest, int64_t cond, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_compare_swap_nbi(uint32_t *fetch, uint32_t *dest, uint32_t cond, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_compare_swap_nbi(uint64_t *fetch, uint64_t *dest, uint64_t cond, uint64_t value, int pe);
FERRITE_API void shmem_size_atomic_compare_swap_nbi(size_t *fetch, size_t *dest, size_t cond, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_atomic_compare_swap_nbi(ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t cond, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_compare_swap_nbi(shmem_ctx_t ctx, int *fetch, int *dest, int cond, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_compare_swap_nbi(shmem_ctx_t ctx, long *fetch, long *dest, long cond, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_compare_swap_nbi(shmem_ctx_t ctx, long long *fetch, long long *dest, long long cond, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_compare_swap_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int cond, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_compare_swap_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long cond, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_compare_swap_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long cond, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_compare_swap_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t cond, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_compare_swap_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t cond, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_compare_swap_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t cond, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_compare_swap_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t cond, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_atomic_compare_swap_nbi(shmem_ctx_t ctx, size_t *fetch, size_t *dest, size_t cond, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_compare_swap_nbi(shmem_ctx_t ctx, ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t cond, ptrdiff_t value, int pe);

FERRITE_API void shmem_int_atomic_fetch_inc_nbi(int *fetch, int *dest, int pe);
FERRITE_API void shmem_long_atomic_fetch_inc_nbi(long *fetch, long *dest, int pe);
FERRITE_API void shmem_longlong_atomic_fetch_inc_nbi(long long *fetch, long long *dest, int pe);
FERRITE_API void shmem_uint_atomic_fetch_inc_nbi(unsigned int *fetch, unsigned int *dest, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_inc_nbi(unsigned long *fetch, unsigned long *dest, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_inc_nbi(unsigned long long *fetch, unsigned long long *dest, int pe);
FERRITE_API void shmem_int32_atomic_fetch_inc_nbi(int32_t *fetch, int32_t *dest, int pe);
FERRITE_API void shmem_int64_atomic_fetch_inc_nbi(int64_t *fetch, int64_t *dest, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_inc_nbi(uint32_t *fetch, uint32_t *dest, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_inc_nbi(uint64_t *fetch, uint64_t *dest, int pe);
FERRITE_API void shmem_size_atomic_fetch_inc_nbi(size_t *fetch, size_t *dest, int pe);
FERRITE_API void shmem_ptrdiff_atomic_fetch_inc_nbi(ptrdiff_t *fetch, ptrdiff_t *dest, int pe);
FERRITE_API void shmem_ctx_int_atomic_fetch_inc_nbi(shmem_ctx_t ctx, int *fetch, int *dest, int pe);
FERRITE_API void shmem_ctx_long_atomic_fetch_inc_nbi(shmem_ctx_t ctx, long *fetch, long *dest, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_fetch_inc_nbi(shmem_ctx_t ctx, long long *fetch, long long *dest, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_inc_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_inc_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_inc_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_inc_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_inc_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_inc_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_inc_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, int pe);
FERRITE_API void shmem_ctx_size_atomic_fetch_inc_nbi(shmem_ctx_t ctx, size_t *fetch, size_t *dest, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_fetch_inc_nbi(shmem_ctx_t ctx, ptrdiff_t *fetch, ptrdiff_t *dest, int pe);

FERRITE_API void shmem_int_atomic_fetch_add_nbi(int *fetch, int *dest, int value, int pe);
FERRITE_API void shmem_long_atomic_fetch_add_nbi(long *fetch, long *dest, long value, int pe);
FERRITE_API void shmem_longlong_atomic_fetch_add_nbi(long long *fetch, long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_atomic_fetch_add_nbi(unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_add_nbi(unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_add_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_fetch_add_nbi(int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_fetch_add_nbi(int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_add_nbi(uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_add_nbi(uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_atomic_fetch_add_nbi(size_t *fetch, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_atomic_fetch_add_nbi(ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t value, int pe);
FERRITE_API void shmem_ctx_int_atomic_fetch_add_nbi(shmem_ctx_t ctx, int *fetch, int *dest, int value, int pe);
FERRITE_API void shmem_ctx_long_atomic_fetch_add_nbi(shmem_ctx_t ctx, long *fetch, long *dest, long value, int pe);
FERRITE_API void shmem_ctx_longlong_atomic_fetch_add_nbi(shmem_ctx_t ctx, long long *fetch, long long *dest, long long value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_add_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_add_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_add_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_add_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_add_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_add_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_add_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_size_atomic_fetch_add_nbi(shmem_ctx_t ctx, size_t *fetch, size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ctx_ptrdiff_atomic_fetch_add_nbi(shmem_ctx_t ctx, ptrdiff_t *fetch, ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API void shmem_uint_atomic_fetch_and_nbi(unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_and_nbi(unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_and_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_fetch_and_nbi(int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_fetch_and_nbi(int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_and_nbi(uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_and_nbi(uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_and_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_and_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_and_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_and_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_and_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_and_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_and_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);

FERRITE_API void shmem_uint_atomic_fetch_or_nbi(unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_or_nbi(unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_or_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_fetch_or_nbi(int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_fetch_or_nbi(int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_or_nbi(uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_or_nbi(uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_or_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_or_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_or_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_or_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_or_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_or_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_or_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);

FERRITE_API void shmem_uint_atomic_fetch_xor_nbi(unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_atomic_fetch_xor_nbi(unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_atomic_fetch_xor_nbi(unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_atomic_fetch_xor_nbi(int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_atomic_fetch_xor_nbi(int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_atomic_fetch_xor_nbi(uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_atomic_fetch_xor_nbi(uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_ctx_uint_atomic_fetch_xor_nbi(shmem_ctx_t ctx, unsigned int *fetch, unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ctx_ulong_atomic_fetch_xor_nbi(shmem_ctx_t ctx, unsigned long *fetch, unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ctx_ulonglong_atomic_fetch_xor_nbi(shmem_ctx_t ctx, unsigned long long *fetch, unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_ctx_int32_atomic_fetch_xor_nbi(shmem_ctx_t ctx, int32_t *fetch, int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_ctx_int64_atomic_fetch_xor_nbi(shmem_ctx_t ctx, int64_t *fetch, int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_ctx_uint32_atomic_fetch_xor_nbi(shmem_ctx_t ctx, uint32_t *fetch, uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_ctx_uint64_atomic_fetch_xor_nbi(shmem_ctx_t ctx, uint64_t *fetch, uint64_t *dest, uint64_t value, int pe);

/* Deprecated names of fetch, set, swap, compare_swap, fetch_inc, inc, fetch_add and add. */
FERRITE_API float shmem_float_fetch(const float *source, int pe);
FERRITE_API double shmem_double_fetch(const double *source, int pe);
FERRITE_API int shmem_int_fetch(const int *source, int pe);
FERRITE_API long shmem_long_fetch(const long *source, int pe);
FERRITE_API long long shmem_longlong_fetch(const long long *source, int pe);
FERRITE_API unsigned int shmem_uint_fetch(const unsigned int *source, int pe);
FERRITE_API unsigned long shmem_ulong_fetch(const unsigned long *source, int pe);
FERRITE_API unsigned long long shmem_ulonglong_fetch(const unsigned long long *source, int pe);
FERRITE_API int32_t shmem_int32_fetch(const int32_t *source, int pe);
FERRITE_API int64_t shmem_int64_fetch(const int64_t *source, int pe);
FERRITE_API uint32_t shmem_uint32_fetch(const uint32_t *source, int pe);
FERRITE_API uint64_t shmem_uint64_fetch(const uint64_t *source, int pe);
FERRITE_API size_t shmem_size_fetch(const size_t *source, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_fetch(const ptrdiff_t *source, int pe);

FERRITE_API void shmem_float_set(float *dest, float value, int pe);
FERRITE_API void shmem_double_set(double *dest, double value, int pe);
FERRITE_API void shmem_int_set(int *dest, int value, int pe);
FERRITE_API void shmem_long_set(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_set(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_set(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_set(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_set(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_set(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_set(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_set(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_set(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_set(size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_set(ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API float shmem_float_swap(float *dest, float value, int pe);
FERRITE_API double shmem_double_swap(double *dest, double value, int pe);
FERRITE_API int shmem_int_swap(int *dest, int value, int pe);
FERRITE_API long shmem_long_swap(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_swap(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_swap(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_swap(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_swap(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_swap(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_swap(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_swap(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_swap(uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_size_swap(size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_swap(ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API int shmem_int_cswap(int *dest, int cond, int value, int pe);
FERRITE_API long shmem_long_cswap(long *dest, long cond, long value, int pe);
FERRITE_API long long shmem_longlong_cswap(long long *dest, long long cond, long long value, int pe);
FERRITE_API unsigned int shmem_uint_cswap(unsigned int *dest, unsigned int cond, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_cswap(unsigned long *dest, unsigned long cond, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_cswap(unsigned long long *dest, unsigned long long cond, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_cswap(int32_t *dest, int32_t cond, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_cswap(int64_t *dest, int64_t cond, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_cswap(uint32_t *dest, uint32_t cond, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_cswap(uint64_t *dest, uint64_t cond, uint64_t value, int pe);
FERRITE_API size_t shmem_size_cswap(size_t *dest, size_t cond, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_cswap(ptrdiff_t *dest, ptrdiff_t cond, ptrdiff_t value, int pe);

FERRITE_API int shmem_int_finc(int *dest, int pe);
FERRITE_API long shmem_long_finc(long *dest, int pe);
FERRITE_API long long shmem_longlong_finc(long long *dest, int pe);
FERRITE_API unsigned int shmem_uint_finc(unsigned int *dest, int pe);
FERRITE_API unsigned long shmem_ulong_finc(unsigned long *dest, int pe);
FERRITE_API unsigned long long shmem_ulonglong_finc(unsigned long long *dest, int pe);
FERRITE_API int32_t shmem_int32_finc(int32_t *dest, int pe);
FERRITE_API int64_t shmem_int64_finc(int64_t *dest, int pe);
FERRITE_API uint32_t shmem_uint32_finc(uint32_t *dest, int pe);
FERRITE_API uint64_t shmem_uint64_finc(uint64_t *dest, int pe);
FERRITE_API size_t shmem_size_finc(size_t *dest, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_finc(ptrdiff_t *dest, int pe);

FERRITE_API void shmem_int_inc(int *dest, int pe);
FERRITE_API void shmem_long_inc(long *dest, int pe);
FERRITE_API void shmem_longlong_inc(long long *dest, int pe);
FERRITE_API void shmem_uint_inc(unsigned int *dest, int pe);
FERRITE_API void shmem_ulong_inc(unsigned long *dest, int pe);
FERRITE_API void shmem_ulonglong_inc(unsigned long long *dest, int pe);
FERRITE_API void shmem_int32_inc(int32_t *dest, int pe);
FERRITE_API void shmem_int64_inc(int64_t *dest, int pe);
FERRITE_API void shmem_uint32_inc(uint32_t *dest, int pe);
FERRITE_API void shmem_uint64_inc(uint64_t *dest, int pe);
FERRITE_API void shmem_size_inc(size_t *dest, int pe);
FERRITE_API void shmem_ptrdiff_inc(ptrdiff_t *dest, int pe);

FERRITE_API int shmem_int_fadd(int *dest, int value, int pe);
FERRITE_API long shmem_long_fadd(long *dest, long value, int pe);
FERRITE_API long long shmem_longlong_fadd(long long *dest, long long value, int pe);
FERRITE_API unsigned int shmem_uint_fadd(unsigned int *dest, unsigned int value, int pe);
FERRITE_API unsigned long shmem_ulong_fadd(unsigned long *dest, unsigned long value, int pe);
FERRITE_API unsigned long long shmem_ulonglong_fadd(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API int32_t shmem_int32_fadd(int32_t *dest, int32_t value, int pe);
FERRITE_API int64_t shmem_int64_fadd(int64_t *dest, int64_t value, int pe);
FERRITE_API uint32_t shmem_uint32_fadd(uint32_t *dest, uint32_t value, int pe);
FERRITE_API uint64_t shmem_uint64_fadd(uint64_t *dest, uint64_t value, int pe);
FERRITE_API size_t shmem_size_fadd(size_t *dest, size_t value, int pe);
FERRITE_API ptrdiff_t shmem_ptrdiff_fadd(ptrdiff_t *dest, ptrdiff_t value, int pe);

FERRITE_API void shmem_int_add(int *dest, int value, int pe);
FERRITE_API void shmem_long_add(long *dest, long value, int pe);
FERRITE_API void shmem_longlong_add(long long *dest, long long value, int pe);
FERRITE_API void shmem_uint_add(unsigned int *dest, unsigned int value, int pe);
FERRITE_API void shmem_ulong_add(unsigned long *dest, unsigned long value, int pe);
FERRITE_API void shmem_ulonglong_add(unsigned long long *dest, unsigned long long value, int pe);
FERRITE_API void shmem_int32_add(int32_t *dest, int32_t value, int pe);
FERRITE_API void shmem_int64_add(int64_t *dest, int64_t value, int pe);
FERRITE_API void shmem_uint32_add(uint32_t *dest, uint32_t value, int pe);
FERRITE_API void shmem_uint64_add(uint64_t *dest, uint64_t value, int pe);
FERRITE_API void shmem_size_add(size_t *dest, size_t value, int pe);
FERRITE_API void shmem_ptrdiff_add(ptrdiff_t *dest, ptrdiff_t value, int pe);

/*
 * Signaling
 */

/* A put, then an update of the signal at the same PE. Whoever sees the signal sees the data. */
FERRITE_API void shmem_float_put_signal(float *dest, const float *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_double_put_signal(double *dest, const double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_longdouble_put_signal(long double *dest, const long double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_char_put_signal(char *dest, const char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_schar_put_signal(signed char *dest, const signed char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_short_put_signal(short *dest, const short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int_put_signal(int *dest, const int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_long_put_signal(long *dest, const long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_longlong_put_signal(long long *dest, const long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uchar_put_signal(unsigned char *dest, const unsigned char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ushort_put_signal(unsigned short *dest, const unsigned short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint_put_signal(unsigned int *dest, const unsigned int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ulong_put_signal(unsigned long *dest, const unsigned long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ulonglong_put_signal(unsigned long long *dest, const unsigned long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int8_put_signal(int8_t *dest, const int8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int16_put_signal(int16_t *dest, const int16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int32_put_signal(int32_t *dest, const int32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int64_put_signal(int64_t *dest, const int64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint8_put_signal(uint8_t *dest, const uint8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint16_put_signal(uint16_t *dest, const uint16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint32_put_signal(uint32_t *dest, const uint32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint64_put_signal(uint64_t *dest, const uint64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_size_put_signal(size_t *dest, const size_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ptrdiff_put_signal(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_float_put_signal(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_double_put_signal(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_longdouble_put_signal(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_char_put_signal(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_schar_put_signal(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_short_put_signal(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int_put_signal(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_long_put_signal(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_longlong_put_signal(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uchar_put_signal(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ushort_put_signal(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint_put_signal(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ulong_put_signal(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ulonglong_put_signal(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int8_put_signal(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int16_put_signal(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int32_put_signal(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int64_put_signal(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint8_put_signal(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint16_put_signal(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint32_put_signal(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint64_put_signal(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_size_put_signal(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ptrdiff_put_signal(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);

FERRITE_API void shmem_putmem_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put8_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put16_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put32_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put64_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put128_signal(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_putmem_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put8_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put16_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put32_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put64_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put128_signal(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);

/* The same, with the source in use until a quiet. */
FERRITE_API void shmem_float_put_signal_nbi(float *dest, const float *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_double_put_signal_nbi(double *dest, const double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_longdouble_put_signal_nbi(long double *dest, const long double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_char_put_signal_nbi(char *dest, const char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_schar_put_signal_nbi(signed char *dest, const signed char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_short_put_signal_nbi(short *dest, const short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int_put_signal_nbi(int *dest, const int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_long_put_signal_nbi(long *dest, const long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_longlong_put_signal_nbi(long long *dest, const long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uchar_put_signal_nbi(unsigned char *dest, const unsigned char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ushort_put_signal_nbi(unsigned short *dest, const unsigned short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint_put_signal_nbi(unsigned int *dest, const unsigned int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ulong_put_signal_nbi(unsigned long *dest, const unsigned long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ulonglong_put_signal_nbi(unsigned long long *dest, const unsigned long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int8_put_signal_nbi(int8_t *dest, const int8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int16_put_signal_nbi(int16_t *dest, const int16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int32_put_signal_nbi(int32_t *dest, const int32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_int64_put_signal_nbi(int64_t *dest, const int64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint8_put_signal_nbi(uint8_t *dest, const uint8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint16_put_signal_nbi(uint16_t *dest, const uint16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint32_put_signal_nbi(uint32_t *dest, const uint32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_uint64_put_signal_nbi(uint64_t *dest, const uint64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_size_put_signal_nbi(size_t *dest, const size_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ptrdiff_put_signal_nbi(ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_float_put_signal_nbi(shmem_ctx_t ctx, float *dest, const float *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_double_put_signal_nbi(shmem_ctx_t ctx, double *dest, const double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_longdouble_put_signal_nbi(shmem_ctx_t ctx, long double *dest, const long double *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_char_put_signal_nbi(shmem_ctx_t ctx, char *dest, const char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_schar_put_signal_nbi(shmem_ctx_t ctx, signed char *dest, const signed char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_short_put_signal_nbi(shmem_ctx_t ctx, short *dest, const short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int_put_signal_nbi(shmem_ctx_t ctx, int *dest, const int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_long_put_signal_nbi(shmem_ctx_t ctx, long *dest, const long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_longlong_put_signal_nbi(shmem_ctx_t ctx, long long *dest, const long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uchar_put_signal_nbi(shmem_ctx_t ctx, unsigned char *dest, const unsigned char *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ushort_put_signal_nbi(shmem_ctx_t ctx, unsigned short *dest, const unsigned short *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint_put_signal_nbi(shmem_ctx_t ctx, unsigned int *dest, const unsigned int *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ulong_put_signal_nbi(shmem_ctx_t ctx, unsigned long *dest, const unsigned long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ulonglong_put_signal_nbi(shmem_ctx_t ctx, unsigned long long *dest, const unsigned long long *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int8_put_signal_nbi(shmem_ctx_t ctx, int8_t *dest, const int8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int16_put_signal_nbi(shmem_ctx_t ctx, int16_t *dest, const int16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int32_put_signal_nbi(shmem_ctx_t ctx, int32_t *dest, const int32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_int64_put_signal_nbi(shmem_ctx_t ctx, int64_t *dest, const int64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint8_put_signal_nbi(shmem_ctx_t ctx, uint8_t *dest, const uint8_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint16_put_signal_nbi(shmem_ctx_t ctx, uint16_t *dest, const uint16_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint32_put_signal_nbi(shmem_ctx_t ctx, uint32_t *dest, const uint32_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_uint64_put_signal_nbi(shmem_ctx_t ctx, uint64_t *dest, const uint64_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_size_put_signal_nbi(shmem_ctx_t ctx, size_t *dest, const size_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_ptrdiff_put_signal_nbi(shmem_ctx_t ctx, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);

FERRITE_API void shmem_putmem_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put8_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put16_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put32_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put64_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_put128_signal_nbi(void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_putmem_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put8_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put16_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put32_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put64_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);
FERRITE_API void shmem_ctx_put128_signal_nbi(shmem_ctx_t ctx, void *dest, const void *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe);

/* Updates a signal with no data. */
FERRITE_API void shmem_signal_add(uint64_t *sig_addr, uint64_t signal, int pe);
FERRITE_API void shmem_ctx_signal_add(shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t signal, int pe);
FERRITE_API void shmem_signal_set(uint64_t *sig_addr, uint64_t signal, int pe);
FERRITE_API void shmem_ctx_signal_set(shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t signal, int pe);

/* Reads a local signal, at once or when it meets the condition. */
FERRITE_API uint64_t shmem_signal_fetch(const uint64_t *sig_addr);
FERRITE_API uint64_t shmem_signal_wait_until(uint64_t *sig_addr, int cmp, uint64_t cmp_value);

/*
 * Collectives
 */

/* A barrier completes the default context's operations and then synchronizes; a sync only synchronizes. */
FERRITE_API void shmem_barrier_all(void);
FERRITE_API void shmem_sync_all(void);
FERRITE_API int shmem_team_sync(shmem_team_t team);

/* Copies the root's source to every member's dest. The root is a rank in the team. */
FERRITE_API int shmem_float_broadcast(shmem_team_t team, float *dest, const float *source, size_t nelems, int PE_root);
FERRITE_API int shmem_double_broadcast(shmem_team_t team, double *dest, const double *source, size_t nelems, int PE_root);
FERRITE_API int shmem_longdouble_broadcast(shmem_team_t team, long double *dest, const long double *source, size_t nelems, int PE_root);
FERRITE_API int shmem_char_broadcast(shmem_team_t team, char *dest, const char *source, size_t nelems, int PE_root);
FERRITE_API int shmem_schar_broadcast(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems, int PE_root);
FERRITE_API int shmem_short_broadcast(shmem_team_t team, short *dest, const short *source, size_t nelems, int PE_root);
FERRITE_API int shmem_int_broadcast(shmem_team_t team, int *dest, const int *source, size_t nelems, int PE_root);
FERRITE_API int shmem_long_broadcast(shmem_team_t team, long *dest, const long *source, size_t nelems, int PE_root);
FERRITE_API int shmem_longlong_broadcast(shmem_team_t team, long long *dest, const long long *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uchar_broadcast(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems, int PE_root);
FERRITE_API int shmem_ushort_broadcast(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uint_broadcast(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems, int PE_root);
FERRITE_API int shmem_ulong_broadcast(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems, int PE_root);
FERRITE_API int shmem_ulonglong_broadcast(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems, int PE_root);
FERRITE_API int shmem_int8_broadcast(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_int16_broadcast(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_int32_broadcast(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_int64_broadcast(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uint8_broadcast(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uint16_broadcast(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uint32_broadcast(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_uint64_broadcast(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_size_broadcast(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_ptrdiff_broadcast(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int PE_root);
FERRITE_API int shmem_broadcastmem(shmem_team_t team, void *dest, const void *source, size_t nelems, int PE_root);

/* Concatenates the members' sources. `nelems` may differ between members in collect, not in fcollect. */
FERRITE_API int shmem_float_collect(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmem_double_collect(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmem_longdouble_collect(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmem_char_collect(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmem_schar_collect(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmem_short_collect(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmem_int_collect(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmem_long_collect(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmem_longlong_collect(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmem_uchar_collect(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmem_ushort_collect(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmem_uint_collect(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmem_ulong_collect(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmem_ulonglong_collect(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmem_int8_collect(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmem_int16_collect(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmem_int32_collect(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmem_int64_collect(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmem_uint8_collect(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmem_uint16_collect(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmem_uint32_collect(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmem_uint64_collect(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmem_size_collect(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmem_ptrdiff_collect(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);
FERRITE_API int shmem_collectmem(shmem_team_t team, void *dest, const void *source, size_t nelems);

FERRITE_API int shmem_float_fcollect(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmem_double_fcollect(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmem_longdouble_fcollect(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmem_char_fcollect(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmem_schar_fcollect(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmem_short_fcollect(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmem_int_fcollect(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmem_long_fcollect(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmem_longlong_fcollect(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmem_uchar_fcollect(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmem_ushort_fcollect(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmem_uint_fcollect(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmem_ulong_fcollect(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmem_ulonglong_fcollect(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmem_int8_fcollect(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmem_int16_fcollect(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmem_int32_fcollect(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmem_int64_fcollect(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmem_uint8_fcollect(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmem_uint16_fcollect(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmem_uint32_fcollect(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmem_uint64_fcollect(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmem_size_fcollect(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmem_ptrdiff_fcollect(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);
FERRITE_API int shmem_fcollectmem(shmem_team_t team, void *dest, const void *source, size_t nelems);

/* Block j of member i's source becomes block i of member j's dest. alltoalls adds strides. */
FERRITE_API int shmem_float_alltoall(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmem_double_alltoall(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmem_longdouble_alltoall(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmem_char_alltoall(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmem_schar_alltoall(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmem_short_alltoall(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmem_int_alltoall(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmem_long_alltoall(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmem_longlong_alltoall(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmem_uchar_alltoall(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmem_ushort_alltoall(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmem_uint_alltoall(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmem_ulong_alltoall(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmem_ulonglong_alltoall(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmem_int8_alltoall(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmem_int16_alltoall(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmem_int32_alltoall(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmem_int64_alltoall(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmem_uint8_alltoall(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmem_uint16_alltoall(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmem_uint32_alltoall(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmem_uint64_alltoall(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmem_size_alltoall(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmem_ptrdiff_alltoall(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);
FERRITE_API int shmem_alltoallmem(shmem_team_t team, void *dest, const void *source, size_t nelems);

FERRITE_API int shmem_float_alltoalls(shmem_team_t team, float *dest, const float *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_double_alltoalls(shmem_team_t team, double *dest, const double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_longdouble_alltoalls(shmem_team_t team, long double *dest, const long double *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_char_alltoalls(shmem_team_t team, char *dest, const char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_schar_alltoalls(shmem_team_t team, signed char *dest, const signed char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_short_alltoalls(shmem_team_t team, short *dest, const short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_int_alltoalls(shmem_team_t team, int *dest, const int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_long_alltoalls(shmem_team_t team, long *dest, const long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_longlong_alltoalls(shmem_team_t team, long long *dest, const long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uchar_alltoalls(shmem_team_t team, unsigned char *dest, const unsigned char *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_ushort_alltoalls(shmem_team_t team, unsigned short *dest, const unsigned short *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uint_alltoalls(shmem_team_t team, unsigned int *dest, const unsigned int *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_ulong_alltoalls(shmem_team_t team, unsigned long *dest, const unsigned long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_ulonglong_alltoalls(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_int8_alltoalls(shmem_team_t team, int8_t *dest, const int8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_int16_alltoalls(shmem_team_t team, int16_t *dest, const int16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_int32_alltoalls(shmem_team_t team, int32_t *dest, const int32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_int64_alltoalls(shmem_team_t team, int64_t *dest, const int64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uint8_alltoalls(shmem_team_t team, uint8_t *dest, const uint8_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uint16_alltoalls(shmem_team_t team, uint16_t *dest, const uint16_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uint32_alltoalls(shmem_team_t team, uint32_t *dest, const uint32_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_uint64_alltoalls(shmem_team_t team, uint64_t *dest, const uint64_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_size_alltoalls(shmem_team_t team, size_t *dest, const size_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_ptrdiff_alltoalls(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);
FERRITE_API int shmem_alltoallsmem(shmem_team_t team, void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems);

/* Combines the members' sources element by element. dest may be source. */
FERRITE_API int shmem_short_and_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_and_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_and_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_and_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_and_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_and_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_and_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_and_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_and_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_and_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_and_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_and_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_and_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_and_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_and_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_and_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_and_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_and_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);

FERRITE_API int shmem_short_or_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_or_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_or_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_or_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_or_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_or_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_or_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_or_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_or_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_or_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_or_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_or_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_or_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_or_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_or_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_or_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_or_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_or_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);

FERRITE_API int shmem_short_xor_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_xor_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_xor_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_xor_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_xor_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_xor_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_xor_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_xor_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_xor_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_xor_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_xor_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_xor_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_xor_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_xor_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_xor_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_xor_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_xor_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_xor_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);

FERRITE_API int shmem_float_max_reduce(shmem_team_t team, float *dest, const float *source, size_t nreduce);
FERRITE_API int shmem_double_max_reduce(shmem_team_t team, double *dest, const double *source, size_t nreduce);
FERRITE_API int shmem_longdouble_max_reduce(shmem_team_t team, long double *dest, const long double *source, size_t nreduce);
FERRITE_API int shmem_char_max_reduce(shmem_team_t team, char *dest, const char *source, size_t nreduce);
FERRITE_API int shmem_schar_max_reduce(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce);
FERRITE_API int shmem_short_max_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_max_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_max_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_max_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_max_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_max_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_max_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_max_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_max_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_max_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_max_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_max_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_max_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_max_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_max_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_max_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_max_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_max_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);
FERRITE_API int shmem_ptrdiff_max_reduce(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce);

FERRITE_API int shmem_float_min_reduce(shmem_team_t team, float *dest, const float *source, size_t nreduce);
FERRITE_API int shmem_double_min_reduce(shmem_team_t team, double *dest, const double *source, size_t nreduce);
FERRITE_API int shmem_longdouble_min_reduce(shmem_team_t team, long double *dest, const long double *source, size_t nreduce);
FERRITE_API int shmem_char_min_reduce(shmem_team_t team, char *dest, const char *source, size_t nreduce);
FERRITE_API int shmem_schar_min_reduce(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce);
FERRITE_API int shmem_short_min_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_min_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_min_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_min_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_min_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_min_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_min_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_min_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_min_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_min_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_min_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_min_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_min_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_min_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_min_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_min_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_min_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_min_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);
FERRITE_API int shmem_ptrdiff_min_reduce(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce);

FERRITE_API int shmem_float_sum_reduce(shmem_team_t team, float *dest, const float *source, size_t nreduce);
FERRITE_API int shmem_double_sum_reduce(shmem_team_t team, double *dest, const double *source, size_t nreduce);
FERRITE_API int shmem_longdouble_sum_reduce(shmem_team_t team, long double *dest, const long double *source, size_t nreduce);
FERRITE_API int shmem_complexf_sum_reduce(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nreduce);
FERRITE_API int shmem_complexd_sum_reduce(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nreduce);
FERRITE_API int shmem_char_sum_reduce(shmem_team_t team, char *dest, const char *source, size_t nreduce);
FERRITE_API int shmem_schar_sum_reduce(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce);
FERRITE_API int shmem_short_sum_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_sum_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_sum_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_sum_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_sum_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_sum_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_sum_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_sum_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_sum_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_sum_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_sum_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_sum_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_sum_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_sum_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_sum_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_sum_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_sum_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_sum_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);
FERRITE_API int shmem_ptrdiff_sum_reduce(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce);

FERRITE_API int shmem_float_prod_reduce(shmem_team_t team, float *dest, const float *source, size_t nreduce);
FERRITE_API int shmem_double_prod_reduce(shmem_team_t team, double *dest, const double *source, size_t nreduce);
FERRITE_API int shmem_longdouble_prod_reduce(shmem_team_t team, long double *dest, const long double *source, size_t nreduce);
FERRITE_API int shmem_complexf_prod_reduce(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nreduce);
FERRITE_API int shmem_complexd_prod_reduce(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nreduce);
FERRITE_API int shmem_char_prod_reduce(shmem_team_t team, char *dest, const char *source, size_t nreduce);
FERRITE_API int shmem_schar_prod_reduce(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce);
FERRITE_API int shmem_short_prod_reduce(shmem_team_t team, short *dest, const short *source, size_t nreduce);
FERRITE_API int shmem_int_prod_reduce(shmem_team_t team, int *dest, const int *source, size_t nreduce);
FERRITE_API int shmem_long_prod_reduce(shmem_team_t team, long *dest, const long *source, size_t nreduce);
FERRITE_API int shmem_longlong_prod_reduce(shmem_team_t team, long long *dest, const long long *source, size_t nreduce);
FERRITE_API int shmem_uchar_prod_reduce(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce);
FERRITE_API int shmem_ushort_prod_reduce(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce);
FERRITE_API int shmem_uint_prod_reduce(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce);
FERRITE_API int shmem_ulong_prod_reduce(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce);
FERRITE_API int shmem_ulonglong_prod_reduce(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce);
FERRITE_API int shmem_int8_prod_reduce(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce);
FERRITE_API int shmem_int16_prod_reduce(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce);
FERRITE_API int shmem_int32_prod_reduce(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce);
FERRITE_API int shmem_int64_prod_reduce(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce);
FERRITE_API int shmem_uint8_prod_reduce(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce);
FERRITE_API int shmem_uint16_prod_reduce(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce);
FERRITE_API int shmem_uint32_prod_reduce(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce);
FERRITE_API int shmem_uint64_prod_reduce(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce);
FERRITE_API int shmem_size_prod_reduce(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce);
FERRITE_API int shmem_ptrdiff_prod_reduce(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce);

/* Sums over the members up to the caller: inscan with its own source, exscan without. */
FERRITE_API int shmem_float_sum_inscan(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmem_double_sum_inscan(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmem_longdouble_sum_inscan(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmem_complexf_sum_inscan(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nelems);
FERRITE_API int shmem_complexd_sum_inscan(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nelems);
FERRITE_API int shmem_char_sum_inscan(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmem_schar_sum_inscan(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmem_short_sum_inscan(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmem_int_sum_inscan(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmem_long_sum_inscan(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmem_longlong_sum_inscan(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmem_uchar_sum_inscan(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmem_ushort_sum_inscan(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmem_uint_sum_inscan(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmem_ulong_sum_inscan(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmem_ulonglong_sum_inscan(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmem_int8_sum_inscan(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmem_int16_sum_inscan(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmem_int32_sum_inscan(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmem_int64_sum_inscan(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmem_uint8_sum_inscan(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmem_uint16_sum_inscan(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmem_uint32_sum_inscan(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmem_uint64_sum_inscan(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmem_size_sum_inscan(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmem_ptrdiff_sum_inscan(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

FERRITE_API int shmem_float_sum_exscan(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmem_double_sum_exscan(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmem_longdouble_sum_exscan(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmem_complexf_sum_exscan(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nelems);
FERRITE_API int shmem_complexd_sum_exscan(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nelems);
FERRITE_API int shmem_char_sum_exscan(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmem_schar_sum_exscan(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmem_short_sum_exscan(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmem_int_sum_exscan(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmem_long_sum_exscan(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmem_longlong_sum_exscan(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmem_uchar_sum_exscan(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmem_ushort_sum_exscan(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmem_uint_sum_exscan(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmem_ulong_sum_exscan(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmem_ulonglong_sum_exscan(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmem_int8_sum_exscan(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmem_int16_sum_exscan(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmem_int32_sum_exscan(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmem_int64_sum_exscan(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmem_uint8_sum_exscan(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmem_uint16_sum_exscan(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmem_uint32_sum_exscan(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmem_uint64_sum_exscan(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmem_size_sum_exscan(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmem_ptrdiff_sum_exscan(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

/* Deprecated collectives over the active set of PEs PE_start + i * 2^logPE_stride, for i < PE_size.
 * pSync starts as SHMEM_SYNC_VALUE and is left so. This broadcast leaves the root's dest alone. */
FERRITE_API void shmem_barrier(int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_sync(int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_broadcast32(void *dest, const void *source, size_t nelems, int PE_root, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_broadcast64(void *dest, const void *source, size_t nelems, int PE_root, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_collect32(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_collect64(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_fcollect32(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_fcollect64(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_alltoall32(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_alltoall64(void *dest, const void *source, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_alltoalls32(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);
FERRITE_API void shmem_alltoalls64(void *dest, const void *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int PE_start, int logPE_stride, int PE_size, long *pSync);

FERRITE_API void shmem_short_and_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_and_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_and_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_and_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_short_or_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_or_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_or_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_or_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_short_xor_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_xor_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_xor_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_xor_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_float_max_to_all(float *dest, const float *source, int nreduce, int PE_start, int logPE_stride, int PE_size, float *pWrk, long *pSync);
FERRITE_API void shmem_double_max_to_all(double *dest, const double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, double *pWrk, long *pSync);
FERRITE_API void shmem_longdouble_max_to_all(long double *dest, const long double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long double *pWrk, long *pSync);
FERRITE_API void shmem_short_max_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_max_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_max_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_max_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_float_min_to_all(float *dest, const float *source, int nreduce, int PE_start, int logPE_stride, int PE_size, float *pWrk, long *pSync);
FERRITE_API void shmem_double_min_to_all(double *dest, const double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, double *pWrk, long *pSync);
FERRITE_API void shmem_longdouble_min_to_all(long double *dest, const long double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long double *pWrk, long *pSync);
FERRITE_API void shmem_short_min_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_min_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_min_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_min_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_float_sum_to_all(float *dest, const float *source, int nreduce, int PE_start, int logPE_stride, int PE_size, float *pWrk, long *pSync);
FERRITE_API void shmem_double_sum_to_all(double *dest, const double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, double *pWrk, long *pSync);
FERRITE_API void shmem_longdouble_sum_to_all(long double *dest, const long double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long double *pWrk, long *pSync);
FERRITE_API void shmem_complexf_sum_to_all(ferrite_complexf_t *dest, const ferrite_complexf_t *source, int nreduce, int PE_start, int logPE_stride, int PE_size, ferrite_complexf_t *pWrk, long *pSync);
FERRITE_API void shmem_complexd_sum_to_all(ferrite_complexd_t *dest, const ferrite_complexd_t *source, int nreduce, int PE_start, int logPE_stride, int PE_size, ferrite_complexd_t *pWrk, long *pSync);
FERRITE_API void shmem_short_sum_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_sum_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_sum_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_sum_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

FERRITE_API void shmem_float_prod_to_all(float *dest, const float *source, int nreduce, int PE_start, int logPE_stride, int PE_size, float *pWrk, long *pSync);
FERRITE_API void shmem_double_prod_to_all(double *dest, const double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, double *pWrk, long *pSync);
FERRITE_API void shmem_longdouble_prod_to_all(long double *dest, const long double *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long double *pWrk, long *pSync);
FERRITE_API void shmem_complexf_prod_to_all(ferrite_complexf_t *dest, const ferrite_complexf_t *source, int nreduce, int PE_start, int logPE_stride, int PE_size, ferrite_complexf_t *pWrk, long *pSync);
FERRITE_API void shmem_complexd_prod_to_all(ferrite_complexd_t *dest, const ferrite_complexd_t *source, int nreduce, int PE_start, int logPE_stride, int PE_size, ferrite_complexd_t *pWrk, long *pSync);
FERRITE_API void shmem_short_prod_to_all(short *dest, const short *source, int nreduce, int PE_start, int logPE_stride, int PE_size, short *pWrk, long *pSync);
FERRITE_API void shmem_int_prod_to_all(int *dest, const int *source, int nreduce, int PE_start, int logPE_stride, int PE_size, int *pWrk, long *pSync);
FERRITE_API void shmem_long_prod_to_all(long *dest, const long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long *pWrk, long *pSync);
FERRITE_API void shmem_longlong_prod_to_all(long long *dest, const long long *source, int nreduce, int PE_start, int logPE_stride, int PE_size, long long *pWrk, long *pSync);

/*
 * Point-to-point synchronization
 */

/* Waits until a local variable compares with the value as `cmp` says; a test returns 1 if it does. */
FERRITE_API void shmem_short_wait_until(short *ivar, int cmp, short cmp_value);
FERRITE_API void shmem_int_wait_until(int *ivar, int cmp, int cmp_value);
FERRITE_API void shmem_long_wait_until(long *ivar, int cmp, long cmp_value);
FERRITE_API void shmem_longlong_wait_until(long long *ivar, int cmp, long long cmp_value);
FERRITE_API void shmem_ushort_wait_until(unsigned short *ivar, int cmp, unsigned short cmp_value);
FERRITE_API void shmem_uint_wait_until(unsigned int *ivar, int cmp, unsigned int cmp_value);
FERRITE_API void shmem_ulong_wait_until(unsigned long *ivar, int cmp, unsigned long cmp_value);
FERRITE_API void shmem_ulonglong_wait_until(unsigned long long *ivar, int cmp, unsigned long long cmp_value);
FERRITE_API void shmem_int32_wait_until(int32_t *ivar, int cmp, int32_t cmp_value);
FERRITE_API void shmem_int64_wait_until(int64_t *ivar, int cmp, int64_t cmp_value);
FERRITE_API void shmem_uint32_wait_until(uint32_t *ivar, int cmp, uint32_t cmp_value);
FERRITE_API void shmem_uint64_wait_until(uint64_t *ivar, int cmp, uint64_t cmp_value);
FERRITE_API void shmem_size_wait_until(size_t *ivar, int cmp, size_t cmp_value);
FERRITE_API void shmem_ptrdiff_wait_until(ptrdiff_t *ivar, int cmp, ptrdiff_t cmp_value);

FERRITE_API int shmem_short_test(short *ivar, int cmp, short cmp_value);
FERRITE_API int shmem_int_test(int *ivar, int cmp, int cmp_value);
FERRITE_API int shmem_long_test(long *ivar, int cmp, long cmp_value);
FERRITE_API int shmem_longlong_test(long long *ivar, int cmp, long long cmp_value);
FERRITE_API int shmem_ushort_test(unsigned short *ivar, int cmp, unsigned short cmp_value);
FERRITE_API int shmem_uint_test(unsigned int *ivar, int cmp, unsigned int cmp_value);
FERRITE_API int shmem_ulong_test(unsigned long *ivar, int cmp, unsigned long cmp_value);
FERRITE_API int shmem_ulonglong_test(unsigned long long *ivar, int cmp, unsigned long long cmp_value);
FERRITE_API int shmem_int32_test(int32_t *ivar, int cmp, int32_t cmp_value);
FERRITE_API int shmem_int64_test(int64_t *ivar, int cmp, int64_t cmp_value);
FERRITE_API int shmem_uint32_test(uint32_t *ivar, int cmp, uint32_t cmp_value);
FERRITE_API int shmem_uint64_test(uint64_t *ivar, int cmp, uint64_t cmp_value);
FERRITE_API int shmem_size_test(size_t *ivar, int cmp, size_t cmp_value);
FERRITE_API int shmem_ptrdiff_test(ptrdiff_t *ivar, int cmp, ptrdiff_t cmp_value);

/* The same over an array, less the elements whose `status` is not 0. _any gives one index or
 * SIZE_MAX; _some gives a count, and fills `indices`. A _vector form has a value for each element. */
FERRITE_API void shmem_short_wait_until_all(short *ivars, size_t nelems, const int *status, int cmp, short cmp_value);
FERRITE_API void shmem_int_wait_until_all(int *ivars, size_t nelems, const int *status, int cmp, int cmp_value);
FERRITE_API void shmem_long_wait_until_all(long *ivars, size_t nelems, const int *status, int cmp, long cmp_value);
FERRITE_API void shmem_longlong_wait_until_all(long long *ivars, size_t nelems, const int *status, int cmp, long long cmp_value);
FERRITE_API void shmem_ushort_wait_until_all(unsigned short *ivars, size_t nelems, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API void shmem_uint_wait_until_all(unsigned int *ivars, size_t nelems, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API void shmem_ulong_wait_until_all(unsigned long *ivars, size_t nelems, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API void shmem_ulonglong_wait_until_all(unsigned long long *ivars, size_t nelems, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API void shmem_int32_wait_until_all(int32_t *ivars, size_t nelems, const int *status, int cmp, int32_t cmp_value);
FERRITE_API void shmem_int64_wait_until_all(int64_t *ivars, size_t nelems, const int *status, int cmp, int64_t cmp_value);
FERRITE_API void shmem_uint32_wait_until_all(uint32_t *ivars, size_t nelems, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API void shmem_uint64_wait_until_all(uint64_t *ivars, size_t nelems, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API void shmem_size_wait_until_all(size_t *ivars, size_t nelems, const int *status, int cmp, size_t cmp_value);
FERRITE_API void shmem_ptrdiff_wait_until_all(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API size_t shmem_short_wait_until_any(short *ivars, size_t nelems, const int *status, int cmp, short cmp_value);
FERRITE_API size_t shmem_int_wait_until_any(int *ivars, size_t nelems, const int *status, int cmp, int cmp_value);
FERRITE_API size_t shmem_long_wait_until_any(long *ivars, size_t nelems, const int *status, int cmp, long cmp_value);
FERRITE_API size_t shmem_longlong_wait_until_any(long long *ivars, size_t nelems, const int *status, int cmp, long long cmp_value);
FERRITE_API size_t shmem_ushort_wait_until_any(unsigned short *ivars, size_t nelems, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API size_t shmem_uint_wait_until_any(unsigned int *ivars, size_t nelems, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API size_t shmem_ulong_wait_until_any(unsigned long *ivars, size_t nelems, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API size_t shmem_ulonglong_wait_until_any(unsigned long long *ivars, size_t nelems, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API size_t shmem_int32_wait_until_any(int32_t *ivars, size_t nelems, const int *status, int cmp, int32_t cmp_value);
FERRITE_API size_t shmem_int64_wait_until_any(int64_t *ivars, size_t nelems, const int *status, int cmp, int64_t cmp_value);
FERRITE_API size_t shmem_uint32_wait_until_any(uint32_t *ivars, size_t nelems, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API size_t shmem_uint64_wait_until_any(uint64_t *ivars, size_t nelems, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API size_t shmem_size_wait_until_any(size_t *ivars, size_t nelems, const int *status, int cmp, size_t cmp_value);
FERRITE_API size_t shmem_ptrdiff_wait_until_any(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API size_t shmem_short_wait_until_some(short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, short cmp_value);
FERRITE_API size_t shmem_int_wait_until_some(int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int cmp_value);
FERRITE_API size_t shmem_long_wait_until_some(long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, long cmp_value);
FERRITE_API size_t shmem_longlong_wait_until_some(long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, long long cmp_value);
FERRITE_API size_t shmem_ushort_wait_until_some(unsigned short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API size_t shmem_uint_wait_until_some(unsigned int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API size_t shmem_ulong_wait_until_some(unsigned long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API size_t shmem_ulonglong_wait_until_some(unsigned long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API size_t shmem_int32_wait_until_some(int32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int32_t cmp_value);
FERRITE_API size_t shmem_int64_wait_until_some(int64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int64_t cmp_value);
FERRITE_API size_t shmem_uint32_wait_until_some(uint32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API size_t shmem_uint64_wait_until_some(uint64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API size_t shmem_size_wait_until_some(size_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, size_t cmp_value);
FERRITE_API size_t shmem_ptrdiff_wait_until_some(ptrdiff_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API int shmem_short_test_all(short *ivars, size_t nelems, const int *status, int cmp, short cmp_value);
FERRITE_API int shmem_int_test_all(int *ivars, size_t nelems, const int *status, int cmp, int cmp_value);
FERRITE_API int shmem_long_test_all(long *ivars, size_t nelems, const int *status, int cmp, long cmp_value);
FERRITE_API int shmem_longlong_test_all(long long *ivars, size_t nelems, const int *status, int cmp, long long cmp_value);
FERRITE_API int shmem_ushort_test_all(unsigned short *ivars, size_t nelems, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API int shmem_uint_test_all(unsigned int *ivars, size_t nelems, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API int shmem_ulong_test_all(unsigned long *ivars, size_t nelems, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API int shmem_ulonglong_test_all(unsigned long long *ivars, size_t nelems, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API int shmem_int32_test_all(int32_t *ivars, size_t nelems, const int *status, int cmp, int32_t cmp_value);
FERRITE_API int shmem_int64_test_all(int64_t *ivars, size_t nelems, const int *status, int cmp, int64_t cmp_value);
FERRITE_API int shmem_uint32_test_all(uint32_t *ivars, size_t nelems, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API int shmem_uint64_test_all(uint64_t *ivars, size_t nelems, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API int shmem_size_test_all(size_t *ivars, size_t nelems, const int *status, int cmp, size_t cmp_value);
FERRITE_API int shmem_ptrdiff_test_all(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API size_t shmem_short_test_any(short *ivars, size_t nelems, const int *status, int cmp, short cmp_value);
FERRITE_API size_t shmem_int_test_any(int *ivars, size_t nelems, const int *status, int cmp, int cmp_value);
FERRITE_API size_t shmem_long_test_any(long *ivars, size_t nelems, const int *status, int cmp, long cmp_value);
FERRITE_API size_t shmem_longlong_test_any(long long *ivars, size_t nelems, const int *status, int cmp, long long cmp_value);
FERRITE_API size_t shmem_ushort_test_any(unsigned short *ivars, size_t nelems, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API size_t shmem_uint_test_any(unsigned int *ivars, size_t nelems, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API size_t shmem_ulong_test_any(unsigned long *ivars, size_t nelems, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API size_t shmem_ulonglong_test_any(unsigned long long *ivars, size_t nelems, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API size_t shmem_int32_test_any(int32_t *ivars, size_t nelems, const int *status, int cmp, int32_t cmp_value);
FERRITE_API size_t shmem_int64_test_any(int64_t *ivars, size_t nelems, const int *status, int cmp, int64_t cmp_value);
FERRITE_API size_t shmem_uint32_test_any(uint32_t *ivars, size_t nelems, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API size_t shmem_uint64_test_any(uint64_t *ivars, size_t nelems, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API size_t shmem_size_test_any(size_t *ivars, size_t nelems, const int *status, int cmp, size_t cmp_value);
FERRITE_API size_t shmem_ptrdiff_test_any(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API size_t shmem_short_test_some(short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, short cmp_value);
FERRITE_API size_t shmem_int_test_some(int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int cmp_value);
FERRITE_API size_t shmem_long_test_some(long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, long cmp_value);
FERRITE_API size_t shmem_longlong_test_some(long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, long long cmp_value);
FERRITE_API size_t shmem_ushort_test_some(unsigned short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned short cmp_value);
FERRITE_API size_t shmem_uint_test_some(unsigned int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned int cmp_value);
FERRITE_API size_t shmem_ulong_test_some(unsigned long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned long cmp_value);
FERRITE_API size_t shmem_ulonglong_test_some(unsigned long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, unsigned long long cmp_value);
FERRITE_API size_t shmem_int32_test_some(int32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int32_t cmp_value);
FERRITE_API size_t shmem_int64_test_some(int64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, int64_t cmp_value);
FERRITE_API size_t shmem_uint32_test_some(uint32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, uint32_t cmp_value);
FERRITE_API size_t shmem_uint64_test_some(uint64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, uint64_t cmp_value);
FERRITE_API size_t shmem_size_test_some(size_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, size_t cmp_value);
FERRITE_API size_t shmem_ptrdiff_test_some(ptrdiff_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, ptrdiff_t cmp_value);

FERRITE_API void shmem_short_wait_until_all_vector(short *ivars, size_t nelems, const int *status, int cmp, const short *cmp_values);
FERRITE_API void shmem_int_wait_until_all_vector(int *ivars, size_t nelems, const int *status, int cmp, const int *cmp_values);
FERRITE_API void shmem_long_wait_until_all_vector(long *ivars, size_t nelems, const int *status, int cmp, const long *cmp_values);
FERRITE_API void shmem_longlong_wait_until_all_vector(long long *ivars, size_t nelems, const int *status, int cmp, const long long *cmp_values);
FERRITE_API void shmem_ushort_wait_until_all_vector(unsigned short *ivars, size_t nelems, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API void shmem_uint_wait_until_all_vector(unsigned int *ivars, size_t nelems, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API void shmem_ulong_wait_until_all_vector(unsigned long *ivars, size_t nelems, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API void shmem_ulonglong_wait_until_all_vector(unsigned long long *ivars, size_t nelems, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API void shmem_int32_wait_until_all_vector(int32_t *ivars, size_t nelems, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API void shmem_int64_wait_until_all_vector(int64_t *ivars, size_t nelems, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API void shmem_uint32_wait_until_all_vector(uint32_t *ivars, size_t nelems, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API void shmem_uint64_wait_until_all_vector(uint64_t *ivars, size_t nelems, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API void shmem_size_wait_until_all_vector(size_t *ivars, size_t nelems, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API void shmem_ptrdiff_wait_until_all_vector(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, const ptrdiff_t *cmp_values);

FERRITE_API size_t shmem_short_wait_until_any_vector(short *ivars, size_t nelems, const int *status, int cmp, const short *cmp_values);
FERRITE_API size_t shmem_int_wait_until_any_vector(int *ivars, size_t nelems, const int *status, int cmp, const int *cmp_values);
FERRITE_API size_t shmem_long_wait_until_any_vector(long *ivars, size_t nelems, const int *status, int cmp, const long *cmp_values);
FERRITE_API size_t shmem_longlong_wait_until_any_vector(long long *ivars, size_t nelems, const int *status, int cmp, const long long *cmp_values);
FERRITE_API size_t shmem_ushort_wait_until_any_vector(unsigned short *ivars, size_t nelems, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API size_t shmem_uint_wait_until_any_vector(unsigned int *ivars, size_t nelems, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API size_t shmem_ulong_wait_until_any_vector(unsigned long *ivars, size_t nelems, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API size_t shmem_ulonglong_wait_until_any_vector(unsigned long long *ivars, size_t nelems, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API size_t shmem_int32_wait_until_any_vector(int32_t *ivars, size_t nelems, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API size_t shmem_int64_wait_until_any_vector(int64_t *ivars, size_t nelems, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API size_t shmem_uint32_wait_until_any_vector(uint32_t *ivars, size_t nelems, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API size_t shmem_uint64_wait_until_any_vector(uint64_t *ivars, size_t nelems, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API size_t shmem_size_wait_until_any_vector(size_t *ivars, size_t nelems, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API size_t shmem_ptrdiff_wait_until_any_vector(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, const ptrdiff_t *cmp_values);

FERRITE_API size_t shmem_short_wait_until_some_vector(short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const short *cmp_values);
FERRITE_API size_t shmem_int_wait_until_some_vector(int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int *cmp_values);
FERRITE_API size_t shmem_long_wait_until_some_vector(long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const long *cmp_values);
FERRITE_API size_t shmem_longlong_wait_until_some_vector(long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const long long *cmp_values);
FERRITE_API size_t shmem_ushort_wait_until_some_vector(unsigned short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API size_t shmem_uint_wait_until_some_vector(unsigned int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API size_t shmem_ulong_wait_until_some_vector(unsigned long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API size_t shmem_ulonglong_wait_until_some_vector(unsigned long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API size_t shmem_int32_wait_until_some_vector(int32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API size_t shmem_int64_wait_until_some_vector(int64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API size_t shmem_uint32_wait_until_some_vector(uint32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API size_t shmem_uint64_wait_until_some_vector(uint64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API size_t shmem_size_wait_until_some_vector(size_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API size_t shmem_ptrdiff_wait_until_some_vector(ptrdiff_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const ptrdiff_t *cmp_values);

FERRITE_API int shmem_short_test_all_vector(short *ivars, size_t nelems, const int *status, int cmp, const short *cmp_values);
FERRITE_API int shmem_int_test_all_vector(int *ivars, size_t nelems, const int *status, int cmp, const int *cmp_values);
FERRITE_API int shmem_long_test_all_vector(long *ivars, size_t nelems, const int *status, int cmp, const long *cmp_values);
FERRITE_API int shmem_longlong_test_all_vector(long long *ivars, size_t nelems, const int *status, int cmp, const long long *cmp_values);
FERRITE_API int shmem_ushort_test_all_vector(unsigned short *ivars, size_t nelems, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API int shmem_uint_test_all_vector(unsigned int *ivars, size_t nelems, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API int shmem_ulong_test_all_vector(unsigned long *ivars, size_t nelems, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API int shmem_ulonglong_test_all_vector(unsigned long long *ivars, size_t nelems, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API int shmem_int32_test_all_vector(int32_t *ivars, size_t nelems, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API int shmem_int64_test_all_vector(int64_t *ivars, size_t nelems, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API int shmem_uint32_test_all_vector(uint32_t *ivars, size_t nelems, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API int shmem_uint64_test_all_vector(uint64_t *ivars, size_t nelems, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API int shmem_size_test_all_vector(size_t *ivars, size_t nelems, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API int shmem_ptrdiff_test_all_vector(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, const ptrdiff_t *cmp_values);

FERRITE_API size_t shmem_short_test_any_vector(short *ivars, size_t nelems, const int *status, int cmp, const short *cmp_values);
FERRITE_API size_t shmem_int_test_any_vector(int *ivars, size_t nelems, const int *status, int cmp, const int *cmp_values);
FERRITE_API size_t shmem_long_test_any_vector(long *ivars, size_t nelems, const int *status, int cmp, const long *cmp_values);
FERRITE_API size_t shmem_longlong_test_any_vector(long long *ivars, size_t nelems, const int *status, int cmp, const long long *cmp_values);
FERRITE_API size_t shmem_ushort_test_any_vector(unsigned short *ivars, size_t nelems, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API size_t shmem_uint_test_any_vector(unsigned int *ivars, size_t nelems, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API size_t shmem_ulong_test_any_vector(unsigned long *ivars, size_t nelems, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API size_t shmem_ulonglong_test_any_vector(unsigned long long *ivars, size_t nelems, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API size_t shmem_int32_test_any_vector(int32_t *ivars, size_t nelems, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API size_t shmem_int64_test_any_vector(int64_t *ivars, size_t nelems, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API size_t shmem_uint32_test_any_vector(uint32_t *ivars, size_t nelems, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API size_t shmem_uint64_test_any_vector(uint64_t *ivars, size_t nelems, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API size_t shmem_size_test_any_vector(size_t *ivars, size_t nelems, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API size_t shmem_ptrdiff_test_any_vector(ptrdiff_t *ivars, size_t nelems, const int *status, int cmp, const ptrdiff_t *cmp_values);

FERRITE_API size_t shmem_short_test_some_vector(short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const short *cmp_values);
FERRITE_API size_t shmem_int_test_some_vector(int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int *cmp_values);
FERRITE_API size_t shmem_long_test_some_vector(long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const long *cmp_values);
FERRITE_API size_t shmem_longlong_test_some_vector(long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const long long *cmp_values);
FERRITE_API size_t shmem_ushort_test_some_vector(unsigned short *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned short *cmp_values);
FERRITE_API size_t shmem_uint_test_some_vector(unsigned int *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned int *cmp_values);
FERRITE_API size_t shmem_ulong_test_some_vector(unsigned long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned long *cmp_values);
FERRITE_API size_t shmem_ulonglong_test_some_vector(unsigned long long *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const unsigned long long *cmp_values);
FERRITE_API size_t shmem_int32_test_some_vector(int32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int32_t *cmp_values);
FERRITE_API size_t shmem_int64_test_some_vector(int64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const int64_t *cmp_values);
FERRITE_API size_t shmem_uint32_test_some_vector(uint32_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const uint32_t *cmp_values);
FERRITE_API size_t shmem_uint64_test_some_vector(uint64_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const uint64_t *cmp_values);
FERRITE_API size_t shmem_size_test_some_vector(size_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const size_t *cmp_values);
FERRITE_API size_t shmem_ptrdiff_test_some_vector(ptrdiff_t *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const ptrdiff_t *cmp_values);

/* Deprecated. shmem_wait waits for the variable to differ from the value. */
FERRITE_API void shmem_wait_until(long *ivar, int cmp, long cmp_value);
FERRITE_API void shmem_wait(long *ivar, long cmp_value);

FERRITE_API void shmem_short_wait(short *ivar, short cmp_value);
FERRITE_API void shmem_int_wait(int *ivar, int cmp_value);
FERRITE_API void shmem_long_wait(long *ivar, long cmp_value);
FERRITE_API void shmem_longlong_wait(long long *ivar, long long cmp_value);

/*
 * Memory ordering
 */

/* Delivers earlier updates of each PE before later ones. */
FERRITE_API void shmem_fence(void);
FERRITE_API void shmem_ctx_fence(shmem_ctx_t ctx);

/* Completes earlier operations: all of them, or those with the listed PEs. */
FERRITE_API void shmem_quiet(void);
FERRITE_API void shmem_ctx_quiet(shmem_ctx_t ctx);
FERRITE_API void shmem_pe_quiet(const int *target_pes, size_t npes);
FERRITE_API void shmem_ctx_pe_quiet(shmem_ctx_t ctx, const int *target_pes, size_t npes);

/* Deprecated. Caches are coherent, so these do nothing. */
FERRITE_API void shmem_clear_cache_inv(void);
FERRITE_API void shmem_set_cache_inv(void);
FERRITE_API void shmem_udcflush(void);
FERRITE_API void shmem_clear_cache_line_inv(void *dest);
FERRITE_API void shmem_set_cache_line_inv(void *dest);
FERRITE_API void shmem_udcflush_line(void *dest);

/*
 * Locks
 */

/* A lock is a symmetric long that starts as 0. PEs get it in the order they asked. */
FERRITE_API void shmem_set_lock(long *lock);

/* Returns 0 if it took the lock, and 1 if the lock was busy. */
FERRITE_API int shmem_test_lock(long *lock);

/* Completes the default context's operations first. */
FERRITE_API void shmem_clear_lock(long *lock);

/* End of functions */

#ifdef __cplusplus
}
#endif

#if defined(__clang__) && defined(__has_warning)
#pragma clang diagnostic pop
#endif

/*
 * An optimizing gcc or clang inlines the short path, unless SHMEM_NO_INLINE is defined. Compilers
 * that only pass for those two, and code for devices or ThreadSanitizer, keep to plain calls.
 */
#if defined(SHMEM_NO_INLINE) || !defined(__GNUC__) || !defined(__OPTIMIZE__) || defined(__NO_INLINE__)
#elif defined(_my_pe) || defined(_num_pes) /* renamed, as old codes are ported */
#elif defined(__INTEL_COMPILER) || defined(__NVCOMPILER) || defined(__PGI) || defined(_CRAYC)
#elif defined(__CUDACC__) || defined(__HIP__) || defined(__SYCL_DEVICE_ONLY__) || defined(__SANITIZE_THREAD__)
#elif !defined(__x86_64__) && !(defined(__aarch64__) && defined(__PIC__))
#elif defined(__clang__)
#if __clang_major__ >= 9 && !__has_feature(thread_sanitizer)
#include "shmem_inline.h"
#endif
#elif __GNUC__ >= 8
#include "shmem_inline.h"
#endif

/*
 * C11 generics. The number of arguments says whether the first is a context, and the first
 * pointer's type picks the function.
 */
#if !defined(__cplusplus) && defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L

#define FERRITE_PLAIN(types, op, at, ...) types(at, _, op)(at, __VA_ARGS__)
#define FERRITE_ON_CTX(types, op, ctx, at, ...) types(at, _ctx_, op)(ctx, at, __VA_ARGS__)
#define FERRITE_ON_TEAM(types, op, team, at, ...) types(at, _, op)(team, at, __VA_ARGS__)

/* FERRITE_PICK_n(arguments, more, n, ~) is `n` after n arguments, and `more` after one more. */
#define FERRITE_PICK_2(a, b, c, pick, ...) pick
#define FERRITE_PICK_3(a, b, c, d, pick, ...) pick
#define FERRITE_PICK_4(a, b, c, d, e, pick, ...) pick
#define FERRITE_PICK_5(a, b, c, d, e, f, pick, ...) pick
#define FERRITE_PICK_6(a, b, c, d, e, f, g, pick, ...) pick
#define FERRITE_PICK_7(a, b, c, d, e, f, g, h, pick, ...) pick
#define FERRITE_BY_COUNT(n, ...) FERRITE_PICK_##n(__VA_ARGS__, FERRITE_ON_CTX, FERRITE_PLAIN, ~, ~)

#define shmem_sync(...) FERRITE_PICK_3(__VA_ARGS__, shmem_sync, ~, ~, shmem_team_sync, ~)(__VA_ARGS__)
#define shmem_signal_add(...) FERRITE_PICK_3(__VA_ARGS__, shmem_ctx_signal_add, shmem_signal_add, ~)(__VA_ARGS__)
#define shmem_signal_set(...) FERRITE_PICK_3(__VA_ARGS__, shmem_ctx_signal_set, shmem_signal_set, ~)(__VA_ARGS__)

/* Generated from api.table: generics */

#define FERRITE_STANDARD_TYPES(at, form, op) _Generic(*(at), \
    float: shmem##form##float##op, \
    double: shmem##form##double##op, \
    long double: shmem##form##longdouble##op, \
    char: shmem##form##char##op, \
    signed char: shmem##form##schar##op, \
    short: shmem##form##short##op, \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned char: shmem##form##uchar##op, \
    unsigned short: shmem##form##ushort##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_p(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _p, __VA_ARGS__)
#define shmem_g(...) FERRITE_BY_COUNT(2, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _g, __VA_ARGS__)
#define shmem_put(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _put, __VA_ARGS__)
#define shmem_get(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _get, __VA_ARGS__)
#define shmem_put_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _put_nbi, __VA_ARGS__)
#define shmem_get_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _get_nbi, __VA_ARGS__)
#define shmem_iput(...) FERRITE_BY_COUNT(6, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _iput, __VA_ARGS__)
#define shmem_iget(...) FERRITE_BY_COUNT(6, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _iget, __VA_ARGS__)
#define shmem_ibput(...) FERRITE_BY_COUNT(7, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _ibput, __VA_ARGS__)
#define shmem_ibget(...) FERRITE_BY_COUNT(7, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _ibget, __VA_ARGS__)
#define shmem_put_signal(...) FERRITE_BY_COUNT(7, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _put_signal, __VA_ARGS__)
#define shmem_put_signal_nbi(...) FERRITE_BY_COUNT(7, __VA_ARGS__)(FERRITE_STANDARD_TYPES, _put_signal_nbi, __VA_ARGS__)
#define shmem_broadcast(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _broadcast, __VA_ARGS__)
#define shmem_collect(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _collect, __VA_ARGS__)
#define shmem_fcollect(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _fcollect, __VA_ARGS__)
#define shmem_alltoall(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _alltoall, __VA_ARGS__)
#define shmem_alltoalls(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _alltoalls, __VA_ARGS__)
#define shmem_max_reduce(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _max_reduce, __VA_ARGS__)
#define shmem_min_reduce(...) FERRITE_ON_TEAM(FERRITE_STANDARD_TYPES, _min_reduce, __VA_ARGS__)

#define FERRITE_EXTENDED_AMO_TYPES(at, form, op) _Generic(*(at), \
    float: shmem##form##float##op, \
    double: shmem##form##double##op, \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_atomic_fetch(...) FERRITE_BY_COUNT(2, __VA_ARGS__)(FERRITE_EXTENDED_AMO_TYPES, _atomic_fetch, __VA_ARGS__)
#define shmem_atomic_swap(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_EXTENDED_AMO_TYPES, _atomic_swap, __VA_ARGS__)
#define shmem_atomic_set(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_EXTENDED_AMO_TYPES, _atomic_set, __VA_ARGS__)
#define shmem_atomic_fetch_nbi(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_EXTENDED_AMO_TYPES, _atomic_fetch_nbi, __VA_ARGS__)
#define shmem_atomic_swap_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_EXTENDED_AMO_TYPES, _atomic_swap_nbi, __VA_ARGS__)
#define shmem_fetch(...) FERRITE_PLAIN(FERRITE_EXTENDED_AMO_TYPES, _fetch, __VA_ARGS__)
#define shmem_set(...) FERRITE_PLAIN(FERRITE_EXTENDED_AMO_TYPES, _set, __VA_ARGS__)
#define shmem_swap(...) FERRITE_PLAIN(FERRITE_EXTENDED_AMO_TYPES, _swap, __VA_ARGS__)

#define FERRITE_AMO_TYPES(at, form, op) _Generic(*(at), \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_atomic_compare_swap(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_compare_swap, __VA_ARGS__)
#define shmem_atomic_fetch_inc(...) FERRITE_BY_COUNT(2, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_fetch_inc, __VA_ARGS__)
#define shmem_atomic_fetch_add(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_fetch_add, __VA_ARGS__)
#define shmem_atomic_inc(...) FERRITE_BY_COUNT(2, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_inc, __VA_ARGS__)
#define shmem_atomic_add(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_add, __VA_ARGS__)
#define shmem_atomic_compare_swap_nbi(...) FERRITE_BY_COUNT(5, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_compare_swap_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_inc_nbi(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_fetch_inc_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_add_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_AMO_TYPES, _atomic_fetch_add_nbi, __VA_ARGS__)
#define shmem_cswap(...) FERRITE_PLAIN(FERRITE_AMO_TYPES, _cswap, __VA_ARGS__)
#define shmem_finc(...) FERRITE_PLAIN(FERRITE_AMO_TYPES, _finc, __VA_ARGS__)
#define shmem_inc(...) FERRITE_PLAIN(FERRITE_AMO_TYPES, _inc, __VA_ARGS__)
#define shmem_fadd(...) FERRITE_PLAIN(FERRITE_AMO_TYPES, _fadd, __VA_ARGS__)
#define shmem_add(...) FERRITE_PLAIN(FERRITE_AMO_TYPES, _add, __VA_ARGS__)

#define FERRITE_BITWISE_AMO_TYPES(at, form, op) _Generic(*(at), \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_atomic_fetch_and(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_fetch_and, __VA_ARGS__)
#define shmem_atomic_fetch_or(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_fetch_or, __VA_ARGS__)
#define shmem_atomic_fetch_xor(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_fetch_xor, __VA_ARGS__)
#define shmem_atomic_and(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_and, __VA_ARGS__)
#define shmem_atomic_or(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_or, __VA_ARGS__)
#define shmem_atomic_xor(...) FERRITE_BY_COUNT(3, __VA_ARGS__)(FERRITE_BITWISE_AMO_TYPES, _atomic_xor, __VA_ARGS__)

#define FERRITE_BITWISE_NBI_TYPES(at, form, op) _Generic(*(at), \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op, \
    int32_t: shmem##form##int32##op, \
    int64_t: shmem##form##int64##op)
#define shmem_atomic_fetch_and_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_BITWISE_NBI_TYPES, _atomic_fetch_and_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_or_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_BITWISE_NBI_TYPES, _atomic_fetch_or_nbi, __VA_ARGS__)
#define shmem_atomic_fetch_xor_nbi(...) FERRITE_BY_COUNT(4, __VA_ARGS__)(FERRITE_BITWISE_NBI_TYPES, _atomic_fetch_xor_nbi, __VA_ARGS__)

#define FERRITE_BITWISE_TYPES(at, form, op) _Generic(*(at), \
    short: shmem##form##short##op, \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned char: shmem##form##uchar##op, \
    unsigned short: shmem##form##ushort##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op, \
    int8_t: shmem##form##int8##op)
#define shmem_and_reduce(...) FERRITE_ON_TEAM(FERRITE_BITWISE_TYPES, _and_reduce, __VA_ARGS__)
#define shmem_or_reduce(...) FERRITE_ON_TEAM(FERRITE_BITWISE_TYPES, _or_reduce, __VA_ARGS__)
#define shmem_xor_reduce(...) FERRITE_ON_TEAM(FERRITE_BITWISE_TYPES, _xor_reduce, __VA_ARGS__)

#define FERRITE_ARITHMETIC_TYPES(at, form, op) _Generic(*(at), \
    float: shmem##form##float##op, \
    double: shmem##form##double##op, \
    long double: shmem##form##longdouble##op, \
    ferrite_complexf_t: shmem##form##complexf##op, \
    ferrite_complexd_t: shmem##form##complexd##op, \
    char: shmem##form##char##op, \
    signed char: shmem##form##schar##op, \
    short: shmem##form##short##op, \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned char: shmem##form##uchar##op, \
    unsigned short: shmem##form##ushort##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_sum_reduce(...) FERRITE_ON_TEAM(FERRITE_ARITHMETIC_TYPES, _sum_reduce, __VA_ARGS__)
#define shmem_prod_reduce(...) FERRITE_ON_TEAM(FERRITE_ARITHMETIC_TYPES, _prod_reduce, __VA_ARGS__)
#define shmem_sum_inscan(...) FERRITE_ON_TEAM(FERRITE_ARITHMETIC_TYPES, _sum_inscan, __VA_ARGS__)
#define shmem_sum_exscan(...) FERRITE_ON_TEAM(FERRITE_ARITHMETIC_TYPES, _sum_exscan, __VA_ARGS__)

#define FERRITE_SYNC_TYPES(at, form, op) _Generic(*(at), \
    short: shmem##form##short##op, \
    int: shmem##form##int##op, \
    long: shmem##form##long##op, \
    long long: shmem##form##longlong##op, \
    unsigned short: shmem##form##ushort##op, \
    unsigned int: shmem##form##uint##op, \
    unsigned long: shmem##form##ulong##op, \
    unsigned long long: shmem##form##ulonglong##op)
#define shmem_wait_until(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until, __VA_ARGS__)
#define shmem_test(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test, __VA_ARGS__)
#define shmem_wait_until_all(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_all, __VA_ARGS__)
#define shmem_wait_until_any(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_any, __VA_ARGS__)
#define shmem_wait_until_some(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_some, __VA_ARGS__)
#define shmem_test_all(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_all, __VA_ARGS__)
#define shmem_test_any(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_any, __VA_ARGS__)
#define shmem_test_some(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_some, __VA_ARGS__)
#define shmem_wait_until_all_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_all_vector, __VA_ARGS__)
#define shmem_wait_until_any_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_any_vector, __VA_ARGS__)
#define shmem_wait_until_some_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _wait_until_some_vector, __VA_ARGS__)
#define shmem_test_all_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_all_vector, __VA_ARGS__)
#define shmem_test_any_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_any_vector, __VA_ARGS__)
#define shmem_test_some_vector(...) FERRITE_PLAIN(FERRITE_SYNC_TYPES, _test_some_vector, __VA_ARGS__)

/* End of generics */

#endif

/*
 * C++ overloads, under the names of the C11 generics. The linkage is spelled out for programs
 * that include this header inside extern "C".
 */
#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {

#include <complex>

inline int shmem_sync(shmem_team_t team) { return shmem_team_sync(team); }
inline void shmem_signal_add(shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t signal, int pe)
    { shmem_ctx_signal_add(ctx, sig_addr, signal, pe); }
inline void shmem_signal_set(shmem_ctx_t ctx, uint64_t *sig_addr, uint64_t signal, int pe)
    { shmem_ctx_signal_set(ctx, sig_addr, signal, pe); }

/*
 * Flags and locks may be volatile. Define SHMEM_NO_VOLATILE_OVERLOADS to take the address of one
 * of these functions without naming its type, as with auto or decltype.
 */
#ifndef SHMEM_NO_VOLATILE_OVERLOADS
/* Generated from api.table: volatile */

#define FERRITE_OVERLOAD(T, NAME) \
    template <int = 0> inline void shmem_wait(volatile long *ivar, long cmp_value) \
        { return shmem_wait(const_cast<long *>(ivar), cmp_value); } \
    template <int = 0> inline void shmem_set_lock(volatile long *lock) \
        { return shmem_set_lock(const_cast<long *>(lock)); } \
    template <int = 0> inline int shmem_test_lock(volatile long *lock) \
        { return shmem_test_lock(const_cast<long *>(lock)); } \
    template <int = 0> inline void shmem_clear_lock(volatile long *lock) \
        { return shmem_clear_lock(const_cast<long *>(lock)); } \

FERRITE_OVERLOAD(,)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    template <int = 0> inline void shmem_##NAME##_wait(volatile T *ivar, T cmp_value) \
        { return shmem_##NAME##_wait(const_cast<T *>(ivar), cmp_value); } \

FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    template <int = 0> inline void shmem_##NAME##_wait_until(volatile T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until(const_cast<T *>(ivar), cmp, cmp_value); } \
    template <int = 0> inline int shmem_##NAME##_test(volatile T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_test(const_cast<T *>(ivar), cmp, cmp_value); } \

FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned short, ushort)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
FERRITE_OVERLOAD(int32_t, int32)
FERRITE_OVERLOAD(int64_t, int64)
FERRITE_OVERLOAD(uint32_t, uint32)
FERRITE_OVERLOAD(uint64_t, uint64)
FERRITE_OVERLOAD(size_t, size)
FERRITE_OVERLOAD(ptrdiff_t, ptrdiff)
#undef FERRITE_OVERLOAD

/* End of volatile */
#endif

/* Generated from api.table: overloads */

#define FERRITE_OVERLOAD(T, NAME) \
    inline void shmem_p(T *dest, T value, int pe) \
        { return shmem_##NAME##_p(dest, value, pe); } \
    inline void shmem_p(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_p(ctx, dest, value, pe); } \
    inline T shmem_g(const T *source, int pe) \
        { return shmem_##NAME##_g(source, pe); } \
    inline T shmem_g(shmem_ctx_t ctx, const T *source, int pe) \
        { return shmem_ctx_##NAME##_g(ctx, source, pe); } \
    inline void shmem_put(T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_##NAME##_put(dest, source, nelems, pe); } \
    inline void shmem_put(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_put(ctx, dest, source, nelems, pe); } \
    inline void shmem_get(T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_##NAME##_get(dest, source, nelems, pe); } \
    inline void shmem_get(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_get(ctx, dest, source, nelems, pe); } \
    inline void shmem_put_nbi(T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_##NAME##_put_nbi(dest, source, nelems, pe); } \
    inline void shmem_put_nbi(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_put_nbi(ctx, dest, source, nelems, pe); } \
    inline void shmem_get_nbi(T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_##NAME##_get_nbi(dest, source, nelems, pe); } \
    inline void shmem_get_nbi(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_get_nbi(ctx, dest, source, nelems, pe); } \
    inline void shmem_iput(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe) \
        { return shmem_##NAME##_iput(dest, source, dst, sst, nelems, pe); } \
    inline void shmem_iput(shmem_ctx_t ctx, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_iput(ctx, dest, source, dst, sst, nelems, pe); } \
    inline void shmem_iget(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe) \
        { return shmem_##NAME##_iget(dest, source, dst, sst, nelems, pe); } \
    inline void shmem_iget(shmem_ctx_t ctx, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe) \
        { return shmem_ctx_##NAME##_iget(ctx, dest, source, dst, sst, nelems, pe); } \
    inline void shmem_ibput(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe) \
        { return shmem_##NAME##_ibput(dest, source, dst, sst, bsize, nblocks, pe); } \
    inline void shmem_ibput(shmem_ctx_t ctx, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe) \
        { return shmem_ctx_##NAME##_ibput(ctx, dest, source, dst, sst, bsize, nblocks, pe); } \
    inline void shmem_ibget(T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe) \
        { return shmem_##NAME##_ibget(dest, source, dst, sst, bsize, nblocks, pe); } \
    inline void shmem_ibget(shmem_ctx_t ctx, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe) \
        { return shmem_ctx_##NAME##_ibget(ctx, dest, source, dst, sst, bsize, nblocks, pe); } \
    inline void shmem_put_signal(T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe) \
        { return shmem_##NAME##_put_signal(dest, source, nelems, sig_addr, signal, sig_op, pe); } \
    inline void shmem_put_signal(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe) \
        { return shmem_ctx_##NAME##_put_signal(ctx, dest, source, nelems, sig_addr, signal, sig_op, pe); } \
    inline void shmem_put_signal_nbi(T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe) \
        { return shmem_##NAME##_put_signal_nbi(dest, source, nelems, sig_addr, signal, sig_op, pe); } \
    inline void shmem_put_signal_nbi(shmem_ctx_t ctx, T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe) \
        { return shmem_ctx_##NAME##_put_signal_nbi(ctx, dest, source, nelems, sig_addr, signal, sig_op, pe); } \
    inline int shmem_broadcast(shmem_team_t team, T *dest, const T *source, size_t nelems, int PE_root) \
        { return shmem_##NAME##_broadcast(team, dest, source, nelems, PE_root); } \
    inline int shmem_collect(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##_collect(team, dest, source, nelems); } \
    inline int shmem_fcollect(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##_fcollect(team, dest, source, nelems); } \
    inline int shmem_alltoall(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##_alltoall(team, dest, source, nelems); } \
    inline int shmem_alltoalls(shmem_team_t team, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems) \
        { return shmem_##NAME##_alltoalls(team, dest, source, dst, sst, nelems); } \
    inline int shmem_max_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_max_reduce(team, dest, source, nreduce); } \
    inline int shmem_min_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_min_reduce(team, dest, source, nreduce); } \

FERRITE_OVERLOAD(float, float)
FERRITE_OVERLOAD(double, double)
FERRITE_OVERLOAD(long double, longdouble)
FERRITE_OVERLOAD(char, char)
FERRITE_OVERLOAD(signed char, schar)
FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned char, uchar)
FERRITE_OVERLOAD(unsigned short, ushort)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline T shmem_atomic_fetch(const T *source, int pe) \
        { return shmem_##NAME##_atomic_fetch(source, pe); } \
    inline T shmem_atomic_fetch(shmem_ctx_t ctx, const T *source, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch(ctx, source, pe); } \
    inline T shmem_atomic_swap(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_swap(dest, value, pe); } \
    inline T shmem_atomic_swap(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_swap(ctx, dest, value, pe); } \
    inline void shmem_atomic_set(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_set(dest, value, pe); } \
    inline void shmem_atomic_set(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_set(ctx, dest, value, pe); } \
    inline void shmem_atomic_fetch_nbi(T *fetch, const T *source, int pe) \
        { return shmem_##NAME##_atomic_fetch_nbi(fetch, source, pe); } \
    inline void shmem_atomic_fetch_nbi(shmem_ctx_t ctx, T *fetch, const T *source, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_nbi(ctx, fetch, source, pe); } \
    inline void shmem_atomic_swap_nbi(T *fetch, T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_swap_nbi(fetch, dest, value, pe); } \
    inline void shmem_atomic_swap_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_swap_nbi(ctx, fetch, dest, value, pe); } \
    inline T shmem_fetch(const T *source, int pe) \
        { return shmem_##NAME##_fetch(source, pe); } \
    inline void shmem_set(T *dest, T value, int pe) \
        { return shmem_##NAME##_set(dest, value, pe); } \
    inline T shmem_swap(T *dest, T value, int pe) \
        { return shmem_##NAME##_swap(dest, value, pe); } \

FERRITE_OVERLOAD(float, float)
FERRITE_OVERLOAD(double, double)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline T shmem_atomic_compare_swap(T *dest, T cond, T value, int pe) \
        { return shmem_##NAME##_atomic_compare_swap(dest, cond, value, pe); } \
    inline T shmem_atomic_compare_swap(shmem_ctx_t ctx, T *dest, T cond, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_compare_swap(ctx, dest, cond, value, pe); } \
    inline T shmem_atomic_fetch_inc(T *dest, int pe) \
        { return shmem_##NAME##_atomic_fetch_inc(dest, pe); } \
    inline T shmem_atomic_fetch_inc(shmem_ctx_t ctx, T *dest, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_inc(ctx, dest, pe); } \
    inline T shmem_atomic_fetch_add(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_add(dest, value, pe); } \
    inline T shmem_atomic_fetch_add(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_add(ctx, dest, value, pe); } \
    inline void shmem_atomic_inc(T *dest, int pe) \
        { return shmem_##NAME##_atomic_inc(dest, pe); } \
    inline void shmem_atomic_inc(shmem_ctx_t ctx, T *dest, int pe) \
        { return shmem_ctx_##NAME##_atomic_inc(ctx, dest, pe); } \
    inline void shmem_atomic_add(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_add(dest, value, pe); } \
    inline void shmem_atomic_add(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_add(ctx, dest, value, pe); } \
    inline void shmem_atomic_compare_swap_nbi(T *fetch, T *dest, T cond, T value, int pe) \
        { return shmem_##NAME##_atomic_compare_swap_nbi(fetch, dest, cond, value, pe); } \
    inline void shmem_atomic_compare_swap_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T cond, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_compare_swap_nbi(ctx, fetch, dest, cond, value, pe); } \
    inline void shmem_atomic_fetch_inc_nbi(T *fetch, T *dest, int pe) \
        { return shmem_##NAME##_atomic_fetch_inc_nbi(fetch, dest, pe); } \
    inline void shmem_atomic_fetch_inc_nbi(shmem_ctx_t ctx, T *fetch, T *dest, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_inc_nbi(ctx, fetch, dest, pe); } \
    inline void shmem_atomic_fetch_add_nbi(T *fetch, T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_add_nbi(fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_add_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_add_nbi(ctx, fetch, dest, value, pe); } \
    inline T shmem_cswap(T *dest, T cond, T value, int pe) \
        { return shmem_##NAME##_cswap(dest, cond, value, pe); } \
    inline T shmem_finc(T *dest, int pe) \
        { return shmem_##NAME##_finc(dest, pe); } \
    inline void shmem_inc(T *dest, int pe) \
        { return shmem_##NAME##_inc(dest, pe); } \
    inline T shmem_fadd(T *dest, T value, int pe) \
        { return shmem_##NAME##_fadd(dest, value, pe); } \
    inline void shmem_add(T *dest, T value, int pe) \
        { return shmem_##NAME##_add(dest, value, pe); } \

FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline T shmem_atomic_fetch_and(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_and(dest, value, pe); } \
    inline T shmem_atomic_fetch_and(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_and(ctx, dest, value, pe); } \
    inline T shmem_atomic_fetch_or(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_or(dest, value, pe); } \
    inline T shmem_atomic_fetch_or(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_or(ctx, dest, value, pe); } \
    inline T shmem_atomic_fetch_xor(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_xor(dest, value, pe); } \
    inline T shmem_atomic_fetch_xor(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_xor(ctx, dest, value, pe); } \
    inline void shmem_atomic_and(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_and(dest, value, pe); } \
    inline void shmem_atomic_and(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_and(ctx, dest, value, pe); } \
    inline void shmem_atomic_or(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_or(dest, value, pe); } \
    inline void shmem_atomic_or(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_or(ctx, dest, value, pe); } \
    inline void shmem_atomic_xor(T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_xor(dest, value, pe); } \
    inline void shmem_atomic_xor(shmem_ctx_t ctx, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_xor(ctx, dest, value, pe); } \

FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline void shmem_atomic_fetch_and_nbi(T *fetch, T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_and_nbi(fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_and_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_and_nbi(ctx, fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_or_nbi(T *fetch, T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_or_nbi(fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_or_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_or_nbi(ctx, fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_xor_nbi(T *fetch, T *dest, T value, int pe) \
        { return shmem_##NAME##_atomic_fetch_xor_nbi(fetch, dest, value, pe); } \
    inline void shmem_atomic_fetch_xor_nbi(shmem_ctx_t ctx, T *fetch, T *dest, T value, int pe) \
        { return shmem_ctx_##NAME##_atomic_fetch_xor_nbi(ctx, fetch, dest, value, pe); } \

FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
FERRITE_OVERLOAD(int32_t, int32)
FERRITE_OVERLOAD(int64_t, int64)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline int shmem_and_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_and_reduce(team, dest, source, nreduce); } \
    inline int shmem_or_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_or_reduce(team, dest, source, nreduce); } \
    inline int shmem_xor_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_xor_reduce(team, dest, source, nreduce); } \

FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned char, uchar)
FERRITE_OVERLOAD(unsigned short, ushort)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
FERRITE_OVERLOAD(int8_t, int8)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    inline int shmem_sum_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_sum_reduce(team, dest, source, nreduce); } \
    inline int shmem_prod_reduce(shmem_team_t team, T *dest, const T *source, size_t nreduce) \
        { return shmem_##NAME##_prod_reduce(team, dest, source, nreduce); } \
    inline int shmem_sum_inscan(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##_sum_inscan(team, dest, source, nelems); } \
    inline int shmem_sum_exscan(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##_sum_exscan(team, dest, source, nelems); } \

FERRITE_OVERLOAD(float, float)
FERRITE_OVERLOAD(double, double)
FERRITE_OVERLOAD(long double, longdouble)
FERRITE_OVERLOAD(ferrite_complexf_t, complexf)
FERRITE_OVERLOAD(ferrite_complexd_t, complexd)
FERRITE_OVERLOAD(char, char)
FERRITE_OVERLOAD(signed char, schar)
FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned char, uchar)
FERRITE_OVERLOAD(unsigned short, ushort)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

#define FERRITE_OVERLOAD(T, NAME) \
    template <int = 0> inline void shmem_wait_until(T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until(ivar, cmp, cmp_value); } \
    template <int = 0> inline void shmem_wait_until(volatile T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until(const_cast<T *>(ivar), cmp, cmp_value); } \
    inline int shmem_test(T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_test(ivar, cmp, cmp_value); } \
    template <int = 0> inline int shmem_test(volatile T *ivar, int cmp, T cmp_value) \
        { return shmem_##NAME##_test(const_cast<T *>(ivar), cmp, cmp_value); } \
    inline void shmem_wait_until_all(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_all(ivars, nelems, status, cmp, cmp_value); } \
    template <int = 0> inline void shmem_wait_until_all(volatile T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_all(const_cast<T *>(ivars), nelems, status, cmp, cmp_value); } \
    inline size_t shmem_wait_until_any(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_any(ivars, nelems, status, cmp, cmp_value); } \
    template <int = 0> inline size_t shmem_wait_until_any(volatile T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_any(const_cast<T *>(ivars), nelems, status, cmp, cmp_value); } \
    inline size_t shmem_wait_until_some(T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_some(ivars, nelems, indices, status, cmp, cmp_value); } \
    template <int = 0> inline size_t shmem_wait_until_some(volatile T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_wait_until_some(const_cast<T *>(ivars), nelems, indices, status, cmp, cmp_value); } \
    inline int shmem_test_all(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_all(ivars, nelems, status, cmp, cmp_value); } \
    template <int = 0> inline int shmem_test_all(volatile T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_all(const_cast<T *>(ivars), nelems, status, cmp, cmp_value); } \
    inline size_t shmem_test_any(T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_any(ivars, nelems, status, cmp, cmp_value); } \
    template <int = 0> inline size_t shmem_test_any(volatile T *ivars, size_t nelems, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_any(const_cast<T *>(ivars), nelems, status, cmp, cmp_value); } \
    inline size_t shmem_test_some(T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_some(ivars, nelems, indices, status, cmp, cmp_value); } \
    template <int = 0> inline size_t shmem_test_some(volatile T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, T cmp_value) \
        { return shmem_##NAME##_test_some(const_cast<T *>(ivars), nelems, indices, status, cmp, cmp_value); } \
    inline void shmem_wait_until_all_vector(T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_all_vector(ivars, nelems, status, cmp, cmp_values); } \
    template <int = 0> inline void shmem_wait_until_all_vector(volatile T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_all_vector(const_cast<T *>(ivars), nelems, status, cmp, cmp_values); } \
    inline size_t shmem_wait_until_any_vector(T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_any_vector(ivars, nelems, status, cmp, cmp_values); } \
    template <int = 0> inline size_t shmem_wait_until_any_vector(volatile T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_any_vector(const_cast<T *>(ivars), nelems, status, cmp, cmp_values); } \
    inline size_t shmem_wait_until_some_vector(T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_some_vector(ivars, nelems, indices, status, cmp, cmp_values); } \
    template <int = 0> inline size_t shmem_wait_until_some_vector(volatile T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_wait_until_some_vector(const_cast<T *>(ivars), nelems, indices, status, cmp, cmp_values); } \
    inline int shmem_test_all_vector(T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_all_vector(ivars, nelems, status, cmp, cmp_values); } \
    template <int = 0> inline int shmem_test_all_vector(volatile T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_all_vector(const_cast<T *>(ivars), nelems, status, cmp, cmp_values); } \
    inline size_t shmem_test_any_vector(T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_any_vector(ivars, nelems, status, cmp, cmp_values); } \
    template <int = 0> inline size_t shmem_test_any_vector(volatile T *ivars, size_t nelems, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_any_vector(const_cast<T *>(ivars), nelems, status, cmp, cmp_values); } \
    inline size_t shmem_test_some_vector(T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_some_vector(ivars, nelems, indices, status, cmp, cmp_values); } \
    template <int = 0> inline size_t shmem_test_some_vector(volatile T *ivars, size_t nelems, size_t *indices, const int *status, int cmp, const T *cmp_values) \
        { return shmem_##NAME##_test_some_vector(const_cast<T *>(ivars), nelems, indices, status, cmp, cmp_values); } \

FERRITE_OVERLOAD(short, short)
FERRITE_OVERLOAD(int, int)
FERRITE_OVERLOAD(long, long)
FERRITE_OVERLOAD(long long, longlong)
FERRITE_OVERLOAD(unsigned short, ushort)
FERRITE_OVERLOAD(unsigned int, uint)
FERRITE_OVERLOAD(unsigned long, ulong)
FERRITE_OVERLOAD(unsigned long long, ulonglong)
#undef FERRITE_OVERLOAD

/* End of overloads */

/* std::complex has the layout of C's complex types, so the complex calls take it too. */
#define FERRITE_ON_COMPLEX(T, NAME, op) \
    inline int shmem_##NAME##op(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##op(team, reinterpret_cast<ferrite_##NAME##_t *>(dest), \
                                  reinterpret_cast<const ferrite_##NAME##_t *>(source), nelems); } \
    inline int shmem##op(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmem_##NAME##op(team, dest, source, nelems); }
#define FERRITE_TO_ALL(T, NAME, op) \
    inline void shmem_##NAME##op(T *dest, const T *source, int nreduce, int PE_start, int logPE_stride, \
                                 int PE_size, T *pWrk, long *pSync) \
        { shmem_##NAME##op(reinterpret_cast<ferrite_##NAME##_t *>(dest), \
                           reinterpret_cast<const ferrite_##NAME##_t *>(source), nreduce, PE_start, \
                           logPE_stride, PE_size, reinterpret_cast<ferrite_##NAME##_t *>(pWrk), pSync); }
#define FERRITE_OVERLOAD(T, NAME) \
    FERRITE_ON_COMPLEX(T, NAME, _sum_reduce) FERRITE_ON_COMPLEX(T, NAME, _prod_reduce) \
    FERRITE_ON_COMPLEX(T, NAME, _sum_inscan) FERRITE_ON_COMPLEX(T, NAME, _sum_exscan) \
    FERRITE_TO_ALL(T, NAME, _sum_to_all) FERRITE_TO_ALL(T, NAME, _prod_to_all)
FERRITE_OVERLOAD(std::complex<float>, complexf)
FERRITE_OVERLOAD(std::complex<double>, complexd)
#undef FERRITE_OVERLOAD
#undef FERRITE_TO_ALL
#undef FERRITE_ON_COMPLEX

}
#endif

#endif /* FERRITE_SHMEM_H */
