/* A range of a line is, in the plane of (p, q), the end of one row, some whole rows, and the start
 * of another. Padding, cropping and the mirror half of a spectrum are all such ranges. */
#include "gpu/split/regions.h"

#include <string.h>

typedef struct {
    const split_stage *stage;
    const stage_array *array;
    array_region *regions;
    int count;
} region_list;

typedef enum { RANGE_PLAIN, RANGE_REAL, RANGE_MIRRORED } range_kind;

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static array_region *add_whole(region_list *list)
{
    array_region *region = &list->regions[list->count++];
    memset(region, 0, sizeof *region);
    box_from_extents(&region->box, list->stage->rank, list->array->extent);
    memcpy(region->data.stride, list->array->stride, sizeof region->data.stride);
    memcpy(region->multiplier.stride, list->array->multiplier_stride,
           sizeof region->multiplier.stride);
    return region;
}

/* Adds the positions from `first` up to `end`, where a position is slow * row + fast. */
static void add_range(region_list *list, size_t first, size_t end, range_kind kind)
{
    const split_stage *stage = list->stage;
    bool samples = list->array->indexing == INDEX_SAMPLE;
    int slow = samples ? stage->line : stage->rank - 1;
    int fast = samples ? stage->rank - 1 : stage->line;
    size_t row = samples ? stage->n2 : stage->n1;
    while (first < end) {
        size_t column = first % row;
        size_t columns = least(row - column, end - first);
        size_t rows = columns == row ? (end - first) / row : 1;
        array_region *region = add_whole(list);
        region->box.first[slow] = first / row;
        region->box.end[slow] = first / row + rows;
        region->box.first[fast] = column;
        region->box.end[fast] = column + columns;
        region->real = kind == RANGE_REAL;
        region->conjugate = kind == RANGE_MIRRORED;
        placement *places[] = {&region->data, &region->multiplier};
        for (int i = 0; i < 2; i++) {
            ptrdiff_t stride = places[i]->stride[stage->line];
            places[i]->offset = region->conjugate ? (ptrdiff_t)(stage->n1 * stage->n2) * stride : 0;
            places[i]->stride[fast] = region->conjugate ? -stride : stride;
            places[i]->stride[slow] = (ptrdiff_t)row * places[i]->stride[fast];
        }
        first += rows * columns;
    }
}

static void add_half_spectrum(region_list *list, size_t bins, bool written)
{
    const split_stage *stage = list->stage;
    size_t n = stage->n1 * stage->n2;
    size_t paired = least(bins, (n + 1) / 2); /* bins from 1 up to here have a mirror image */
    add_range(list, 0, 1, RANGE_REAL);
    add_range(list, 1, paired, RANGE_PLAIN);
    add_range(list, paired, bins, RANGE_REAL);
    int mirrored = list->count;
    add_range(list, n - paired + 1, n, RANGE_MIRRORED);
    /* Rows 0 and n1/2 hold their own mirror images. */
    for (; written && mirrored < list->count; mirrored++) {
        box_narrow(&list->regions[mirrored].box, stage->line, 1, (stage->n1 + 1) / 2);
    }
}

int array_regions(const split_stage *stage, const stage_array *array, bool written,
                  array_region *regions)
{
    region_list list = {stage, array, regions, 0};
    if (array->indexing == INDEX_DIRECT) {
        add_whole(&list);
    } else if (array->indexing == INDEX_HALF_BIN) {
        add_half_spectrum(&list, array->extent[stage->line], written);
    } else {
        add_range(&list, 0, array->extent[stage->line], RANGE_PLAIN);
    }
    return list.count;
}
