/* The inline functions need nothing of the library's code, and keep what a call gave the program. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "calls.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

static int protect_library(struct dl_phdr_info *object, size_t size, void *protection) {
    uintptr_t page = (uintptr_t)getpagesize();
    (void)size;
    if (!strstr(object->dlpi_name, "libshmem")) return 0;
    FOR(i, object->dlpi_phnum) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X)) continue;
        CHECK(mprotect((void *)(start - start % page), start % page + segment->p_memsz, *(int *)protection) == 0);
    }
    return 1;
}

static void let_library_run(int allowed) {
    int protection = allowed ? PROT_READ | PROT_EXEC : PROT_READ;
    CHECK(dl_iterate_phdr(protect_library, &protection) == 1);
}

/* Loops that would never end if the compiler took their loads for invariant. */
HOT void poll(void) {
    static long flags[3];
    long got = 0;
    delay(1);
    if (me == 1) flags[0] = 1;
    while (shmem_long_g(&flags[0], 1) == 0) {}
    delay(1);
    if (me == 1) flags[1] = 1;
    while (got == 0) shmem_long_get(&got, &flags[1], 1, 1);
    delay(1);
    if (me == 1) FOR(pe, npes) shmem_long_p(&flags[2], 1, pe);
    shmem_quiet();
    while (flags[2] == 0) (void)shmem_my_pe();
}

/* A put to the PE itself is seen under any type, and sees what was stored under any. */
HOT void alias(void) {
    static double real;
    real = 2.0;
    CHECK(shmem_uint64_g((uint64_t *)(void *)&real, me) == 0x4000000000000000);
    shmem_uint64_p((uint64_t *)(void *)&real, 0, me);
    CHECK(real == 0.0);
}

int main(int argc, char **argv) {
    begin();
    struct words *in_heap = (struct words *)shmem_calloc(1, sizeof *in_heap);
    shmem_ptr(&in_statics, right), shmem_ptr(in_heap, right);
    int must_inline = argc > 1 && strcmp(argv[1], "inline") == 0;
    let_library_run(!must_inline);
    calls(in_heap);
    calls(&in_statics);
    let_library_run(1);
    shmem_barrier_all();
    CHECK(in_heap->word == left + 1 && in_statics.narrow == 10);
    poll();
    alias();

    __typeof__(shmem_int_p) *pointer = shmem_int_p;
    void (*volatile opaque)(int *, int, int) = &shmem_int_p;
    CHECK(pointer == opaque && (void *)opaque == dlsym(RTLD_DEFAULT, "shmem_int_p"));
    opaque(&in_statics.narrow, 3, me);
    CHECK(in_statics.narrow == 3);
    return end();
}
