/* Stands in for a program that has libshmem.a 0.1.0 linked in, which every later oshrun must run. The bytes and
 * offsets are those of that release, and never change. Two PEs trade blobs both ways and then do as argv[1] says. */
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SLOT = 512, PID = 0, PHASE = 4, INITS = 8, WAITING = 12, CALL = 16, ADDRESS = 80, COMPARISON = 88 };
enum { WANTED = 96, HOLDS = 112, DEPTH = 128, CALLERS = 136 };
enum { INITIALIZING = 1, RUNNING = 2, FINALIZED = 4 };

static int connection;
static char *slot;
long flag;

#define SET(offset, type, value) (*(volatile type *)(slot + (offset)) = (type)(value))

/* Decodes `hex`, in which spaces mean nothing and "PE" is the byte `pe`. */
static size_t decode(const char *hex, int pe, unsigned char *bytes) {
    size_t length = 0;
    for (; *hex; hex += 2) {
        hex += strspn(hex, " ");
        if (sscanf(hex, "%2hhx", &bytes[length]) != 1) bytes[length] = (unsigned char)pe;
        length++;
    }
    return length;
}

static void say(const char *hex, int pe) {
    unsigned char bytes[64];
    ssize_t length = decode(hex, pe, bytes);
    assert(write(connection, bytes, length) == length);
}

/* Takes one frame, which must start with `hex`, and returns what follows that. */
static unsigned char *hear(const char *hex, int pe) {
    static unsigned char body[1024];
    unsigned char start[64];
    uint32_t length;
    assert(recv(connection, &length, 4, MSG_WAITALL) == 4 && length <= sizeof body);
    assert(recv(connection, body, length, MSG_WAITALL) == length);
    size_t known = decode(hex, pe, start);
    assert(known <= length && memcmp(body, start, known) == 0);
    return body + known;
}

static void say_hello(int listener, int local) {
    int ends[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    unsigned char hello[16];
    struct iovec data = {hello, decode("0c000000 01000000 PE000000 3b000000", local, hello)};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr message = {
        .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &ends[1], sizeof(int));
    assert(sendmsg(listener, &message, 0) == 16);
    close(ends[1]);
    connection = ends[0];
}

static void on_exit_signal(int signal) {
    (void)signal;
    _exit(write(STDOUT_FILENO, "flushed\n", 8) == 8);
}

__attribute__((noinline)) static void wait_for_ever(void) {
    strcpy(slot + CALL, "shmem_long_wait_until");
    strcpy(slot + COMPARISON, ">=");
    SET(ADDRESS, uint64_t, &flag), SET(WANTED, uint64_t, 7), SET(HOLDS, uint64_t, 3);
    SET(CALLERS, uint64_t, __builtin_return_address(0)), SET(DEPTH, uint32_t, 1), SET(WAITING, uint32_t, 1);
    for (;;) pause();
}

int main(int argc, char **argv) {
    int me, listener, file, agent;
    unsigned long inode;
    struct stat status;
    assert(argc == 2 && signal(0x3b, on_exit_signal) != SIG_ERR);
    assert(sscanf(getenv("OSHRUN_CONTACT"), "%*d,%d,%d,%lu,%d,%d", &me, &listener, &inode, &file, &agent) == 5);
    assert(fstat(listener, &status) == 0 && status.st_ino == inode && fcntl(file, F_GET_SEALS) >= 0);
    assert(agent == getppid());

    say_hello(listener, me);
    hear("01 PE000000 02000000 00000000 0004000000000000", me);
    char *shared = mmap(NULL, 2 * SLOT + 8, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert(shared != MAP_FAILED && memcmp(shared + 2 * SLOT, "\0\0\0\0\0\0\0\0", 8) == 0);
    slot = shared + me * SLOT;
    SET(PID, uint32_t, getpid()), SET(INITS, uint32_t, 1), SET(PHASE, uint32_t, INITIALIZING);

    unsigned char table[14], expected[14];
    uint64_t offset;
    say("0f000000 01 0100000000000000 01000000PE 01", me);
    memcpy(&offset, hear("03 0100000000000000", 0), sizeof offset);
    decode("0c000000 0d000000 0e000000 00 01", 0, expected);
    assert(pread(file, table, 14, offset) == 14 && memcmp(table, expected, 14) == 0);

    say("0f000000 01 0200000000000000 01000000PE 00", me);
    say("0d000000 02 0200000000000000 PE000000", 1 - me);
    hear("04 0200000000000000 PE000000 01000000PE", 1 - me);
    SET(PHASE, uint32_t, RUNNING);
    say("01000000 03", 0);
    hear("05", 0);

    if (strcmp(argv[1], "finish") == 0) return SET(PHASE, uint32_t, FINALIZED), 0;
    if (strcmp(argv[1], "abort") == 0 && me == 1) return say("0c000000 04 05000000 01 020000006e6f", 0), 5;
    wait_for_ever();
}
