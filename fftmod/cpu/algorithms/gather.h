/* Strided lines that are too few to fill the lanes, such as the channels of a recording, are copied
 * side by side, transformed there, and copied back. */
#ifndef FFTMOD_CPU_ALGORITHMS_GATHER_H
#define FFTMOD_CPU_ALGORITHMS_GATHER_H

#include "cpu/planner/line_plan.h"

recipe gather_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
