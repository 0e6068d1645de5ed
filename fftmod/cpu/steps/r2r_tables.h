/* What a cosine or sine transform needs around its real FFT (common/r2r.h). */
#ifndef FFTMOD_CPU_STEPS_R2R_TABLES_H
#define FFTMOD_CPU_STEPS_R2R_TABLES_H

#include "cpu/steps/line_task.h"

r2r_reduction reduction_of(const line_task *task);

/* The real FFT within such a task, with its layouts yet to be set. Any other task is its own. */
line_task fourier_part(const line_task *task);

/* A run of more than `most_plain` turns gets two-level weights, which a tile cannot take. */
const r2r_table *plan_r2r_table(planner *self, const r2r_processing *shape, size_t period,
                                size_t most_plain);

/* Makes a sweep that was planned for the task's FFT load its lines in order, and pre- and
 * post-process them in its tiles. */
bool add_r2r_tables(planner *self, sweep *work, const line_task *task);

#endif
