/* A shelf of blocks, reached by atomic exchange alone, so that a fork can strike at any moment. */
#include "scratch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "_backend.h"
#include "kernel.h"

#define SHELF_PLACES 16
#define HUGE_PAGE ((size_t)2 << 20)

/* Blocks up to this size are not counted, which spares small calls two atomic operations. The
 * budget allows for a shelf full of them. */
#define SMALL_BLOCK ((size_t)256 << 10)
#define LARGE_BUDGET (BUDGET_CPU_SCRATCH - SHELF_PLACES * SMALL_BLOCK)

typedef struct {
    _Alignas(CACHE_LINE) size_t bytes; /* with this header, after which the memory starts */
} block;

static _Atomic(block *) shelf[SHELF_PLACES];
static atomic_size_t large_bytes; /* on the shelf */

#ifdef MADV_HUGEPAGE
#define ASK_FOR_HUGE_PAGES(memory, bytes) madvise(memory, bytes, MADV_HUGEPAGE)
#else
#define ASK_FOR_HUGE_PAGES(memory, bytes) ((void)0)
#endif

static block *allocate(size_t bytes)
{
    size_t alignment = bytes > HUGE_PAGE / 2 ? HUGE_PAGE : CACHE_LINE;
    bytes = round_up(bytes, alignment);
    block *fresh = aligned_alloc(alignment, bytes);
    if (fresh != NULL) {
        if (alignment == HUGE_PAGE) {
            ASK_FOR_HUGE_PAGES(fresh, bytes);
        }
        fresh->bytes = bytes;
    }
    return fresh;
}

static block *take_from(int place)
{
    if (atomic_load_explicit(&shelf[place], memory_order_relaxed) == NULL) {
        return NULL;
    }
    block *taken = atomic_exchange_explicit(&shelf[place], NULL, memory_order_acquire);
    if (taken != NULL && taken->bytes > SMALL_BLOCK) {
        atomic_fetch_sub(&large_bytes, taken->bytes);
    }
    return taken;
}

void *scratch_acquire(size_t bytes)
{
    if (bytes > PTRDIFF_MAX) {
        return NULL;
    }
    bytes += sizeof(block);
    block *found = NULL;
    for (int place = 0; place < SHELF_PLACES && found == NULL; place++) {
        found = take_from(place);
    }
    if (found == NULL || found->bytes < bytes) {
        free(found);
        found = allocate(bytes);
    }
    return found == NULL ? NULL : found + 1;
}

void scratch_release(void *memory)
{
    block *returned = (block *)memory - 1;
    size_t counted = returned->bytes > SMALL_BLOCK ? returned->bytes : 0;
    if (counted == 0 || atomic_fetch_add(&large_bytes, counted) + counted <= LARGE_BUDGET) {
        for (int place = 0; place < SHELF_PLACES; place++) {
            block *vacant = NULL;
            if (atomic_compare_exchange_strong(&shelf[place], &vacant, returned)) {
                return;
            }
        }
    }
    atomic_fetch_sub(&large_bytes, counted);
    free(returned);
}

void scratch_free_all(void)
{
    for (int place = 0; place < SHELF_PLACES; place++) {
        free(take_from(place));
    }
}
