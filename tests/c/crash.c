/* Crashes in the way named in argv[1], on every PE at once. */
#include "api/check.h"
#include <signal.h>

#define CRASH(name) if (strcmp(how, name) == 0)

static long words[64], *volatile nowhere;

static void own_handler(int number) { _exit(number + 1); }

static __attribute__((noinline)) void culprit(const char *how) {
    CRASH("put") shmem_long_put(words, nowhere, 64, right);
    CRASH("small get") shmem_ctx_getmem(reversed_ctx, nowhere, words, 8, right);
    CRASH("strided get") shmem_long_iget(nowhere, words, 2, 2, 8, right);
    CRASH("list of indices") shmem_long_test_some(words, 64, (size_t *)nowhere, NULL, SHMEM_CMP_EQ, 0);
    CRASH("outside the library") *nowhere = 1;
    CRASH("abort") abort();
    CRASH("sent") raise(SIGSEGV);
    puts("survived");
}

int main(int argc, char **argv) {
    if (argc > 2) signal(SIGSEGV, own_handler);
    begin();
    shmem_long_g(words, right);
    culprit(argv[1]);
    return end();
}
