/* Planning element-wise steps. */
#ifndef FFTMOD_CPU_STEPS_LINE_WORK_H
#define FFTMOD_CPU_STEPS_LINE_WORK_H

#include "cpu/steps/line_task.h"
#include "cpu/steps/step.h"

/* Copies or conjugates the values that the nest visits, to complex values of the kernel's type. */
const step *plan_copy(planner *self, line_operation operation, const value_format *from,
                      const loop_nest *values);

/* Copies `run` for each line of a batch. Either format may be pairs of reals. */
const step *plan_copy_along(planner *self, const value_format *from, const value_format *to,
                            nest_loop run, const loop_nest *batch);

/* Cycles for each value of such a copy, beyond those of its trip through memory. */
#define STRIDED_COPY_COST 0.4

/* Multiplies the complex values that the nest visits in OFFSET_OUT by a response in OFFSET_IN. */
const step *plan_product(planner *self, const value_format *response, const loop_nest *values);

/* Zeroes the imaginary part of the first value of each line that `batch` visits in OFFSET_OUT. */
const step *plan_real_origin(planner *self, const line_layout *line, const loop_nest *batch);

/* The step between a half spectrum and the transform of pairs, for a real task of even length. Both
 * of the task's layouts are complex here. */
const step *plan_real_processing(planner *self, const line_task *task);

/* From one real layout of a task to the other. `table` is NULL if memory ran out. */
const step *plan_r2r_processing(planner *self, const line_task *task, const r2r_table *table);

/* Of any of these over the task's half spectra. */
double line_work_cost(const cpu_kernel *kernel, const line_task *task, ptrdiff_t stride);

#endif
