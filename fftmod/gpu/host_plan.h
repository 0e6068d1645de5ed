/* A transform of host arrays, in as many pieces and on as many GPUs as suit it. */
#ifndef FFTMOD_GPU_TRANSFER_ROUND_TRIP_H
#define FFTMOD_GPU_TRANSFER_ROUND_TRIP_H

#include "common/backend.h"
#include "gpu/transfer/pipeline.h"

typedef struct {
    fftmod_plan base;
    const cuda_device *device; /* the one given to round_trip_create */
    cutting cuts;
    int gpu_count;
    pass_share *shares[PIPELINE_MAX_GPUS]; /* by GPU, then by pass */
    bool in_place;
    packing out; /* where the spare array goes in the end, if in place */
} round_trip;

/* Fits the pieces to the memory that is free now, on `device` and on the others that the problem
 * lists. On failure nothing is left allocated. */
fftmod_status round_trip_create(const cuda_device *device, const fftmod_problem *problem,
                                round_trip **trip);

/* How many pieces the problem has when memory is no limit. Makes no CUDA call. */
size_t round_trip_least_pieces(const fftmod_problem *problem);

/* Returns with nothing left queued. After any failure the input is intact, even in place. */
fftmod_status round_trip_run(const round_trip *trip, const fftmod_call *call);

/* Enters the device itself. */
void round_trip_destroy(round_trip *trip);

void round_trip_describe(const round_trip *trip, FILE *text);

#endif
