/* A breadth-first search of a random graph. Vertex v belongs to PE v % npes, and each edge that the search follows is one
 * item in a mailbox.
 *
 *     oshcc -O2 bfs.c -o bfs && oshrun -np 4 ./bfs [VERTICES]
 */
#include <shmemx.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEGREE = 4 };

static long vertices, npes;

/* The vertices that have been reached, in the order of their levels, and the level of each. Level 0 is "not reached". */
struct search {
    long *queue, reached, stride;
    int *levels, level;
};

/* Where an edge of a vertex leads. */
static long neighbour(long vertex, int edge) {
    uint64_t x = (uint64_t)(vertex * DEGREE + edge + 1) * 0x9e3779b97f4a7c15u;
    return (long)(((x ^ x >> 31) * 0xbf58476d1ce4e5b9u >> 16) % (uint64_t)vertices);
}

/* A search of every stride-th vertex. */
static struct search begin(long stride) {
    size_t count = (size_t)(vertices / stride + 1);
    struct search search = {calloc(count, sizeof(long)), 0, stride, calloc(count, sizeof(int)), 1};
    if (!search.queue || !search.levels) perror("bfs"), shmem_global_exit(1);
    return search;
}

static void visit(struct search *search, long vertex) {
    if (search->levels[vertex / search->stride]) return;
    search->levels[vertex / search->stride] = search->level;
    search->queue[search->reached++] = vertex;
}

/* The handler. It runs on the PE that owns these vertices. */
static void visit_all(void *search, const void *items, size_t size, int from) {
    (void)from;
    for (size_t i = 0; i < size / sizeof(long); i++) visit(search, ((const long *)items)[i]);
}

/* The same search on one PE, to check against. */
static struct search search_alone(void) {
    struct search search = begin(1);
    visit(&search, 0);
    for (long next = 0; next < search.reached; next++) {
        search.level = search.levels[search.queue[next]] + 1;
        for (int edge = 0; edge < DEGREE; edge++) visit(&search, neighbour(search.queue[next], edge));
    }
    return search;
}

int main(int argc, char **argv) {
    static long reached, all_reached;
    char *rest = NULL;
    vertices = argc > 1 ? strtol(argv[1], &rest, 10) : 200000;
    if (vertices < 1 || (rest && *rest)) return fprintf(stderr, "usage: bfs [VERTICES]\n"), 2;

    shmem_init();
    int me = shmem_my_pe();
    npes = shmem_n_pes();
    struct search search = begin(npes);
    shmemx_mailbox_t visits;
    if (shmemx_mailbox_create(SHMEM_TEAM_WORLD, sizeof(long), visit_all, &search, &visits)) shmem_global_exit(1);

    if (me == 0) visit(&search, 0);
    for (long next = 0, before = 0;; before = all_reached) {
        reached = search.reached;
        shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &all_reached, &reached, 1);
        if (all_reached == before) break;
        search.level++;
        for (; next < reached; next++) {
            for (int edge = 0; edge < DEGREE; edge++) {
                long vertex = neighbour(search.queue[next], edge);
                shmemx_mailbox_send(visits, &vertex, sizeof vertex, (int)(vertex % npes));
            }
        }
        shmemx_mailbox_drain(SHMEM_TEAM_WORLD);
    }

    struct search expected = search_alone();
    for (long vertex = me; vertex < vertices; vertex += npes) {
        if (search.levels[vertex / npes] != expected.levels[vertex]) {
            fprintf(stderr, "bfs: vertex %ld is at the wrong level\n", vertex);
            shmem_global_exit(1);
        }
    }
    shmemx_mailbox_destroy(visits);
    if (me == 0) printf("bfs: %ld of %ld vertices in %d levels: correct\n", all_reached, vertices, search.level - 1);
    free(search.queue), free(search.levels), free(expected.queue), free(expected.levels);
    shmem_finalize();
    return 0;
}
