/* A library to preload over glibc. It counts the blocks that one range of code allocates, and makes
 * chosen ones among those allocations fail. All other code is served as usual. */
#include <errno.h>

#include "failures.h"

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

static _Atomic uintptr_t code_begin, code_end;

#define CALLER ((uintptr_t)__builtin_return_address(0))

void shim_watch(uintptr_t begin, uintptr_t end)
{
    code_begin = begin;
    code_end = end;
}

static bool is_watched(uintptr_t caller)
{
    return caller >= code_begin && caller < code_end;
}

static bool fails(uintptr_t caller, size_t size)
{
    bool failing = is_watched(caller) && refuses(size);
    errno = failing ? ENOMEM : errno;
    return failing;
}

static void *counted(uintptr_t caller, void *block, size_t size)
{
    return is_watched(caller) ? remember(block, size) : block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
void *malloc(size_t size)
{
    return fails(CALLER, size) ? NULL : counted(CALLER, glibc_malloc(size), size);
}

void *calloc(size_t count, size_t size)
{
    size_t bytes = count * size;
    return fails(CALLER, bytes) ? NULL : counted(CALLER, glibc_calloc(count, size), bytes);
}

void *realloc(void *block, size_t size)
{
    if (fails(CALLER, size)) {
        return NULL;
    }
    forget(block);
    return counted(CALLER, glibc_realloc(block, size), size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails(CALLER, size) ? NULL : counted(CALLER, glibc_memalign(alignment, size), size);
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    void *block =
        fails(CALLER, size) ? NULL : counted(CALLER, glibc_memalign(alignment, size), size);
    if (block == NULL) {
        return ENOMEM;
    }
    *result = block;
    return 0;
}

void free(void *block)
{
    forget(block);
    glibc_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
