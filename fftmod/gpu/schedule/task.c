/* Restates a problem as a task. */
#include "gpu/schedule/task.h"

#include <string.h>

void task_from_problem(const fftmod_problem *problem, bool in_aligned, bool out_aligned,
                       transform_task *task)
{
    *task = (transform_task){
        .halved = -1,
        .in = {.buffer = BUFFER_IN, .type = problem->in_type, .aligned = in_aligned},
        .out = {.buffer = BUFFER_OUT, .type = problem->out_type, .aligned = out_aligned},
    };
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        task->multipliers[site].site = site;
        task->multipliers[site].type = problem->multiplier_types[site];
    }
    for (const fftmod_dimension *dim = problem->dims; dim < problem->dims + problem->rank; dim++) {
        if (dim->length == 1 && (problem->kind != KIND_R2R || dim->role == ROLE_BATCH)) {
            continue;
        }
        int d = task->rank++;
        task->length[d] = dim->length;
        task->turn[d] = (uint8_t)dim->turn;
        task->in.extent[d] = dim->in_length;
        task->in.stride[d] = dim->in_stride;
        task->out.extent[d] = dim->out_length;
        task->out.stride[d] = dim->out_stride;
        for (multiplier_site site = 0; site < SITE_COUNT; site++) {
            task->multipliers[site].stride[d] = dim->multiplier_strides[site];
        }
        task->transformed |= dim->role != ROLE_BATCH ? axis_bit(d) : 0;
        task->halved = dim->role == ROLE_HALVED ? d : task->halved;
    }
    task->in.rank = task->out.rank = task->rank;
}

void task_begin_fft(const transform_task *task, fftmod_precision precision, fftmod_kind kind,
                    axis_set axes, fft_step *step)
{
    *step = (fft_step){
        .kind = kind,
        .backward = kind == KIND_C2R,
        .precision = precision,
        .axes = axes,
        .halved = kind == KIND_C2C ? -1 : task->halved,
        .load.scale = 1,
        .store.scale = 1,
    };
    memcpy(step->length, task->length, sizeof step->length);
    memcpy(step->turn, task->turn, sizeof step->turn);
}
