/* The address space. A device allocation is a mapping of its own, unreadable except while an
 * operation uses it. Each remembers its latest accesses, so that two streams which touch the same
 * bytes with nothing to order them are caught even when the result happens to be right. */
#include <search.h>
#include <sys/mman.h>

#include "gpu.h"

enum { GAP_BYTES = 1 << 16 };

static void *blocks;
static block *open_blocks;

/* Only a hint to mmap. It rises for ever, so that a stale pointer never finds a new owner. */
static uintptr_t next_address = (uintptr_t)1 << 45;

static int compare_ranges(const void *left, const void *right)
{
    const block *a = left, *b = right;
    if (a->start < b->start) {
        return b->start - a->start >= a->size ? -1 : 0;
    }
    return a->start - b->start >= b->size ? 1 : 0;
}

static void *map(memory_kind kind, size_t size)
{
    void *start =
        mmap((void *)next_address, size, kind == DEVICE_MEMORY ? PROT_NONE : PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    madvise(start, size, MADV_HUGEPAGE); /* makes opening and closing a large block cheap */
    next_address += (size / GAP_BYTES + 2) * GAP_BYTES;
    return kind == DEVICE_MEMORY ? start : memset(start, POISON, size);
}

block *block_create(memory_kind kind, size_t size, void *registered)
{
    block *memory = calloc(1, sizeof *memory);
    if (memory == NULL) {
        return NULL;
    }
    memory->start = (uintptr_t)(kind == REGISTERED_MEMORY ? registered : map(kind, size));
    memory->size = size;
    memory->kind = kind;
    memory->device = fake_current_device();
    memory->born = next_serial();
    if (memory->start == 0) {
        free(memory);
        return NULL;
    }
    if (tsearch(memory, &blocks, compare_ranges) == NULL) {
        block_destroy(memory);
        return NULL;
    }
    return memory;
}

void block_destroy(block *memory)
{
    tdelete(memory, &blocks, compare_ranges);
    if (memory->kind != REGISTERED_MEMORY) {
        munmap((void *)memory->start, memory->size);
    }
    free(memory);
}

block *block_overlapping(uintptr_t address, size_t size)
{
    static block key;
    key.start = address;
    key.size = size;
    block **found = tfind(&key, &blocks, compare_ranges);
    return found != NULL ? *found : NULL;
}

/* The allocation that held the whole range when the running operation was queued, or that holds it
 * now if none is running. */
block *block_holding(uintptr_t address, size_t size)
{
    block *memory = block_overlapping(address, 1);
    if (memory == NULL || size > memory->start + memory->size - address) {
        return NULL;
    }
    uint64_t now = fake_running != NULL ? fake_running->serial : UINT64_MAX;
    return memory->born < now && (memory->freed == 0 || now < memory->freed) ? memory : NULL;
}

bool fake_is_device_range(uintptr_t address, size_t size, int device)
{
    const block *memory = block_holding(address, size);
    return memory != NULL && memory->kind == DEVICE_MEMORY &&
           (device < 0 || memory->device == device);
}

CUresult block_open(block *memory)
{
    REQUIRE(!memory->pending, CUDA_ERROR_ILLEGAL_ADDRESS,
            "memory at %#zx is used before its stream has allocated it", memory->start);
    if (memory->kind != DEVICE_MEMORY || memory->open) {
        return CUDA_SUCCESS;
    }
    if (mprotect((void *)memory->start, memory->size, PROT_READ | PROT_WRITE) != 0) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    if (!memory->poisoned) {
        memset((void *)memory->start, POISON, memory->size);
    }
    memory->poisoned = memory->open = true;
    memory->next_open = open_blocks;
    open_blocks = memory;
    return CUDA_SUCCESS;
}

void blocks_close(void)
{
    for (; open_blocks != NULL; open_blocks = open_blocks->next_open) {
        mprotect((void *)open_blocks->start, open_blocks->size, PROT_NONE);
        open_blocks->open = false;
    }
}

static bool covers_an_end(footprint a, footprint b)
{
    return a.dense &&
           ((a.first <= b.first && b.first < a.end) || (a.first < b.end && b.end <= a.end));
}

/* Two strided ranges may interleave without meeting, so only a certain overlap counts. */
static bool conflict(footprint a, footprint b)
{
    return (a.writes || b.writes) &&
           (a.first == b.first || covers_an_end(a, b) || covers_an_end(b, a));
}

CUresult block_record(block *memory, footprint range)
{
    for (size_t i = 0; i < memory->accesses && i < HISTORY_LENGTH; i++) {
        REQUIRE(clock_has(&fake_running->past, memory->history[i].when) ||
                    !conflict(range, memory->history[i].range),
                CUDA_ERROR_LAUNCH_FAILED,
                "race: memory at %#zx is shared with %s on another stream, with no event between",
                range.first, memory->history[i].name);
    }
    size_t slot = memory->accesses++ % HISTORY_LENGTH;
    memory->history[slot].range = range;
    memory->history[slot].when = fake_running->when;
    memory->history[slot].name = fake_running->name;
    return CUDA_SUCCESS;
}

CUresult fake_access(footprint range)
{
    block *memory = block_holding(range.first, range.end - range.first);
    REQUIRE(memory != NULL, CUDA_ERROR_ILLEGAL_ADDRESS,
            "memory at %#zx was freed before the work on it had finished", range.first);
    TRY(block_open(memory));
    return block_record(memory, range);
}
