/* What both failing allocators share: which allocations are refused, and the blocks that live. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define MAX_BLOCKS 4096

static atomic_flag busy = ATOMIC_FLAG_INIT; /* guards these */
static struct {
    const void *address;
    size_t bytes;
} blocks[MAX_BLOCKS];
static int64_t block_count, to_spare, to_refuse, refused;
static size_t live_bytes, byte_limit = SIZE_MAX;

static void lock(void)
{
    while (atomic_flag_test_and_set(&busy)) {
    }
}

static void unlock(void)
{
    atomic_flag_clear(&busy);
}

static bool refuses(size_t bytes)
{
    lock();
    bool refusing = to_spare-- <= 0 && refused < to_refuse;
    refused += refusing;
    refusing |= bytes > byte_limit - live_bytes;
    unlock();
    return refusing;
}

static void *remember(void *block, size_t bytes)
{
    if (block != NULL) {
        lock();
        if (block_count == MAX_BLOCKS) {
            abort();
        }
        blocks[block_count].address = block;
        blocks[block_count++].bytes = bytes;
        live_bytes += bytes;
        unlock();
    }
    return block;
}

static void forget(const void *block)
{
    lock();
    for (int64_t i = 0; i < block_count; i++) {
        if (blocks[i].address == block) {
            live_bytes -= blocks[i].bytes;
            blocks[i] = blocks[--block_count];
        }
    }
    unlock();
}

/* NOLINTBEGIN(misc-definitions-in-headers): each library includes this once */

/* After `spared` more allocations, `count` fail. Returns how many failed since the last call. */
int64_t shim_refuse(int64_t spared, int64_t count)
{
    lock();
    int64_t earlier = refused;
    to_spare = spared;
    to_refuse = count;
    refused = 0;
    unlock();
    return earlier;
}

/* From now on the live blocks may grow by this much. */
void shim_limit(size_t more_bytes)
{
    lock();
    byte_limit = live_bytes + more_bytes;
    unlock();
}

int64_t shim_live_blocks(void)
{
    lock();
    int64_t count = block_count;
    unlock();
    return count;
}
/* NOLINTEND(misc-definitions-in-headers) */
