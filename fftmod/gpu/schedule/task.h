/* A problem in the terms that steps are chosen in: views, and sets of dimensions. */
#ifndef FFTMOD_GPU_SCHEDULE_TASK_H
#define FFTMOD_GPU_SCHEDULE_TASK_H

#include "gpu/device/provider.h"

typedef struct {
    int rank;
    size_t length[PROBLEM_MAX_RANK];
    uint8_t turn[PROBLEM_MAX_RANK];
    axis_set transformed;
    int halved; /* the real dimension of an R2C or C2R, or -1 */
    device_view in, out;
    device_multiplier multipliers[SITE_COUNT];
} transform_task;

/* Leaves out the dimensions of length 1, except those of a DCT or DST, which change values. */
void task_from_problem(const fftmod_problem *problem, bool in_aligned, bool out_aligned,
                       transform_task *task);

/* An FFT of the task's dimensions that is yet to be given its views. It fuses nothing. */
void task_begin_fft(const transform_task *task, fftmod_precision precision, fftmod_kind kind,
                    axis_set axes, fft_step *step);

#endif
