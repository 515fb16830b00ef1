/* Loads the library with dlopen, as Python does. Its heap works, and our statics are left alone. */
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(type, name, ...) ((type)dlsym(library, name))(__VA_ARGS__)

static int ours;

int main(int argc, char **argv) {
    assert(argc == 3);
    void *library = dlopen(argv[1], RTLD_NOW | (atoi(argv[2]) ? RTLD_GLOBAL : RTLD_LOCAL));
    assert(library);
    CALL(void (*)(void), "shmem_init", );
    void *block = CALL(void *(*)(size_t), "shmem_malloc", 8);
    assert(CALL(int (*)(void *, int), "shmem_addr_accessible", block, 1) == 1);
    assert(CALL(int (*)(void *, int), "shmem_addr_accessible", &ours, 1) == 0);
    if (CALL(int (*)(void), "shmem_my_pe", ) == 0) puts("ok");
    CALL(void (*)(void), "shmem_finalize", );
    return dlclose(library);
}
