/* Every put and get moves just the elements it names, between statics, the heap and the stack. */
#include "check.h"

enum { N = 16 };

#define EXPECT(T, row, from, dst, sst, bsize, nblocks) \
    FOR(i, N) CHECK((row)[i] == VALUE(T, from, origin(i, dst, sst, bsize, nblocks)))

/* Runs `calls`, which read `source` and fill rows of `put` and `got`, and then `checks`. */
#define EXCHANGE(T, form, calls, checks)                                                        \
    {                                                                                           \
        static T source[N];                                                                     \
        T got[2][N] = {{0}};                                                                    \
        FOR(i, N) source[i] = VALUE(T, me, i);                                                  \
        T(*put)[N] = (T(*)[N])shmem_calloc(2, sizeof *put);                                     \
        calls;                                                                                  \
        QUIET(form);                                                                            \
        shmem_sync_all();                                                                       \
        checks;                                                                                 \
        shmem_free(put);                                                                        \
    }

#define SINGLE(T, NAME, form)                                                                   \
    EXCHANGE(T, form,                                                                           \
             form(NAME, p, , put[0], source[0]);                                                \
             got[0][0] = form(NAME, g, , source),                                               \
             EXPECT(T, put[0], left, 1, 1, 1, 1);                                               \
             EXPECT(T, got[0], right, 1, 1, 1, 1))

#define CONTIGUOUS(T, NAME, form)                                                               \
    EXCHANGE(T, form,                                                                           \
             form(NAME, put, , put[0], source, 5);                                              \
             form(NAME, put, _nbi, put[1], source, 11);                                         \
             form(NAME, get, , got[0], source, 7);                                              \
             EXPECT(T, got[0], right, 1, 1, 1, 7);                                              \
             form(NAME, get, _nbi, got[1], source, 13);                                         \
             form(NAME, put, , (T *)NULL, (T *)NULL, 0);                                        \
             form(NAME, get, , (T *)NULL, (T *)NULL, 0),                                        \
             EXPECT(T, put[0], left, 1, 1, 1, 5);                                               \
             EXPECT(T, put[1], left, 1, 1, 1, 11);                                              \
             EXPECT(T, got[1], right, 1, 1, 1, 13))

#define STRIDED(T, NAME, form)                                                                  \
    EXCHANGE(T, form,                                                                           \
             form(NAME, iput, , put[0], source, 3, 2, 5);                                       \
             form(NAME, ibput, , put[1], source, 5, 3, 2, 3);                                   \
             form(NAME, iget, , got[0], source, 2, 3, 6);                                       \
             form(NAME, ibget, , got[1], source, 4, 6, 3, 3);                                   \
             form(NAME, iput, , (T *)NULL, (T *)NULL, 1, 1, 0);                                 \
             form(NAME, ibget, , (T *)NULL, (T *)NULL, 1, 1, 1, 0),                             \
             EXPECT(T, put[0], left, 3, 2, 1, 5);                                               \
             EXPECT(T, put[1], left, 5, 3, 2, 3);                                               \
             EXPECT(T, got[0], right, 2, 3, 1, 6);                                              \
             EXPECT(T, got[1], right, 4, 6, 3, 3))

/* Lengths on both sides of every likely threshold, unaligned, with the source reused at once. */
static void lengths(void) {
    enum { MOST = (1 << 20) + 77 };
    static unsigned char in_statics[MOST + 2];
    unsigned char *on_heap = (unsigned char *)shmem_calloc(MOST + 2, 1);
    unsigned char *local = (unsigned char *)malloc(MOST);
    const int sizes[] = {1, 2, 3, 7, 8, 9, 17, 33, 63, 65, 257, 1025, 4097, 8193, 65537, MOST};
    FOR(s, sizeof sizes / sizeof *sizes) {
        int size = sizes[s];
        FOR(i, size) local[i] = VALUE(unsigned char, me + s, i);
        shmem_putmem(in_statics + 1, local, size, right);
        shmem_putmem(on_heap + 1, local, size, right);
        memset(local, 0, size);
        shmem_barrier_all();
        FOR(i, size) CHECK(in_statics[i + 1] == VALUE(unsigned char, left + s, i));
        CHECK(in_statics[0] == 0 && in_statics[size + 1] == 0 && memcmp(on_heap, in_statics, size + 2) == 0);
        shmem_getmem(local, (s % 2 ? on_heap : in_statics) + 1, size, right);
        FOR(i, size) CHECK(local[i] == VALUE(unsigned char, me + s, i));
        shmem_barrier_all();
    }
    free(local);
    shmem_free(on_heap);
}

/* A stride may end on a block's last element, and a PE may be its own target. */
static void edges(void) {
    long *block = (long *)shmem_calloc(7, sizeof(long)), three[] = {1, 2, 3}, back[3];
    shmem_long_iput(block, three, 3, 1, 3, me);
    shmem_quiet();
    shmem_long_iget(back, block, 1, 3, 3, me);
    CHECK(block[6] == 3 && block[5] == 0 && memcmp(back, three, sizeof back) == 0);
    shmem_free(block);
}

static void typed(void) {
    STANDARD_TYPES(SINGLE, plain) STANDARD_TYPES(CONTIGUOUS, plain) STANDARD_TYPES(STRIDED, plain)
}

static void typed_on_ctx(void) {
    STANDARD_TYPES(SINGLE, on_ctx) STANDARD_TYPES(CONTIGUOUS, on_ctx) STANDARD_TYPES(STRIDED, on_ctx)
}

static void by_size(void) {
    SIZES(CONTIGUOUS, sized) BIT_SIZES(STRIDED, sized)
    SIZES(CONTIGUOUS, sized_on_ctx) BIT_SIZES(STRIDED, sized_on_ctx)
}

int main(void) {
    begin();
    typed();
    typed_on_ctx();
    by_size();
    lengths();
    edges();
    return end();
}
