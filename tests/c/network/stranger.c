/* usage: stranger old|new FOLDER. PE 0 of the old job gives up its port. Once FOLDER/send exists, the old job's last PE puts to
 * it, and the new job, whose PE 0 has that port by then, checks that nothing came. */
#include "check.h"
#include <sys/socket.h>

static long word;

static void await_file(const char *name) {
    while (access(name, F_OK) != 0) usleep(10000);
}

int main(int argc, char **argv) {
    CHECK(argc > 2 && chdir(argv[2]) == 0);
    begin(SHMEM_THREAD_SINGLE);
    if (me == 0) puts("ready"), fflush(stdout);
    if (!strcmp(argv[1], "new")) {
        await_file("sent");
        sleep(2);
        CHECK(word == 0);
        return end();
    }
    /* The launcher must not take PE 0 for dead, so it closes only its listening sockets. */
    for (int fd = 3, listens; me == 0 && fd < 256; fd++) {
        socklen_t len = sizeof listens;
        if (getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listens, &len) == 0 && listens) dup2(0, fd);
    }
    if (me == npes - 1) {
        await_file("send");
        shmem_long_p(&word, 666, 0);
        fclose(fopen("sent", "w"));
        shmem_quiet();
    }
    for (;;) pause();
}
