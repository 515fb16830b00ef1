// PE 0 ends the job while PE 1 waits and PE 2 computes, each with text in the buffers of C++'s streams.
#include <fstream>
#include <iostream>
#include <shmem.h>

static std::ofstream file;

int main() {
    std::ios::sync_with_stdio(false);
    shmem_init();
    std::cout << "out " << shmem_my_pe() << '\n';
    if (shmem_my_pe() == 1) file.open("/dev/stdout"), file << "file 1\n";
    shmem_barrier_all();
    if (shmem_my_pe() == 0) shmem_global_exit(0);
    if (shmem_my_pe() == 1) shmem_barrier_all();
    for (volatile bool busy = true; busy;) {}
}
