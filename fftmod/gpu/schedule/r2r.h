/* Chooses the steps of a DCT or DST. */
#ifndef FFTMOD_GPU_SCHEDULE_R2R_H
#define FFTMOD_GPU_SCHEDULE_R2R_H

#include "gpu/schedule/steps.h"
#include "gpu/schedule/task.h"

/* Appends all the steps of a problem of KIND_R2R. */
fftmod_status schedule_add_r2r(device_schedule *schedule, const fftmod_problem *problem,
                               const transform_task *task);

#endif
