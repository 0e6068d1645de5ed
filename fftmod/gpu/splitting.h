/* When one transform of host arrays is split, and making and destroying its plan. */
#ifndef FFTMOD_GPU_SPLITTING_H
#define FFTMOD_GPU_SPLITTING_H

#include "gpu/split/plan.h"

typedef enum { SPLIT_TO_SHARE, SPLIT_TO_FIT } split_purpose;

/* How many of `listed` GPUs would share each signal when memory is no limit, or 1 if signals are to
 * stay whole. Makes no driver call. */
int split_sharing_gpus(const fftmod_problem *problem, int listed);

/* Whether a split could help a problem whose whole signals found too little memory. */
bool split_may_fit(const fftmod_problem *problem);

/* Fits the stages to the memory that is free now, on the GPUs that the problem lists. If they do
 * not serve the purpose it gives FFTMOD_NO_MEMORY. On failure nothing is left allocated. */
fftmod_status split_plan_create(const fftmod_backend *backend, const fftmod_problem *problem,
                                split_purpose purpose, split_plan **plan);

/* Enters the devices itself. */
void split_plan_destroy(split_plan *plan);

#endif
