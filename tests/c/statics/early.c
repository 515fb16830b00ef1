/* Statics keep what the program's constructors wrote, and a constructor may even start the library. */
#include "../api/check.h"

static long in_data = 5, in_bss[10000];
static const long constant = 7;
static const char *relocated = "relocated";

__attribute__((constructor(101))) static void construct(void) {
    in_bss[9000] = 6;
    begin();
}

int main(void) {
    CHECK(shmem_long_g(&in_data, right) == 5 && shmem_long_g(&in_bss[9000], right) == 6);
    CHECK(shmem_long_g(&constant, right) == 7);
    shmem_long_p(&in_bss[1], me, right);
    shmem_barrier_all();
    CHECK(in_bss[1] == left && strcmp(relocated, "relocated") == 0);
    return end();
}
