/* The kernel's half of prefetch.h. */
#ifndef FFTMOD_CPU_KERNEL_PACING_H
#define FFTMOD_CPU_KERNEL_PACING_H

#include "vector.h"

INLINE void prefetch_lines(prefetch_stream *stream)
{
    if (stream->rows_left == 0) {
        return;
    }
    const footprint *shape = stream->shape;
    uintptr_t line = stream->line;
    for (size_t count = shape->lines_per_beat; count > 0; count--) {
        __builtin_prefetch((const void *)line, 0, 2); /* into L2 */
        line += CACHE_LINE;
        if (line >= stream->row_end) {
            if (--stream->rows_left == 0) {
                return;
            }
            stream->row_end += shape->row_stride;
            line = (stream->row_end - shape->row_bytes) & -(uintptr_t)CACHE_LINE;
        }
    }
    stream->line = line;
}

OUTLINE void prefetch_beat(prefetcher *ahead)
{
    prefetch_lines(&ahead->streams[TRACK_IN]);
    prefetch_lines(&ahead->streams[TRACK_OUT]);
    ahead->countdown += BEAT_POINTS;
    if (ahead->streams[TRACK_IN].rows_left + ahead->streams[TRACK_OUT].rows_left == 0) {
        prefetcher_stop(ahead);
    }
}

/* Each turn of a hot loop says how many points it works on. */
INLINE void pace(prefetcher *ahead, size_t points)
{
    if (__builtin_expect((ahead->countdown -= (ptrdiff_t)points) < 0, 0)) {
        prefetch_beat(ahead);
    }
}

#endif
