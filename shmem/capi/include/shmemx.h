/*
 * shmemx.h: Ferrite's extensions to OpenSHMEM.
 */
#ifndef FERRITE_SHMEMX_H
#define FERRITE_SHMEMX_H

#include "shmem.h"

/* The PEs of the caller's host. All of them share memory. */
#define SHMEMX_TEAM_NODE SHMEM_TEAM_SHARED

#ifndef HAVE_SHMEMX_WTIME
#define HAVE_SHMEMX_WTIME 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A mailbox takes items to a handler on each member of a team. */
typedef struct ferrite_mailbox *shmemx_mailbox_t;
#define SHMEMX_MAILBOX_INVALID (FERRITE_NO_HANDLE(shmemx_mailbox_t, 0))

/* It is given size bytes of whole items, or one message, that the team's PE from has sent. */
typedef void (*shmemx_handler_t)(void *arg, const void *items, size_t size, int from);

/* A non-blocking collective that has been started, and has not been found complete. */
typedef struct ferrite_request *shmemx_req_h;
#define SHMEMX_REQ_INVALID (FERRITE_NO_HANDLE(shmemx_req_h, 0))

/* Generated from api.table: extensions */

/*
 * The symmetric heap, and a clock
 */

/* The bytes in each PE's heap. */
FERRITE_API size_t shmemx_heap_size(void);

/* The bytes that live allocations take up, padding included. */
FERRITE_API size_t shmemx_heap_used(void);

/* The largest size for which shmem_malloc would now succeed. */
FERRITE_API size_t shmemx_heap_largest_free(void);

/* Seconds since a moment that is fixed for each host. It may be called at any time. */
FERRITE_API double shmemx_wtime(void);

/*
 * Mailboxes
 */

/* Makes a mailbox for items of item_size bytes, or with 0 for messages of any length. Collective. */
FERRITE_API int shmemx_mailbox_create(shmem_team_t team, size_t item_size, shmemx_handler_t handler, void *arg, shmemx_mailbox_t *mailbox);

/* Copies whole items, or one message, for the handler on pe. It may run handlers, and wait while pe is behind. */
FERRITE_API void shmemx_mailbox_send(shmemx_mailbox_t mailbox, const void *items, size_t size, int pe);

/* Handles what has come, and gives its bytes. If nothing has, it sends off what is buffered. */
FERRITE_API size_t shmemx_mailbox_poll(shmem_team_t team);

/* Returns when no item is left in any mailbox of the team. Collective. */
FERRITE_API void shmemx_mailbox_drain(shmem_team_t team);

/* Drains, and destroys the mailbox. Collective. */
FERRITE_API void shmemx_mailbox_destroy(shmemx_mailbox_t mailbox);

/*
 * Non-blocking collectives
 */

/* Each starts the collective of that name and returns. Its arrays are in use until the request is found complete. */
FERRITE_API int shmemx_team_sync_nb(shmem_team_t team, shmemx_req_h *request);

FERRITE_API int shmemx_float_broadcast_nb(shmem_team_t team, float *dest, const float *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_double_broadcast_nb(shmem_team_t team, double *dest, const double *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_broadcast_nb(shmem_team_t team, long double *dest, const long double *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_char_broadcast_nb(shmem_team_t team, char *dest, const char *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_schar_broadcast_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_short_broadcast_nb(shmem_team_t team, short *dest, const short *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_int_broadcast_nb(shmem_team_t team, int *dest, const int *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_long_broadcast_nb(shmem_team_t team, long *dest, const long *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_broadcast_nb(shmem_team_t team, long long *dest, const long long *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_broadcast_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_broadcast_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uint_broadcast_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_broadcast_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_broadcast_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_int8_broadcast_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_int16_broadcast_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_int32_broadcast_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_int64_broadcast_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_broadcast_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_broadcast_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_broadcast_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_broadcast_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_size_broadcast_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_broadcast_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, int PE_root, shmemx_req_h *request);
FERRITE_API int shmemx_broadcastmem_nb(shmem_team_t team, void *dest, const void *source, size_t nelems, int PE_root, shmemx_req_h *request);

FERRITE_API int shmemx_float_fcollect_nb(shmem_team_t team, float *dest, const float *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_double_fcollect_nb(shmem_team_t team, double *dest, const double *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_fcollect_nb(shmem_team_t team, long double *dest, const long double *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_char_fcollect_nb(shmem_team_t team, char *dest, const char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_schar_fcollect_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_short_fcollect_nb(shmem_team_t team, short *dest, const short *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int_fcollect_nb(shmem_team_t team, int *dest, const int *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_long_fcollect_nb(shmem_team_t team, long *dest, const long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_fcollect_nb(shmem_team_t team, long long *dest, const long long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_fcollect_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_fcollect_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint_fcollect_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_fcollect_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_fcollect_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int8_fcollect_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int16_fcollect_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int32_fcollect_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int64_fcollect_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_fcollect_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_fcollect_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_fcollect_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_fcollect_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_size_fcollect_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_fcollect_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_fcollectmem_nb(shmem_team_t team, void *dest, const void *source, size_t nelems, shmemx_req_h *request);

FERRITE_API int shmemx_float_alltoall_nb(shmem_team_t team, float *dest, const float *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_double_alltoall_nb(shmem_team_t team, double *dest, const double *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_alltoall_nb(shmem_team_t team, long double *dest, const long double *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_char_alltoall_nb(shmem_team_t team, char *dest, const char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_schar_alltoall_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_short_alltoall_nb(shmem_team_t team, short *dest, const short *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int_alltoall_nb(shmem_team_t team, int *dest, const int *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_long_alltoall_nb(shmem_team_t team, long *dest, const long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_alltoall_nb(shmem_team_t team, long long *dest, const long long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_alltoall_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_alltoall_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint_alltoall_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_alltoall_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_alltoall_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int8_alltoall_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int16_alltoall_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int32_alltoall_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_int64_alltoall_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_alltoall_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_alltoall_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_alltoall_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_alltoall_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_size_alltoall_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_alltoall_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems, shmemx_req_h *request);
FERRITE_API int shmemx_alltoallmem_nb(shmem_team_t team, void *dest, const void *source, size_t nelems, shmemx_req_h *request);

FERRITE_API int shmemx_short_and_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_and_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_and_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_and_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_and_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_and_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_and_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_and_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_and_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_and_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_and_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_and_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_and_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_and_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_and_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_and_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_and_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_and_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_short_or_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_or_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_or_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_or_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_or_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_or_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_or_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_or_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_or_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_or_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_or_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_or_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_or_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_or_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_or_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_or_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_or_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_or_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_short_xor_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_xor_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_xor_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_xor_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_xor_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_xor_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_xor_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_xor_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_xor_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_xor_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_xor_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_xor_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_xor_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_xor_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_xor_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_xor_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_xor_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_xor_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_float_max_reduce_nb(shmem_team_t team, float *dest, const float *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_double_max_reduce_nb(shmem_team_t team, double *dest, const double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_max_reduce_nb(shmem_team_t team, long double *dest, const long double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_char_max_reduce_nb(shmem_team_t team, char *dest, const char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_schar_max_reduce_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_short_max_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_max_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_max_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_max_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_max_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_max_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_max_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_max_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_max_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_max_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_max_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_max_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_max_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_max_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_max_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_max_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_max_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_max_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_max_reduce_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_float_min_reduce_nb(shmem_team_t team, float *dest, const float *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_double_min_reduce_nb(shmem_team_t team, double *dest, const double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_min_reduce_nb(shmem_team_t team, long double *dest, const long double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_char_min_reduce_nb(shmem_team_t team, char *dest, const char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_schar_min_reduce_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_short_min_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_min_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_min_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_min_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_min_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_min_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_min_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_min_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_min_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_min_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_min_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_min_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_min_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_min_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_min_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_min_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_min_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_min_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_min_reduce_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_float_sum_reduce_nb(shmem_team_t team, float *dest, const float *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_double_sum_reduce_nb(shmem_team_t team, double *dest, const double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_sum_reduce_nb(shmem_team_t team, long double *dest, const long double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_complexf_sum_reduce_nb(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_complexd_sum_reduce_nb(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_char_sum_reduce_nb(shmem_team_t team, char *dest, const char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_schar_sum_reduce_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_short_sum_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_sum_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_sum_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_sum_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_sum_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_sum_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_sum_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_sum_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_sum_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_sum_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_sum_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_sum_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_sum_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_sum_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_sum_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_sum_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_sum_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_sum_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_sum_reduce_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce, shmemx_req_h *request);

FERRITE_API int shmemx_float_prod_reduce_nb(shmem_team_t team, float *dest, const float *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_double_prod_reduce_nb(shmem_team_t team, double *dest, const double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longdouble_prod_reduce_nb(shmem_team_t team, long double *dest, const long double *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_complexf_prod_reduce_nb(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_complexd_prod_reduce_nb(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_char_prod_reduce_nb(shmem_team_t team, char *dest, const char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_schar_prod_reduce_nb(shmem_team_t team, signed char *dest, const signed char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_short_prod_reduce_nb(shmem_team_t team, short *dest, const short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int_prod_reduce_nb(shmem_team_t team, int *dest, const int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_long_prod_reduce_nb(shmem_team_t team, long *dest, const long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_longlong_prod_reduce_nb(shmem_team_t team, long long *dest, const long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uchar_prod_reduce_nb(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ushort_prod_reduce_nb(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint_prod_reduce_nb(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulong_prod_reduce_nb(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ulonglong_prod_reduce_nb(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int8_prod_reduce_nb(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int16_prod_reduce_nb(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int32_prod_reduce_nb(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_int64_prod_reduce_nb(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint8_prod_reduce_nb(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint16_prod_reduce_nb(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint32_prod_reduce_nb(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_uint64_prod_reduce_nb(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_size_prod_reduce_nb(shmem_team_t team, size_t *dest, const size_t *source, size_t nreduce, shmemx_req_h *request);
FERRITE_API int shmemx_ptrdiff_prod_reduce_nb(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nreduce, shmemx_req_h *request);

/* These give 0 if the collective is over, and then make the request SHMEMX_REQ_INVALID. If it was that, they give -1.
 * A test gives 1 if the collective goes on. */
FERRITE_API int shmemx_req_test(shmemx_req_h *request);
FERRITE_API int shmemx_req_wait(shmemx_req_h *request);

/*
 * Collectives that give each member a part
 */

/* Member i gets the combination of the i-th blocks of all sources. A block has nelems elements. */
FERRITE_API int shmemx_short_and_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_and_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_and_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_and_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_and_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_and_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_and_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_and_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_and_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_and_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_and_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_and_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_and_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_and_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_and_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_and_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_and_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_and_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);

FERRITE_API int shmemx_short_or_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_or_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_or_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_or_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_or_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_or_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_or_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_or_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_or_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_or_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_or_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_or_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_or_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_or_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_or_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_or_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_or_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_or_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);

FERRITE_API int shmemx_short_xor_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_xor_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_xor_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_xor_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_xor_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_xor_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_xor_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_xor_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_xor_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_xor_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_xor_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_xor_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_xor_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_xor_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_xor_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_xor_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_xor_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_xor_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);

FERRITE_API int shmemx_float_max_reduce_scatter(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmemx_double_max_reduce_scatter(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmemx_longdouble_max_reduce_scatter(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmemx_char_max_reduce_scatter(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmemx_schar_max_reduce_scatter(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmemx_short_max_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_max_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_max_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_max_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_max_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_max_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_max_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_max_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_max_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_max_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_max_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_max_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_max_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_max_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_max_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_max_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_max_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_max_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmemx_ptrdiff_max_reduce_scatter(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

FERRITE_API int shmemx_float_min_reduce_scatter(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmemx_double_min_reduce_scatter(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmemx_longdouble_min_reduce_scatter(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmemx_char_min_reduce_scatter(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmemx_schar_min_reduce_scatter(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmemx_short_min_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_min_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_min_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_min_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_min_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_min_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_min_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_min_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_min_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_min_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_min_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_min_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_min_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_min_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_min_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_min_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_min_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_min_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmemx_ptrdiff_min_reduce_scatter(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

FERRITE_API int shmemx_float_sum_reduce_scatter(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmemx_double_sum_reduce_scatter(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmemx_longdouble_sum_reduce_scatter(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmemx_complexf_sum_reduce_scatter(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nelems);
FERRITE_API int shmemx_complexd_sum_reduce_scatter(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nelems);
FERRITE_API int shmemx_char_sum_reduce_scatter(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmemx_schar_sum_reduce_scatter(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmemx_short_sum_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_sum_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_sum_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_sum_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_sum_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_sum_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_sum_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_sum_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_sum_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_sum_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_sum_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_sum_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_sum_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_sum_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_sum_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_sum_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_sum_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_sum_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmemx_ptrdiff_sum_reduce_scatter(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

FERRITE_API int shmemx_float_prod_reduce_scatter(shmem_team_t team, float *dest, const float *source, size_t nelems);
FERRITE_API int shmemx_double_prod_reduce_scatter(shmem_team_t team, double *dest, const double *source, size_t nelems);
FERRITE_API int shmemx_longdouble_prod_reduce_scatter(shmem_team_t team, long double *dest, const long double *source, size_t nelems);
FERRITE_API int shmemx_complexf_prod_reduce_scatter(shmem_team_t team, ferrite_complexf_t *dest, const ferrite_complexf_t *source, size_t nelems);
FERRITE_API int shmemx_complexd_prod_reduce_scatter(shmem_team_t team, ferrite_complexd_t *dest, const ferrite_complexd_t *source, size_t nelems);
FERRITE_API int shmemx_char_prod_reduce_scatter(shmem_team_t team, char *dest, const char *source, size_t nelems);
FERRITE_API int shmemx_schar_prod_reduce_scatter(shmem_team_t team, signed char *dest, const signed char *source, size_t nelems);
FERRITE_API int shmemx_short_prod_reduce_scatter(shmem_team_t team, short *dest, const short *source, size_t nelems);
FERRITE_API int shmemx_int_prod_reduce_scatter(shmem_team_t team, int *dest, const int *source, size_t nelems);
FERRITE_API int shmemx_long_prod_reduce_scatter(shmem_team_t team, long *dest, const long *source, size_t nelems);
FERRITE_API int shmemx_longlong_prod_reduce_scatter(shmem_team_t team, long long *dest, const long long *source, size_t nelems);
FERRITE_API int shmemx_uchar_prod_reduce_scatter(shmem_team_t team, unsigned char *dest, const unsigned char *source, size_t nelems);
FERRITE_API int shmemx_ushort_prod_reduce_scatter(shmem_team_t team, unsigned short *dest, const unsigned short *source, size_t nelems);
FERRITE_API int shmemx_uint_prod_reduce_scatter(shmem_team_t team, unsigned int *dest, const unsigned int *source, size_t nelems);
FERRITE_API int shmemx_ulong_prod_reduce_scatter(shmem_team_t team, unsigned long *dest, const unsigned long *source, size_t nelems);
FERRITE_API int shmemx_ulonglong_prod_reduce_scatter(shmem_team_t team, unsigned long long *dest, const unsigned long long *source, size_t nelems);
FERRITE_API int shmemx_int8_prod_reduce_scatter(shmem_team_t team, int8_t *dest, const int8_t *source, size_t nelems);
FERRITE_API int shmemx_int16_prod_reduce_scatter(shmem_team_t team, int16_t *dest, const int16_t *source, size_t nelems);
FERRITE_API int shmemx_int32_prod_reduce_scatter(shmem_team_t team, int32_t *dest, const int32_t *source, size_t nelems);
FERRITE_API int shmemx_int64_prod_reduce_scatter(shmem_team_t team, int64_t *dest, const int64_t *source, size_t nelems);
FERRITE_API int shmemx_uint8_prod_reduce_scatter(shmem_team_t team, uint8_t *dest, const uint8_t *source, size_t nelems);
FERRITE_API int shmemx_uint16_prod_reduce_scatter(shmem_team_t team, uint16_t *dest, const uint16_t *source, size_t nelems);
FERRITE_API int shmemx_uint32_prod_reduce_scatter(shmem_team_t team, uint32_t *dest, const uint32_t *source, size_t nelems);
FERRITE_API int shmemx_uint64_prod_reduce_scatter(shmem_team_t team, uint64_t *dest, const uint64_t *source, size_t nelems);
FERRITE_API int shmemx_size_prod_reduce_scatter(shmem_team_t team, size_t *dest, const size_t *source, size_t nelems);
FERRITE_API int shmemx_ptrdiff_prod_reduce_scatter(shmem_team_t team, ptrdiff_t *dest, const ptrdiff_t *source, size_t nelems);

/* Member j gets the next source_counts[j] elements of source. Its parts lie packed in dest, which may be any memory,
 * and their lengths in dest_counts. If any member's capacity is too small, all get nonzero and no dest is written. */
FERRITE_API int shmemx_float_alltoallv(shmem_team_t team, float *dest, size_t capacity, size_t *dest_counts, const float *source, const size_t *source_counts);
FERRITE_API int shmemx_double_alltoallv(shmem_team_t team, double *dest, size_t capacity, size_t *dest_counts, const double *source, const size_t *source_counts);
FERRITE_API int shmemx_longdouble_alltoallv(shmem_team_t team, long double *dest, size_t capacity, size_t *dest_counts, const long double *source, const size_t *source_counts);
FERRITE_API int shmemx_char_alltoallv(shmem_team_t team, char *dest, size_t capacity, size_t *dest_counts, const char *source, const size_t *source_counts);
FERRITE_API int shmemx_schar_alltoallv(shmem_team_t team, signed char *dest, size_t capacity, size_t *dest_counts, const signed char *source, const size_t *source_counts);
FERRITE_API int shmemx_short_alltoallv(shmem_team_t team, short *dest, size_t capacity, size_t *dest_counts, const short *source, const size_t *source_counts);
FERRITE_API int shmemx_int_alltoallv(shmem_team_t team, int *dest, size_t capacity, size_t *dest_counts, const int *source, const size_t *source_counts);
FERRITE_API int shmemx_long_alltoallv(shmem_team_t team, long *dest, size_t capacity, size_t *dest_counts, const long *source, const size_t *source_counts);
FERRITE_API int shmemx_longlong_alltoallv(shmem_team_t team, long long *dest, size_t capacity, size_t *dest_counts, const long long *source, const size_t *source_counts);
FERRITE_API int shmemx_uchar_alltoallv(shmem_team_t team, unsigned char *dest, size_t capacity, size_t *dest_counts, const unsigned char *source, const size_t *source_counts);
FERRITE_API int shmemx_ushort_alltoallv(shmem_team_t team, unsigned short *dest, size_t capacity, size_t *dest_counts, const unsigned short *source, const size_t *source_counts);
FERRITE_API int shmemx_uint_alltoallv(shmem_team_t team, unsigned int *dest, size_t capacity, size_t *dest_counts, const unsigned int *source, const size_t *source_counts);
FERRITE_API int shmemx_ulong_alltoallv(shmem_team_t team, unsigned long *dest, size_t capacity, size_t *dest_counts, const unsigned long *source, const size_t *source_counts);
FERRITE_API int shmemx_ulonglong_alltoallv(shmem_team_t team, unsigned long long *dest, size_t capacity, size_t *dest_counts, const unsigned long long *source, const size_t *source_counts);
FERRITE_API int shmemx_int8_alltoallv(shmem_team_t team, int8_t *dest, size_t capacity, size_t *dest_counts, const int8_t *source, const size_t *source_counts);
FERRITE_API int shmemx_int16_alltoallv(shmem_team_t team, int16_t *dest, size_t capacity, size_t *dest_counts, const int16_t *source, const size_t *source_counts);
FERRITE_API int shmemx_int32_alltoallv(shmem_team_t team, int32_t *dest, size_t capacity, size_t *dest_counts, const int32_t *source, const size_t *source_counts);
FERRITE_API int shmemx_int64_alltoallv(shmem_team_t team, int64_t *dest, size_t capacity, size_t *dest_counts, const int64_t *source, const size_t *source_counts);
FERRITE_API int shmemx_uint8_alltoallv(shmem_team_t team, uint8_t *dest, size_t capacity, size_t *dest_counts, const uint8_t *source, const size_t *source_counts);
FERRITE_API int shmemx_uint16_alltoallv(shmem_team_t team, uint16_t *dest, size_t capacity, size_t *dest_counts, const uint16_t *source, const size_t *source_counts);
FERRITE_API int shmemx_uint32_alltoallv(shmem_team_t team, uint32_t *dest, size_t capacity, size_t *dest_counts, const uint32_t *source, const size_t *source_counts);
FERRITE_API int shmemx_uint64_alltoallv(shmem_team_t team, uint64_t *dest, size_t capacity, size_t *dest_counts, const uint64_t *source, const size_t *source_counts);
FERRITE_API int shmemx_size_alltoallv(shmem_team_t team, size_t *dest, size_t capacity, size_t *dest_counts, const size_t *source, const size_t *source_counts);
FERRITE_API int shmemx_ptrdiff_alltoallv(shmem_team_t team, ptrdiff_t *dest, size_t capacity, size_t *dest_counts, const ptrdiff_t *source, const size_t *source_counts);
FERRITE_API int shmemx_alltoallvmem(shmem_team_t team, void *dest, size_t capacity, size_t *dest_counts, const void *source, const size_t *source_counts);

/* End of extensions */

#ifdef __cplusplus
}
#endif

/* C11 generics and C++ overloads, as in shmem.h. */
#if !defined(__cplusplus) && defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L
/* Generated from api.table: generics of extensions */

#define FERRITE_XSTANDARD_TYPES(at, form, op) _Generic(*(at), \
    float: shmemx##form##float##op, \
    double: shmemx##form##double##op, \
    long double: shmemx##form##longdouble##op, \
    char: shmemx##form##char##op, \
    signed char: shmemx##form##schar##op, \
    short: shmemx##form##short##op, \
    int: shmemx##form##int##op, \
    long: shmemx##form##long##op, \
    long long: shmemx##form##longlong##op, \
    unsigned char: shmemx##form##uchar##op, \
    unsigned short: shmemx##form##ushort##op, \
    unsigned int: shmemx##form##uint##op, \
    unsigned long: shmemx##form##ulong##op, \
    unsigned long long: shmemx##form##ulonglong##op)
#define shmemx_broadcast_nb(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _broadcast_nb, __VA_ARGS__)
#define shmemx_fcollect_nb(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _fcollect_nb, __VA_ARGS__)
#define shmemx_alltoall_nb(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _alltoall_nb, __VA_ARGS__)
#define shmemx_max_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _max_reduce_nb, __VA_ARGS__)
#define shmemx_min_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _min_reduce_nb, __VA_ARGS__)
#define shmemx_max_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _max_reduce_scatter, __VA_ARGS__)
#define shmemx_min_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _min_reduce_scatter, __VA_ARGS__)
#define shmemx_alltoallv(...) FERRITE_ON_TEAM(FERRITE_XSTANDARD_TYPES, _alltoallv, __VA_ARGS__)

#define FERRITE_XBITWISE_TYPES(at, form, op) _Generic(*(at), \
    short: shmemx##form##short##op, \
    int: shmemx##form##int##op, \
    long: shmemx##form##long##op, \
    long long: shmemx##form##longlong##op, \
    unsigned char: shmemx##form##uchar##op, \
    unsigned short: shmemx##form##ushort##op, \
    unsigned int: shmemx##form##uint##op, \
    unsigned long: shmemx##form##ulong##op, \
    unsigned long long: shmemx##form##ulonglong##op, \
    int8_t: shmemx##form##int8##op)
#define shmemx_and_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _and_reduce_nb, __VA_ARGS__)
#define shmemx_or_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _or_reduce_nb, __VA_ARGS__)
#define shmemx_xor_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _xor_reduce_nb, __VA_ARGS__)
#define shmemx_and_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _and_reduce_scatter, __VA_ARGS__)
#define shmemx_or_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _or_reduce_scatter, __VA_ARGS__)
#define shmemx_xor_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XBITWISE_TYPES, _xor_reduce_scatter, __VA_ARGS__)

#define FERRITE_XARITHMETIC_TYPES(at, form, op) _Generic(*(at), \
    float: shmemx##form##float##op, \
    double: shmemx##form##double##op, \
    long double: shmemx##form##longdouble##op, \
    ferrite_complexf_t: shmemx##form##complexf##op, \
    ferrite_complexd_t: shmemx##form##complexd##op, \
    char: shmemx##form##char##op, \
    signed char: shmemx##form##schar##op, \
    short: shmemx##form##short##op, \
    int: shmemx##form##int##op, \
    long: shmemx##form##long##op, \
    long long: shmemx##form##longlong##op, \
    unsigned char: shmemx##form##uchar##op, \
    unsigned short: shmemx##form##ushort##op, \
    unsigned int: shmemx##form##uint##op, \
    unsigned long: shmemx##form##ulong##op, \
    unsigned long long: shmemx##form##ulonglong##op)
#define shmemx_sum_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XARITHMETIC_TYPES, _sum_reduce_nb, __VA_ARGS__)
#define shmemx_prod_reduce_nb(...) FERRITE_ON_TEAM(FERRITE_XARITHMETIC_TYPES, _prod_reduce_nb, __VA_ARGS__)
#define shmemx_sum_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XARITHMETIC_TYPES, _sum_reduce_scatter, __VA_ARGS__)
#define shmemx_prod_reduce_scatter(...) FERRITE_ON_TEAM(FERRITE_XARITHMETIC_TYPES, _prod_reduce_scatter, __VA_ARGS__)

/* End of generics of extensions */
#elif defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
/* Generated from api.table: overloads of extensions */

#define FERRITE_OVERLOAD(T, NAME) \
    inline int shmemx_broadcast_nb(shmem_team_t team, T *dest, const T *source, size_t nelems, int PE_root, shmemx_req_h *request) \
        { return shmemx_##NAME##_broadcast_nb(team, dest, source, nelems, PE_root, request); } \
    inline int shmemx_fcollect_nb(shmem_team_t team, T *dest, const T *source, size_t nelems, shmemx_req_h *request) \
        { return shmemx_##NAME##_fcollect_nb(team, dest, source, nelems, request); } \
    inline int shmemx_alltoall_nb(shmem_team_t team, T *dest, const T *source, size_t nelems, shmemx_req_h *request) \
        { return shmemx_##NAME##_alltoall_nb(team, dest, source, nelems, request); } \
    inline int shmemx_max_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_max_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_min_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_min_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_max_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_max_reduce_scatter(team, dest, source, nelems); } \
    inline int shmemx_min_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_min_reduce_scatter(team, dest, source, nelems); } \
    inline int shmemx_alltoallv(shmem_team_t team, T *dest, size_t capacity, size_t *dest_counts, const T *source, const size_t *source_counts) \
        { return shmemx_##NAME##_alltoallv(team, dest, capacity, dest_counts, source, source_counts); } \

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
    inline int shmemx_and_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_and_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_or_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_or_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_xor_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_xor_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_and_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_and_reduce_scatter(team, dest, source, nelems); } \
    inline int shmemx_or_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_or_reduce_scatter(team, dest, source, nelems); } \
    inline int shmemx_xor_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_xor_reduce_scatter(team, dest, source, nelems); } \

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
    inline int shmemx_sum_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_sum_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_prod_reduce_nb(shmem_team_t team, T *dest, const T *source, size_t nreduce, shmemx_req_h *request) \
        { return shmemx_##NAME##_prod_reduce_nb(team, dest, source, nreduce, request); } \
    inline int shmemx_sum_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_sum_reduce_scatter(team, dest, source, nelems); } \
    inline int shmemx_prod_reduce_scatter(shmem_team_t team, T *dest, const T *source, size_t nelems) \
        { return shmemx_##NAME##_prod_reduce_scatter(team, dest, source, nelems); } \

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

/* End of overloads of extensions */

#define FERRITE_ON_COMPLEX(T, NAME, op) \
    template <class... Rest> \
    inline int shmemx_##NAME##op(shmem_team_t team, T *dest, const T *source, Rest... rest) \
        { return shmemx_##NAME##op(team, reinterpret_cast<ferrite_##NAME##_t *>(dest), \
                                   reinterpret_cast<const ferrite_##NAME##_t *>(source), rest...); } \
    template <class... Rest> inline int shmemx##op(shmem_team_t team, T *dest, const T *source, Rest... rest) \
        { return shmemx_##NAME##op(team, dest, source, rest...); }
#define FERRITE_OVERLOAD(T, NAME) \
    FERRITE_ON_COMPLEX(T, NAME, _sum_reduce_nb) FERRITE_ON_COMPLEX(T, NAME, _prod_reduce_nb) \
    FERRITE_ON_COMPLEX(T, NAME, _sum_reduce_scatter) FERRITE_ON_COMPLEX(T, NAME, _prod_reduce_scatter)
FERRITE_OVERLOAD(std::complex<float>, complexf)
FERRITE_OVERLOAD(std::complex<double>, complexd)
#undef FERRITE_OVERLOAD
#undef FERRITE_ON_COMPLEX
}
#endif

/*
 * The short path of a mailbox's send, in the terms of shmem_inline.h. Nothing here is for
 * programs to name.
 *
 * One item of a size that is known now is copied to its receiver's buffer. Everything else goes to
 * the library: a full buffer, mistakes, and every send of a job that is being checked or profiled.
 */
#ifdef FERRITE_INLINE
#pragma GCC system_header

/* The room that is left for one receiver, which is a whole number of items. */
struct ferrite_lane {
    char *next_, *end_;
};

/* What a handle points to. It has no members if only the library may send. */
struct ferrite_mailbox {
    size_t item_size_, members_;
    struct ferrite_lane *lanes_;
};

FERRITE_STEP void *ferrite_find_lane(uintptr_t function_, uintptr_t twin_, shmemx_mailbox_t mailbox,
                                     size_t size, uint32_t pe) {
    struct ferrite_lane *lane_;
    if (!FERRITE_LIKELY(mailbox && size == mailbox->item_size_ && pe < mailbox->members_)) return NULL;
    if (!FERRITE_LIKELY(ferrite_is_unwrapped(function_, twin_))) return NULL;
    lane_ = mailbox->lanes_ + pe;
    if (!lane_) __builtin_unreachable();
    return FERRITE_LIKELY(lane_->next_ != lane_->end_) ? lane_ : NULL;
}

FERRITE_STEP void ferrite_append(void *at_, const void *items, size_t size) {
    struct ferrite_lane *lane_ = (struct ferrite_lane *)at_;
    char *next_ = lane_->next_;
    __builtin_memcpy(next_, items, size);
    lane_->next_ = next_ + size;
}

FERRITE_API extern __typeof__(shmemx_mailbox_send) ferrite_send FERRITE_SYMBOL(shmemx_mailbox_send),
    ferrite_psend FERRITE_SYMBOL(pshmemx_mailbox_send);

/* The library is given a copy, so that an item which is made for the call can stay in registers. In
 * memory it would be stored field by field and loaded whole, which stalls the processor. */
FERRITE_HEAD(void, shmemx_mailbox_send, shmemx_mailbox_t mailbox, const void *items, size_t size, int pe) {
    uint64_t copy_[32];
    void *at_;
    if (!__builtin_constant_p(size) || size - 1 >= sizeof copy_ || !items) {
        ferrite_send(mailbox, items, size, pe);
    } else if ((at_ = ferrite_find_lane(FERRITE_ADDRESS(ferrite_send), FERRITE_ADDRESS(ferrite_psend), mailbox, size, pe))) {
        ferrite_append(at_, items, size);
    } else {
        ferrite_send(mailbox, __builtin_memcpy(copy_, items, size), size, pe);
    }
}
#endif

#endif /* FERRITE_SHMEMX_H */
