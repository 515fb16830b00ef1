/* Prints the PE's number, and the size of the job that MPI believes it is in. */
#include <mpi.h>
#include <shmem.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int size;
    shmem_init();
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    printf("%d %d\n", shmem_my_pe(), size);
    MPI_Finalize();
    shmem_finalize();
    return 0;
}
