/* Planning contiguous lines as one sweep in which a line fills the lanes of its own tile. */
#ifndef FFTMOD_CPU_ALGORITHMS_LANE_SPLIT_H
#define FFTMOD_CPU_ALGORITHMS_LANE_SPLIT_H

#include "cpu/planner/line_plan.h"

recipe lane_split_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
