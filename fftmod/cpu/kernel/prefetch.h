/* Fetching the next block or group from memory while this one is computed.
 *
 * A core can wait for only a dozen cache lines at once, so prefetches issued together just stall.
 * Instead the kernel's loops count the points that they work on, and every PREFETCH_INTERVAL points
 * a few more lines are asked for: as many as will bring in the last one when the work ends. */
#ifndef FFTMOD_CPU_KERNEL_PREFETCH_H
#define FFTMOD_CPU_KERNEL_PREFETCH_H

#include <stdbool.h>
#include <stdint.h>

#include "cpu/kernel/nest.h"

#define CACHE_LINE 64
#define PREFETCH_INTERVAL 16

/* What one side of a block or group touches, relative to its origin. */
typedef struct {
    ptrdiff_t offset;
    size_t bytes; /* 0 if it is not to be prefetched */
    size_t bytes_per_interval;
} prefetch_range;

/* Addresses are integers, because a range may overshoot its array. A prefetch never faults. */
typedef struct {
    uintptr_t next, end;
    size_t bytes_per_interval;
} prefetch_stream;

/* Work that is given NULL for one prefetches nothing. */
typedef struct {
    ptrdiff_t countdown; /* points until more is asked for */
    prefetch_stream streams[2];
} prefetcher;

static inline bool wants_prefetch(const prefetch_range sides[2])
{
    return sides[OFFSET_IN].bytes + sides[OFFSET_OUT].bytes != 0;
}

/* Aims `own` at the item of a nest that `next` is on, and returns it. */
static inline prefetcher *prefetcher_aim(prefetcher *own, const prefetch_range sides[2],
                                         const char *in, const char *out, const nest_cursor *next)
{
    const char *origins[2] = {in, out};
    for (int side = OFFSET_IN; side <= OFFSET_OUT; side++) {
        const prefetch_range *range = &sides[side];
        uintptr_t start =
            (uintptr_t)origins[side] + (uintptr_t)(next->offset[side] + range->offset);
        own->streams[side] =
            (prefetch_stream){start, start + range->bytes, range->bytes_per_interval};
    }
    own->countdown = 0;
    return own;
}

#endif
