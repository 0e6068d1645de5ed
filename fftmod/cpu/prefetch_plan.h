/* Deciding, for a finished tree of steps, what is prefetched and how fast. */
#ifndef FFTMOD_CPU_PREFETCH_PLAN_H
#define FFTMOD_CPU_PREFETCH_PLAN_H

#include "step.h"

void plan_prefetching(const cpu_kernel *kernel, step *root);

#endif
