/* Keeping only the first results of each line. One sweep does that as it stores; the algorithms
 * that work in their output get a temporary in its place. */
#ifndef FFTMOD_CPU_ALGORITHMS_CROP_H
#define FFTMOD_CPU_ALGORITHMS_CROP_H

#include "cpu/planner/line_plan.h"

bool is_cropped(const line_task *task);

recipe crop_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
