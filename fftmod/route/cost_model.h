/* Whether a host array is worth sending to a GPU. */
#ifndef FFTMOD_ROUTE_COST_MODEL_H
#define FFTMOD_ROUTE_COST_MODEL_H

#include "common/problem.h"

/* A call that the CPU finishes sooner than this never starts CUDA, which takes about a second. */
#define MIN_SECONDS_FOR_GPU 2e-3

typedef struct {
    double cpu_seconds;
    double gpu_seconds;  /* with both transfers */
    int gpus;            /* that would get a piece */
    bool declines_split; /* more of them could share each signal, but would be no quicker */
} time_estimate;

time_estimate estimate_times(const fftmod_problem *problem, int threads, int gpus);

/* Of the GPUs whose bits are `listed`: none unless they repay the transfers, the lowest few if a
 * split does not repay its exchange, and otherwise all. */
uint64_t gpus_worth_using(const fftmod_problem *problem, int threads, uint64_t listed);

#endif
