/* Makes the mistake with mailboxes that its argument names, on two PEs. */
#include <shmemx.h>
#include <stdlib.h>
#include <string.h>

static const char *mistake;
static long word, psync[SHMEM_SYNC_SIZE];

static int is(const char *name) { return strcmp(mistake, name) == 0; }

static void handle(void *arg, const void *items, size_t size, int from) {
    (void)arg, (void)items, (void)size, (void)from;
    if (is("drain in handler")) shmemx_mailbox_drain(SHMEM_TEAM_WORLD);
    if (is("barrier in handler")) shmem_barrier_all();
    if (is("active set in handler")) shmem_barrier(0, 0, 2, psync);
#ifdef __cplusplus
    if (is("throw")) throw 1;
#endif
    if (is("race") || is("no race")) shmem_long_p(&word, 2, 0);
}

int main(int argc, char **argv) {
    shmemx_mailbox_t mailbox, other;
    long item = 0;
    mistake = argv[argc - 1];
    shmem_init();
    int me = shmem_my_pe();
    shmemx_mailbox_create(SHMEM_TEAM_WORLD, sizeof item, handle, NULL, &mailbox);
    shmemx_mailbox_create(SHMEM_TEAM_WORLD, is("sizes") ? 4 << me : 1, handle, NULL, &other);
    if (is("destroyed")) shmemx_mailbox_destroy(mailbox);
    if (is("destroy another")) shmemx_mailbox_destroy(me ? mailbox : other);
    if (me == 0) {
        if (is("no race")) shmem_long_p(&word, 1, 0), shmem_quiet();
        shmemx_mailbox_send(is("invalid") ? SHMEMX_MAILBOX_INVALID : mailbox, &item, sizeof item, is("pe") ? 2 : 1);
        if (is("part")) shmemx_mailbox_send(mailbox, &item, 5, 1);
        if (is("unhandled") || is("race")) shmemx_mailbox_poll(SHMEM_TEAM_WORLD);
        if (is("race")) shmem_long_p(&word, 1, 0);
        while (is("flood")) shmemx_mailbox_send(mailbox, &item, sizeof item, 1);
    }
#ifdef __cplusplus
    try { shmemx_mailbox_drain(SHMEM_TEAM_WORLD); } catch (int) { _Exit(0); }
#endif
    if (is("exit")) exit(3);
    if (is("flood") || (is("skipped drain") && me == 1)) shmem_barrier_all();
    if (!is("unsent") && !is("unhandled")) shmemx_mailbox_drain(SHMEM_TEAM_WORLD);
    shmem_finalize();
    return 0;
}
