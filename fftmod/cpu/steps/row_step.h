/* The step for a matrix of short rows that lie end to end (kernel/short_rows.h). */
#ifndef FFTMOD_CPU_STEPS_ROW_STEP_H
#define FFTMOD_CPU_STEPS_ROW_STEP_H

#include "cpu/kernel/short_rows.h"
#include "cpu/steps/line_task.h"
#include "cpu/steps/step.h"

/* Describes the task as rows of `lines` interleaved lines each, with one row for each turn of
 * `loop`. The method and its tables are left to be set. `rows` is 0 if the task is no such matrix,
 * or does not fill a strip. */
row_work rows_of(const cpu_kernel *kernel, const line_task *task, const nest_loop *loop,
                 size_t lines);

/* `arithmetic` is the cost of one strip between loading and storing it. */
double rows_cost(const cpu_kernel *kernel, const row_work *work, double arithmetic);

step *leaf_for_rows(planner *self, const row_work *work, double cost);

#endif
