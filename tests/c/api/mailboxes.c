#include "check.h"
#include <shmemx.h>
#include <stdint.h>

enum { MOST_PES = 64 };

static shmemx_mailbox_t questions, replies;
static long asked[MOST_PES], answered[MOST_PES];

static void answer(void *arg, const void *items, size_t size, int from) {
    CHECK(arg == asked && size > 0 && size % sizeof(long) == 0);
    CHECK(shmemx_mailbox_poll(reversed) == 0);
    FOR(i, size / sizeof(long)) {
        long reply[3] = {((const long *)items)[i], me, 0};
        CHECK(reply[0] == asked[from]++);
        shmemx_mailbox_send(replies, reply, sizeof reply, from);
    }
}

static void keep(void *arg, const void *items, size_t size, int from) {
    const long *reply = (const long *)items;
    CHECK(arg == NULL);
    for (; size; size -= 3 * sizeof(long), reply += 3) CHECK(reply[0] == answered[from]++ && reply[1] == mirror(from));
}

/* Enough to fill every ring several times, while one PE is late. */
static void questions_and_replies(void) {
    long count = 200000 / npes, sent = 0;
    CHECK(shmemx_mailbox_create(reversed, sizeof(long), answer, asked, &questions) == 0);
    CHECK(shmemx_mailbox_create(reversed, 3 * sizeof(long), keep, NULL, &replies) == 0);
    FOR(round, 2) {
        delay(round);
        for (; sent < (round + 1) * count; sent++) FOR(pe, npes) shmemx_mailbox_send(questions, &sent, sizeof sent, pe);
        shmemx_mailbox_send(questions, NULL, 0, 0);
        shmemx_mailbox_drain(reversed);
        FOR(pe, npes) CHECK(asked[pe] == sent && answered[pe] == sent);
    }
    shmemx_mailbox_destroy(questions);
    shmemx_mailbox_destroy(replies);
}

static const size_t LENGTHS[] = {0, 1, 3, 128, 16382, 16383, 4096, 0, 700001, 8};
enum { MESSAGES = sizeof LENGTHS / sizeof *LENGTHS };

static void read_message(void *arg, const void *items, size_t size, int from) {
    int number = ++*(int *)arg;
    CHECK(from == left && size == LENGTHS[number - 1]);
    CHECK(size == 0 || (uintptr_t)items % (size & -size) == 0);
    FOR(i, size) CHECK(((const char *)items)[i] == number);
}

static void messages(void) {
    static char message[700001];
    shmemx_mailbox_t mailbox;
    int seen = 0;
    CHECK(shmemx_mailbox_create(SHMEM_TEAM_WORLD, 0, read_message, &seen, &mailbox) == 0);
    FOR(i, MESSAGES) shmemx_mailbox_send(mailbox, memset(message, i + 1, LENGTHS[i]), LENGTHS[i], right);
    shmemx_mailbox_destroy(mailbox);
    CHECK(seen == MESSAGES);
}

static void add_size(void *arg, const void *items, size_t size, int from) {
    (void)items, (void)from;
    *(size_t *)arg += size;
}

/* The other PEs are in a barrier, and take no part. The mailbox is left to finalize. */
static void polls(void) {
    static size_t bytes;
    shmemx_mailbox_t mailbox;
    size_t polled = 0;
    int items[5] = {0};
    CHECK(shmemx_mailbox_create(SHMEM_TEAM_WORLD, sizeof(int), add_size, &bytes, &mailbox) == 0);
    if (me == 0) {
        shmemx_mailbox_send(mailbox, items, sizeof items, npes - 1);
        CHECK(shmemx_mailbox_poll(SHMEM_TEAM_WORLD) == 0);
    }
    while (me == npes - 1 && bytes < sizeof items) polled += shmemx_mailbox_poll(SHMEM_TEAM_WORLD);
    CHECK(polled == bytes);
    shmem_barrier_all();
}

/* An empty message is nothing to handle, so the poll that takes it sends off the other. Handles come round again. */
static void empty_polls(void) {
    static size_t bytes;
    shmemx_mailbox_t first, mailbox;
    int rounds = 0;
    CHECK(shmemx_mailbox_create(reversed, 0, add_size, &bytes, &first) == 0);
    shmemx_mailbox_send(first, "", 0, mirror(me));
    CHECK(shmemx_mailbox_poll(reversed) == 0);
    shmemx_mailbox_send(first, "ab", 2, mirror(me));
    CHECK(shmemx_mailbox_poll(reversed) == 0 && shmemx_mailbox_poll(reversed) == 2);
    shmemx_mailbox_destroy(first);
    shmem_team_t alone, unused;
    CHECK(shmem_team_split_2d(SHMEM_TEAM_WORLD, 1, NULL, 0, &alone, NULL, 0, &unused) == 0);
    do {
        CHECK(shmemx_mailbox_create(alone, 1, add_size, &bytes, &mailbox) == 0 && ++rounds < 100);
        shmemx_mailbox_destroy(mailbox);
    } while (mailbox != first);
}

static void count_up(void *arg, const void *items, size_t size, int from) {
    (void)items, (void)from;
    shmem_long_atomic_add((long *)arg, (long)size, 0);
}

/* A team takes its mailboxes with it, and their memory serves the next. */
static void teams(void) {
    static long total;
    shmemx_mailbox_t mailbox;
    FOR(round, 3) {
        shmem_team_t evens;
        CHECK(shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 2, (npes + 1) / 2, NULL, 0, &evens) == 0);
        CHECK((shmemx_mailbox_create(evens, 1, count_up, &total, &mailbox) == 0) == (me % 2 == 0));
        CHECK((mailbox == SHMEMX_MAILBOX_INVALID) == (me % 2 == 1));
        if (me % 2 == 0) shmemx_mailbox_send(mailbox, "x", 1, 0);
        shmem_team_destroy(evens);
    }
    shmemx_mailbox_destroy(SHMEMX_MAILBOX_INVALID);
    shmemx_mailbox_drain(SHMEM_TEAM_WORLD);
    shmem_barrier_all();
    CHECK(me != 0 || total == 3 * ((npes + 1) / 2));
}

int main(void) {
    begin();
    CHECK(npes <= MOST_PES);
    questions_and_replies();
    messages();
    teams();
    empty_polls();
    polls();
    return end();
}
