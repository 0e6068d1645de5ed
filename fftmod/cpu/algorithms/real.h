/* Real lines that do not go through a tile whole, at about half the cost of complex ones. */
#ifndef FFTMOD_CPU_ALGORITHMS_REAL_H
#define FFTMOD_CPU_ALGORITHMS_REAL_H

#include "cpu/planner/line_plan.h"

recipe even_real_recipe(const cpu_kernel *kernel, const line_task *task);

recipe odd_real_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
