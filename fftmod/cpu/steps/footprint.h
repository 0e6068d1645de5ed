/* The memory that work touches, from which its prefetching is planned. */
#ifndef FFTMOD_CPU_STEPS_FOOTPRINT_H
#define FFTMOD_CPU_STEPS_FOOTPRINT_H

#include "cpu/steps/planning.h"

/* Of one side of a step: `touched` bytes of the `span` from `offset` on. */
typedef struct {
    ptrdiff_t offset;
    size_t span, touched;
} footprint;

footprint value_footprint(const value_format *format);

footprint repeated(footprint item, size_t count, ptrdiff_t stride);

/* Repeated by the loops from `first` outwards. */
footprint over_nest(footprint item, const loop_nest *nest, int first, nest_offset side);

/* Spreads the prefetching of an item over the `points` of work on the one before. It leaves `next`
 * empty if the item is too large or too scattered. */
void set_prefetch(prefetch_range next[2], footprint in, footprint out, size_t points,
                  bool in_place);

#endif
