/* Counts the k-mers of a FASTA file: its runs of K bases, each taken as one with its reverse complement. A k-mer's hash
 * says which PE counts it, and a mailbox takes it there. With no file it makes up a genome.
 *
 *     oshcc -O2 kmers.c -o kmers && oshrun -np 4 ./kmers [FILE [K]]
 */
#include <ctype.h>
#include <errno.h>
#include <shmemx.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The PEs all read the file, and take turns to send so many k-mers. */
enum { TURN = 4096 };

static int me, npes, k;
static shmemx_mailbox_t mailbox;

/* Each PE's share of the figures, and then their sums. The two checksums add up hashes. */
enum { TOTAL, DISTINCT, SENT, COUNTED, FIGURES };
static uint64_t figures[FIGURES];

static void fail(const char *what, const char *why) {
    fprintf(stderr, "kmers: %s: %s\n", what, why);
    shmem_global_exit(1);
}

static uint64_t hash(uint64_t x) {
    x *= 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 31) * 0xbf58476d1ce4e5b9u;
    return x ^ x >> 29;
}

/* This PE's counts: a hash table in private memory, which is never more than half full. */
static struct entry { uint64_t kmer, count; } *table;
static size_t capacity;

static struct entry *find(uint64_t kmer) {
    size_t at = hash(kmer) & (capacity - 1);
    while (table[at].count && table[at].kmer != kmer) at = (at + 1) & (capacity - 1);
    return &table[at];
}

static void grow(void) {
    struct entry *old = table;
    size_t old_capacity = capacity;
    capacity = capacity ? 2 * capacity : 1024;
    if (!(table = calloc(capacity, sizeof *table))) fail("the table", strerror(errno));
    for (size_t at = 0; at < old_capacity; at++)
        if (old[at].count) *find(old[at].kmer) = old[at];
    free(old);
}

/* The handler. It has the table to itself, so it needs no atomics and may move it. */
static void count(void *arg, const void *items, size_t size, int from) {
    (void)arg, (void)from;
    for (const uint64_t *kmer = items; size; kmer++, size -= sizeof *kmer) {
        if (2 * figures[DISTINCT] >= capacity) grow();
        struct entry *entry = find(*kmer);
        entry->kmer = *kmer;
        figures[DISTINCT] += entry->count++ == 0;
    }
}

/* Takes the next letter of a sequence. Anything but a base, such as N, ends the run. */
static void feed(int letter) {
    static const char BASES[] = "ACGT";
    static uint64_t forward, reverse, run, seen;
    const char *found = memchr(BASES, toupper(letter) == 'U' ? 'T' : toupper(letter), 4);
    run = found ? run + 1 : 0;
    if (!found) return;
    uint64_t base = (uint64_t)(found - BASES);
    forward = (forward << 2 | base) & ((UINT64_C(1) << 2 * k) - 1);
    reverse = reverse >> 2 | (3 - base) << 2 * (k - 1);
    if (run < (uint64_t)k || (int)(seen++ / TURN % (uint64_t)npes) != me) return;
    uint64_t kmer = forward < reverse ? forward : reverse;
    figures[SENT] += hash(kmer);
    shmemx_mailbox_send(mailbox, &kmer, sizeof kmer, (int)((hash(kmer) >> 32) * (uint64_t)npes >> 32));
}

static void read_fasta(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) fail(path, strerror(errno));
    int c = getc(file);
    if (c == 0xef && getc(file) == 0xbb && getc(file) == 0xbf) c = getc(file); /* a byte-order mark */
    while (isspace(c)) c = getc(file);
    if (c != '>' && !ferror(file)) fail(path, "this is not plain FASTA, which begins with >");
    for (int in_title = 0; c != EOF; c = getc(file)) {
        if (c == '>') in_title = 1, feed(c);
        else if (c == '\n' || c == '\r') in_title = 0;
        else if (!in_title && !isspace(c)) feed(c);
    }
    if (ferror(file)) fail(path, strerror(errno));
    fclose(file);
}

int main(int argc, char **argv) {
    char *rest = NULL;
    long length = argc > 2 ? strtol(argv[2], &rest, 10) : 21;
    if (length < 1 || length > 31 || (rest && *rest)) return fprintf(stderr, "kmers: K must be from 1 to 31\n"), 1;
    k = (int)length;

    shmem_init();
    me = shmem_my_pe(), npes = shmem_n_pes();
    if (shmemx_mailbox_create(SHMEM_TEAM_WORLD, sizeof(uint64_t), count, NULL, &mailbox)) fail("mailbox", "no room");
    if (argc > 1) read_fasta(argv[1]);
    else for (uint64_t i = 0; i < 300000; i++) feed("ACGT"[hash(i % 100000) >> 62]);
    shmemx_mailbox_destroy(mailbox);

    for (size_t at = 0; at < capacity; at++) {
        figures[TOTAL] += table[at].count;
        figures[COUNTED] += table[at].count * hash(table[at].kmer);
    }
    shmem_uint64_sum_reduce(SHMEM_TEAM_WORLD, figures, figures, FIGURES);
    if (figures[SENT] != figures[COUNTED]) fail("the counts", "they are not of what was sent");
    if (me == 0) {
        printf("kmers: %llu %d-mers, %llu distinct: correct\n", (unsigned long long)figures[TOTAL], k,
               (unsigned long long)figures[DISTINCT]);
    }
    free(table);
    shmem_finalize();
    return 0;
}
