/* Fetching the next block or panel from memory while this one is computed.
 *
 * A core can wait for only a dozen cache lines at once, so prefetches issued together just stall.
 * Instead the kernel's loops count the points that they work on, and every BEAT_POINTS a few more
 * lines are asked for: as many as will bring in the last one when the work ends. */
#ifndef FFTMOD_CPU_PREFETCH_H
#define FFTMOD_CPU_PREFETCH_H

#include <stdbool.h>
#include <stdint.h>

#include "nest.h"

#define CACHE_LINE 64
#define BEAT_POINTS 16

/* The memory that one side of a block or panel touches, relative to its origin. */
typedef struct {
    ptrdiff_t offset;
    size_t rows; /* 0 if it is not to be prefetched */
    size_t row_bytes;
    size_t row_stride;
    size_t lines_per_beat;
} footprint;

/* Addresses are integers, because a footprint may overshoot its array. A prefetch never faults. */
typedef struct {
    uintptr_t line, row_end;
    size_t rows_left;
    const footprint *shape;
} prefetch_stream;

typedef struct {
    ptrdiff_t countdown; /* points until the next beat */
    prefetch_stream streams[2];
} prefetcher;

static inline void prefetcher_stop(prefetcher *ahead)
{
    ahead->countdown = PTRDIFF_MAX;
}

static inline bool wants_prefetch(const footprint sides[2])
{
    return sides[TRACK_IN].rows + sides[TRACK_OUT].rows != 0;
}

/* Aims at the item of a nest that `next` is on. */
static inline void prefetcher_aim(prefetcher *ahead, const footprint sides[2], const char *in,
                                  const char *out, const nest_cursor *next)
{
    uintptr_t starts[2] = {(uintptr_t)in, (uintptr_t)out};
    for (int side = TRACK_IN; side <= TRACK_OUT; side++) {
        const footprint *shape = &sides[side];
        starts[side] += (uintptr_t)(next->offset[side] + shape->offset);
        bool repeated = side == TRACK_OUT && starts[TRACK_IN] == starts[TRACK_OUT];
        ahead->streams[side] = (prefetch_stream){
            .line = starts[side] & -(uintptr_t)CACHE_LINE,
            .row_end = starts[side] + shape->row_bytes,
            .rows_left = repeated ? 0 : shape->rows,
            .shape = shape,
        };
    }
    ahead->countdown = 0;
}

#endif
