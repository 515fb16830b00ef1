/* The network leaves the program its signal handlers, and takes no core while nothing is sent. */
#include "check.h"
#include <signal.h>
#include <time.h>

static const int handled[] = {SIGHUP, SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static long flag;

static void handler(int signal) { _exit(100 + signal); }

int main(void) {
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) signal(handled[i], handler);
    begin(SHMEM_THREAD_SINGLE);
    CHECK(shmem_long_g(&flag, right) == 0);
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++) CHECK(signal(handled[i], SIG_DFL) == handler);

    /* If any other thread accepted this signal, it would end the process. */
    sigset_t usr1;
    int caught;
    sigemptyset(&usr1);
    sigaddset(&usr1, SIGUSR1);
    sigprocmask(SIG_BLOCK, &usr1, NULL);
    kill(getpid(), SIGUSR1);
    shmem_barrier_all();

    /* PE 0 sleeps outside the library, and the others wait inside it. */
    clock_t before = clock();
    if (me == 0) {
        sleep(1);
        for (int pe = 0; pe < npes; pe++) shmem_long_p(&flag, 1, pe);
    }
    shmem_long_wait_until(&flag, SHMEM_CMP_EQ, 1);
    CHECK(clock() - before < CLOCKS_PER_SEC / 3);
    CHECK(sigwait(&usr1, &caught) == 0);
    return end();
}
