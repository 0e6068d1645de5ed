/* A host array as boxes of a stage's indices, within each of which it has plain strides. */
#ifndef FFTMOD_GPU_SPLIT_REGIONS_H
#define FFTMOD_GPU_SPLIT_REGIONS_H

#include "gpu/split/box.h"
#include "gpu/split/stages.h"

/* A half spectrum has two edge bins, and three boxes on either side of the middle. */
#define MAX_REGIONS 8

typedef struct {
    index_box box; /* may be empty */
    placement data, multiplier;
    bool conjugate; /* the array holds the conjugates of the stage's values */
    bool real;      /* bin 0 or n/2, whose imaginary part is dropped */
} array_region;

/* Fills `regions`, and returns how many there are. No two share an index of the stage. If the array
 * is to be `written`, no two indices share an element either. */
int array_regions(const split_stage *stage, const stage_array *array, bool written,
                  array_region *regions);

#endif
