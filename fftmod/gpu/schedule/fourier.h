/* Chooses the steps of a Fourier transform or a convolution. */
#ifndef FFTMOD_GPU_SCHEDULE_FOURIER_H
#define FFTMOD_GPU_SCHEDULE_FOURIER_H

#include "gpu/schedule/steps.h"
#include "gpu/schedule/task.h"

/* Appends all the steps of a problem of any kind but KIND_R2R. It uses the task up. */
fftmod_status schedule_add_fourier(device_schedule *schedule, const fftmod_problem *problem,
                                   transform_task *task);

#endif
