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

/* End of extensions */

#ifdef __cplusplus
}
#endif

#endif /* FERRITE_SHMEMX_H */
