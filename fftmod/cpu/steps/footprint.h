/* Deciding, for a finished tree of steps, what is prefetched and how fast. */
#ifndef FFTMOD_CPU_STEPS_FOOTPRINT_H
#define FFTMOD_CPU_STEPS_FOOTPRINT_H

#include "cpu/steps/step.h"

void plan_prefetching(const cpu_kernel *kernel, step *root);

#endif
