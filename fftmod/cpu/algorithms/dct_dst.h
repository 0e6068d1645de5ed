/* Cosine and sine transforms: the steps of common/r2r.h within a sweep's tiles, or along lone
 * lines. */
#ifndef FFTMOD_CPU_ALGORITHMS_DCT_DST_H
#define FFTMOD_CPU_ALGORITHMS_DCT_DST_H

#include "cpu/planner/line_plan.h"

/* The real FFT within such a task, with its layouts yet to be set. Any other task is its own. */
line_task fourier_part(const line_task *task);

/* Makes a sweep that was planned for the task's FFT load its lines in order, and table them. */
bool add_r2r_tables(planner *self, sweep *work, const line_task *task);

recipe trig_line_recipe(const cpu_kernel *kernel, const line_task *task);

#endif
