/* Planning element-wise steps. */
#ifndef FFTMOD_CPU_STEPS_LINE_WORK_H
#define FFTMOD_CPU_STEPS_LINE_WORK_H

#include "cpu/steps/line_task.h"
#include "cpu/steps/step.h"

/* Copies or conjugates the values that the nest visits, to complex values of the kernel's type. */
step *plan_copy(planner *self, line_operation operation, const value_format *from,
                const loop_nest *values);

/* Copies `run` for each line of a batch. Either format may be pairs of reals. */
step *plan_copy_along(planner *self, const value_format *from, const value_format *to,
                      nest_loop run, const loop_nest *batch);

/* The first `count` values of each line of the task's input, times one of its multipliers, go to
 * its output. The two may be the same memory. */
step *plan_product(planner *self, const line_task *task, multiplier_site site, size_t count);

/* Zeroes the imaginary part of the first value of each line that `batch` visits in OFFSET_OUT. */
step *plan_real_origin(planner *self, const line_layout *line, const loop_nest *batch);

/* R2C post-processing or C2R pre-processing: the step between a half spectrum and the transform of
 * pairs, for a real task of even length. Both of the task's layouts are complex here. */
step *plan_real_processing(planner *self, const line_task *task);

/* DCT/DST processing, from one real layout of a task to the other. `table` is NULL if memory ran
 * out. */
step *plan_r2r_processing(planner *self, const line_task *task, const r2r_table *table);

/* Of any of these over the task's half spectra. */
double line_work_cost(const cpu_kernel *kernel, const line_task *task, ptrdiff_t stride);

#endif
