/* A shelf of blocks, reached by atomic exchange alone, so that a fork can strike at any moment. */
#include "common/spare_memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/backend.h"

#define SHELF_PLACES 16
#define ALIGNMENT 64
#define HUGE_PAGE ((size_t)2 << 20)

/* Blocks up to this size are not counted, which spares small calls two atomic operations. The
 * budget allows for a shelf full of them. */
#define SMALL_BLOCK ((size_t)256 << 10)
#define LARGE_BUDGET (BUDGET_SPARE_MEMORY - SHELF_PLACES * SMALL_BLOCK)

typedef struct {
    _Alignas(ALIGNMENT) size_t capacity; /* of the memory after this header */
} block;

static struct {
    _Atomic(block *) held;
    atomic_size_t capacity; /* only a hint: it is written after `held`, by whoever filled that */
} shelf[SHELF_PLACES];

static atomic_size_t large_bytes; /* on the shelf */
static atomic_uint next_victim;

#ifdef MADV_HUGEPAGE
#define ASK_FOR_HUGE_PAGES(memory, bytes) madvise(memory, bytes, MADV_HUGEPAGE)
#else
#define ASK_FOR_HUGE_PAGES(memory, bytes) ((void)0)
#endif

static block *allocate(size_t capacity)
{
    size_t bytes = sizeof(block) + capacity;
    void *fresh = NULL;
    if (posix_memalign(&fresh, bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    if (bytes >= HUGE_PAGE) {
        ASK_FOR_HUGE_PAGES(fresh, bytes);
    }
    ((block *)fresh)->capacity = capacity;
    return fresh;
}

static size_t counted_bytes(const block *kept)
{
    return kept != NULL && kept->capacity > SMALL_BLOCK ? kept->capacity : 0;
}

static block *take_from(unsigned place)
{
    block *taken = atomic_exchange_explicit(&shelf[place].held, NULL, memory_order_acquire);
    if (counted_bytes(taken) != 0) {
        atomic_fetch_sub(&large_bytes, taken->capacity);
    }
    return taken;
}

static void *take_between(size_t least, size_t most)
{
    for (unsigned place = 0; place < SHELF_PLACES; place++) {
        size_t hint = atomic_load_explicit(&shelf[place].capacity, memory_order_relaxed);
        if (hint >= least && hint <= most &&
            atomic_load_explicit(&shelf[place].held, memory_order_relaxed) != NULL) {
            block *taken = take_from(place);
            if (taken != NULL && taken->capacity >= least && taken->capacity <= most) {
                return taken + 1;
            }
            free(taken);
        }
    }
    block *fresh = allocate(least);
    return fresh == NULL ? NULL : fresh + 1;
}

void *spare_for_scratch(size_t bytes)
{
    if (bytes > PTRDIFF_MAX / 2) {
        return NULL;
    }
    /* Sizes are coarse, so that few blocks serve all plans, and large ones are whole huge pages. */
    size_t grain = bytes > HUGE_PAGE / 2 ? HUGE_PAGE : SMALL_BLOCK / 4;
    size_t least = (bytes + sizeof(block) + grain - 1) / grain * grain - sizeof(block);
    return take_between(EXACT_BLOCKS ? bytes : least, 2 * least);
}

void *spare_for_result(size_t bytes)
{
    return bytes > PTRDIFF_MAX ? NULL : take_between(bytes, bytes + bytes / 8);
}

size_t spare_capacity(const void *memory)
{
    return ((const block *)memory - 1)->capacity;
}

static bool shelve(block *returned)
{
    size_t capacity = returned->capacity;
    size_t counted = counted_bytes(returned);
    if (counted == 0 || atomic_fetch_add(&large_bytes, counted) + counted <= LARGE_BUDGET) {
        for (unsigned place = 0; place < SHELF_PLACES; place++) {
            block *vacant = atomic_load_explicit(&shelf[place].held, memory_order_relaxed);
            if (vacant == NULL &&
                atomic_compare_exchange_strong(&shelf[place].held, &vacant, returned)) {
                atomic_store_explicit(&shelf[place].capacity, capacity, memory_order_relaxed);
                return true;
            }
        }
    }
    atomic_fetch_sub(&large_bytes, counted);
    return false;
}

void spare_return(void *memory)
{
    block *returned = (block *)memory - 1;
    bool keeps = !EXACT_BLOCKS && returned->capacity <= LARGE_BUDGET;
    for (int tries = 0; keeps && tries <= SHELF_PLACES; tries++) {
        if (shelve(returned)) {
            return;
        }
        free(take_from(atomic_fetch_add(&next_victim, 1) % SHELF_PLACES));
    }
    free(returned);
}

void spare_free_all(void)
{
    for (unsigned place = 0; place < SHELF_PLACES; place++) {
        free(take_from(place));
    }
}
