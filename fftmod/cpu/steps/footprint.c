/* Footprints of loops, and the ranges to prefetch for them. */
#include "cpu/steps/footprint.h"

/* L2 has to hold the item at work, the next one, and the tables. */
#define MAX_ITEM_BYTES (L2_BYTES * 3 / 10)

footprint repeated(footprint item, size_t count, ptrdiff_t stride)
{
    size_t further = (larger(count, 1) - 1) * stride_magnitude(stride);
    item.offset -= stride < 0 ? (ptrdiff_t)further : 0;
    item.span += further;
    item.touched = smaller(item.touched * count, item.span);
    return item;
}

footprint over_nest(footprint item, const loop_nest *nest, int first, nest_offset side)
{
    for (int i = first; i < nest->depth; i++) {
        item = repeated(item, nest->loops[i].count, nest->loops[i].stride[side]);
    }
    return item;
}

footprint value_footprint(const value_format *format)
{
    footprint part = {0, type_size(format->type), type_size(format->type)};
    return repeated(part, format->has_imaginary ? 2 : 1, format->imaginary);
}

/* Scattered rows are left to the kernel's own lookahead: fetched long before their use, they cost
 * a second TLB miss each, and at a power of two apart they drive each other out of the cache. */
static prefetch_range range_of(footprint item, size_t points)
{
    if (item.span > 2 * item.touched) {
        return (prefetch_range){0};
    }
    return (prefetch_range){item.offset, item.span,
                            divide_up(item.span * PREFETCH_INTERVAL, larger(points, 1))};
}

void set_prefetch(prefetch_range next[2], footprint in, footprint out, size_t points, bool in_place)
{
    next[OFFSET_IN] = range_of(in, points);
    next[OFFSET_OUT] = in_place ? (prefetch_range){0} : range_of(out, points);
    if (next[OFFSET_IN].bytes + next[OFFSET_OUT].bytes > MAX_ITEM_BYTES) {
        next[OFFSET_IN] = next[OFFSET_OUT] = (prefetch_range){0};
    }
}
