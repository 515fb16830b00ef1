/* The least that a whole job can do: one put and one barrier. With an argument, also prints the most
 * private memory that a PE has, page tables included, as "private KiB<TAB>figure". */
#include <shmem.h>
#include <stdio.h>

static long kibibytes(const char *file, const char *format) {
    char line[256];
    long figure = 0;
    FILE *lines = fopen(file, "r");
    while (lines && fgets(line, sizeof line, lines)) sscanf(line, format, &figure);
    if (lines) fclose(lines);
    return figure;
}

int main(int argc, char **argv) {
    static int greeted_by = -1;
    static long private[4096];
    (void)argv;
    shmem_init();
    int me = shmem_my_pe(), npes = shmem_n_pes();
    shmem_int_p(&greeted_by, me, (me + 1) % npes);
    shmem_barrier_all();
    if (argc > 1 && npes <= 4096) {
        long own = kibibytes("/proc/self/smaps_rollup", "Private_Dirty: %ld") + kibibytes("/proc/self/status", "VmPTE: %ld");
        shmem_long_p(&private[me], own, 0);
        shmem_barrier_all();
        for (int pe = 1; pe < npes; pe++) own = private[pe] > own ? private[pe] : own;
        if (me == 0) printf("private KiB\t%ld\n", own);
    }
    int wrong = greeted_by != (me + npes - 1) % npes;
    shmem_finalize();
    return wrong;
}
