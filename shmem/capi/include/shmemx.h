/*
 * shmemx.h: Ferrite's extensions to OpenSHMEM.
 */
#ifndef FERRITE_SHMEMX_H
#define FERRITE_SHMEMX_H

#include "shmem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Generated from api.table: extensions */

/*
 * The symmetric heap
 */

/* The bytes in each PE's heap. */
FERRITE_API size_t shmemx_heap_size(void);

/* The bytes that live allocations take up, padding included. */
FERRITE_API size_t shmemx_heap_used(void);

/* The largest size for which shmem_malloc would now succeed. */
FERRITE_API size_t shmemx_heap_largest_free(void);

/* End of extensions */

#ifdef __cplusplus
}
#endif

#endif /* FERRITE_SHMEMX_H */
