/* Building the tables with which a kernel transforms a tile. */
#ifndef FFTMOD_CPU_STEPS_TILE_PLAN_H
#define FFTMOD_CPU_STEPS_TILE_PLAN_H

#include "common/text.h"
#include "cpu/steps/planning.h"

/* `scale` is for a last pass that stores, and `tiles` is how many go through each pass together. */
const tile_plan *plan_tile(planner *self, size_t length, bool backward, exact_scale scale,
                           size_t tiles);

/* Prints the radices, as in "16x8" or "241 (Rader 16x15)x17". */
void describe_tile(const tile_plan *plan, text_buffer *text);

/* A plan of no passes, which leaves each point as it was loaded. */
const tile_plan *plan_idle_tile(planner *self, size_t length);

#endif
