/* Each PE's first act is a put to the next one. With an argument, PE 1 starts a second late. */
#include "check.h"

static long token = -1;

int main(int argc, char **argv) {
    (void)argv;
    const char *pe = getenv("OSHRUN_PE");
    if (argc > 1 && pe && atoi(pe) == 1) sleep(1);
    begin(SHMEM_THREAD_SINGLE);
    shmem_long_p(&token, me, right);
    shmem_long_wait_until(&token, SHMEM_CMP_NE, -1);
    CHECK(token == left);
    return end();
}
