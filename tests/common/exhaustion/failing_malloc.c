/* A library to preload over glibc. It counts the blocks that one range of code allocates, and makes
 * chosen ones among those allocations fail. All other code is served as usual. */
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define MAX_BLOCKS 4096

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

static _Atomic uintptr_t code_begin, code_end;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards these */
static void *blocks[MAX_BLOCKS];
static long block_count, to_spare, to_refuse, refused;

#define CALLER ((uintptr_t)__builtin_return_address(0))

void shim_watch(uintptr_t begin, uintptr_t end)
{
    code_begin = begin;
    code_end = end;
}

/* After `spared` more allocations, `count` fail. Returns how many failed since the last call. */
long shim_refuse(long spared, long count)
{
    pthread_mutex_lock(&mutex);
    long earlier = refused;
    to_spare = spared;
    to_refuse = count;
    refused = 0;
    pthread_mutex_unlock(&mutex);
    return earlier;
}

long shim_live_blocks(void)
{
    pthread_mutex_lock(&mutex);
    long count = block_count;
    pthread_mutex_unlock(&mutex);
    return count;
}

static bool is_watched(uintptr_t caller)
{
    return caller >= code_begin && caller < code_end;
}

static bool refuses(uintptr_t caller)
{
    if (!is_watched(caller)) {
        return false;
    }
    pthread_mutex_lock(&mutex);
    bool refusing = to_spare-- <= 0 && refused < to_refuse;
    refused += refusing;
    pthread_mutex_unlock(&mutex);
    errno = refusing ? ENOMEM : errno;
    return refusing;
}

static void *remember(uintptr_t caller, void *block)
{
    if (block != NULL && is_watched(caller)) {
        pthread_mutex_lock(&mutex);
        if (block_count == MAX_BLOCKS) {
            abort();
        }
        blocks[block_count++] = block;
        pthread_mutex_unlock(&mutex);
    }
    return block;
}

static void forget(const void *block)
{
    pthread_mutex_lock(&mutex);
    for (long i = 0; i < block_count; i++) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
        }
    }
    pthread_mutex_unlock(&mutex);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */
void *malloc(size_t size)
{
    return refuses(CALLER) ? NULL : remember(CALLER, glibc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    return refuses(CALLER) ? NULL : remember(CALLER, glibc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    if (refuses(CALLER)) {
        return NULL;
    }
    forget(block);
    return remember(CALLER, glibc_realloc(block, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return refuses(CALLER) ? NULL : remember(CALLER, glibc_memalign(alignment, size));
}

int posix_memalign(void **result, size_t alignment, size_t size)
{
    void *block = refuses(CALLER) ? NULL : remember(CALLER, glibc_memalign(alignment, size));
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
