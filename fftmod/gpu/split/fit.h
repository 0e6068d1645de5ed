/* Fits a split plan's stages to the memory of its GPUs. */
#ifndef FFTMOD_GPU_SPLIT_FIT_H
#define FFTMOD_GPU_SPLIT_FIT_H

#include "gpu/split/plan.h"

/* The largest signal that any of the GPUs is guessed to have room for. */
double split_most_points(const split_plan *plan, fftmod_precision precision);

/* Given the stages and each GPU's room, deals out the shares and plans them. A GPU without room for
 * one signal is left out. If fewer than `least_gpus` remain it gives FFTMOD_NO_MEMORY, and the plan
 * has all its GPUs again. It enters the devices itself. After a failure there are no shares. */
fftmod_status split_fit(split_plan *plan, int least_gpus);

/* Accepts a plan that has none. */
void split_forget_shares(split_plan *plan);

#endif
