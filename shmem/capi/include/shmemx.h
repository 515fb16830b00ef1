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

/* End of extensions */

#ifdef __cplusplus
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
                                     const void *items, size_t size, uint32_t pe) {
    struct ferrite_lane *lane_;
    if (!__builtin_constant_p(size) || size - 1 >= 256 || !items) return NULL;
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

FERRITE_INLINE(void, shmemx_mailbox_send, (shmemx_mailbox_t mailbox, const void *items, size_t size, int pe),
    (mailbox, items, size, pe), ferrite_find_lane, (mailbox, items, size, pe), ferrite_append(at_, items, size))
#endif

#endif /* FERRITE_SHMEMX_H */
