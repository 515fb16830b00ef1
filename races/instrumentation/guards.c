/* One thread initializes a C++ function's static variable, and the others come after that. */
#include "hooks.h"

int __real___cxa_guard_acquire(void *guard);
void __real___cxa_guard_release(void *guard);

int __wrap___cxa_guard_acquire(void *guard) {
    int is_first = __real___cxa_guard_acquire(guard);
    return acquire(guard), is_first;
}

void __wrap___cxa_guard_release(void *guard) { release(guard), __real___cxa_guard_release(guard); }
