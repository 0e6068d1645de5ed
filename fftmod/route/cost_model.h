/* Whether a host array is worth sending to a GPU. */
#ifndef FFTMOD_ROUTE_COST_MODEL_H
#define FFTMOD_ROUTE_COST_MODEL_H

#include "common/problem.h"

/* A call that the CPU finishes sooner than this never starts CUDA, which takes about a second. */
#define MIN_SECONDS_FOR_GPU 2e-3

typedef struct {
    double cpu_seconds;
    double gpu_seconds; /* with both transfers */
    int gpus;           /* that would get a piece */
} time_estimate;

time_estimate estimate_times(const fftmod_problem *problem, int threads, int gpus);

bool gpu_repays_transfers(const fftmod_problem *problem, int threads, int gpus);

#endif
