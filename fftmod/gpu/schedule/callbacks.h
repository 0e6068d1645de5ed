/* The steps of a Fourier transform that has the user's callbacks. */
#ifndef FFTMOD_GPU_SCHEDULE_CALLBACKS_H
#define FFTMOD_GPU_SCHEDULE_CALLBACKS_H

#include "gpu/schedule/steps.h"
#include "gpu/schedule/task.h"

/* Appends all the steps, or says why the callbacks cannot be honoured. */
fftmod_status schedule_add_with_callbacks(device_schedule *schedule, const fftmod_problem *problem,
                                          const transform_task *task);

#endif
