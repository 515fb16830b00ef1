/* MPI and SHMEM in one program. The two arguments, each "mpi" or "shmem", say which starts first and which ends
 * first. Each library is used while the other is up, and once more after the other has ended. */
#include <assert.h>
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>
#include <string.h>

static void use_mpi(int npes) {
    int one = 1, sum;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    assert(sum == npes);
}

static void use_shmem(int npes) {
    static int arrived, rounds;
    for (int pe = 0; pe < npes; pe++) shmem_int_atomic_inc(&arrived, pe);
    shmem_barrier_all();
    rounds++;
    assert(arrived == rounds * npes);
    shmem_barrier_all();
}

int main(int argc, char **argv) {
    assert(argc == 3);
    int mpi_starts = strcmp(argv[1], "mpi") == 0, mpi_ends = strcmp(argv[2], "mpi") == 0, rank, size;
    if (mpi_starts) MPI_Init(NULL, NULL);
    shmem_init();
    if (!mpi_starts) MPI_Init(NULL, NULL);

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    assert(rank == shmem_my_pe() && size == shmem_n_pes());
    use_shmem(size);
    use_mpi(size);

    if (mpi_ends) {
        MPI_Finalize();
        use_shmem(size);
        shmem_finalize();
    } else {
        shmem_finalize();
        use_mpi(size);
        MPI_Finalize();
    }
    printf("%d of %d\n", rank, size);
    return 0;
}
