/* The steps that hold the work of kernel/prime_lines.h. */
#ifndef FFTMOD_CPU_STEPS_PRIME_STEPS_H
#define FFTMOD_CPU_STEPS_PRIME_STEPS_H

#include "cpu/steps/line_task.h"
#include "cpu/steps/step.h"

/* Whether these steps can take the task. They read whole values, so padding must not start within
 * a pair of reals. */
static inline bool suits_prime_steps(const cpu_kernel *kernel, const line_task *task)
{
    const value_format *format = &task->in.format;
    bool cuts_pair = format->imaginary_position != 0 && format->limit % 2 == 1 &&
                     format->limit < 2 * task->length;
    return kernel->lanes > 1 && !cuts_pair && task->length <= UINT32_MAX;
}

static inline line_side input_side(const line_task *task)
{
    size_t most = task->kind == KIND_C2R ? task->length / 2 + 1 : task->length;
    return (line_side){task->in.format, task->in.stride, smaller(inputs_of(task), most)};
}

static inline line_side output_side(const line_task *task)
{
    return (line_side){task->out.format, task->out.stride, outputs_of(task)};
}

/* Both return NULL if a table is missing. */
step *leaf_for_bluestein(planner *self, const bluestein_work *work, double cost);
step *leaf_for_rader(planner *self, const rader_work *work, double cost);

#endif
