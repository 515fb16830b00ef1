/* A thread that blocks signals writes to statics, also through the kernel, all through init and finalize. */
#include "../api/check.h"
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static atomic_long counter;
static atomic_int stop;
static char buffer[64];

static void *count(void *total) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    int zero = open("/dev/zero", O_RDONLY);
    while (!stop) {
        FOR(i, 1000) counter++;
        *(long *)total += 1000;
        CHECK(read(zero, buffer, sizeof buffer) == sizeof buffer);
    }
    return NULL;
}

int main(void) {
    long total = 0;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, count, &total) == 0);
    while (counter == 0) usleep(100);
    begin();
    shmem_finalize();
    begin();
    stop = 1;
    CHECK(pthread_join(thread, NULL) == 0 && counter == total);
    return end();
}
