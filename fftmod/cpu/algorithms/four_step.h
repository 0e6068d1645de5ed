/* A line too long for a tile, or too lonely to fill its lanes, is split into a batch of its own. */
#ifndef FFTMOD_CPU_ALGORITHMS_FOUR_STEP_H
#define FFTMOD_CPU_ALGORITHMS_FOUR_STEP_H

#include "cpu/planner/line_plan.h"

recipe split_recipe(const cpu_kernel *kernel, const line_task *task);

/* A loop over the `count` columns of a line seen as a matrix. It sets the twiddles' column, and the
 * position in the user's line by `position_stride`. */
static inline nest_loop column_loop(size_t count, ptrdiff_t in_stride, ptrdiff_t out_stride,
                                    size_t position_stride)
{
    return (nest_loop){count, {in_stride, out_stride, (ptrdiff_t)position_stride, 1}};
}

#endif
