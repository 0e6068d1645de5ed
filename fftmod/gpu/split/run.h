/* Runs a split plan. */
#ifndef FFTMOD_GPU_SPLIT_RUN_H
#define FFTMOD_GPU_SPLIT_RUN_H

#include "gpu/split/plan.h"

/* Enters the devices itself, and returns with nothing left queued or allocated; on a device that it
 * cannot enter, that cleanup is deferred. After any failure the input is intact, even in place. */
fftmod_status split_run(const split_plan *plan, const fftmod_call *call);

#endif
