/* Forward, times a response, and backward, along one axis. A complex line that fits a tile needs
 * only a sweep; these are the other ways. */
#ifndef FFTMOD_CPU_ALGORITHMS_CONVOLUTION_H
#define FFTMOD_CPU_ALGORITHMS_CONVOLUTION_H

#include "cpu/planner/line_plan.h"

recipe filter_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
