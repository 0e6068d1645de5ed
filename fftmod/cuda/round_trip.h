/* A transform of host arrays: upload, a device program, download. */
#ifndef FFTMOD_CUDA_ROUND_TRIP_H
#define FFTMOD_CUDA_ROUND_TRIP_H

#include "_backend.h"
#include "cuda/packing.h"
#include "cuda/program.h"

typedef struct {
    fftmod_plan base;
    const cuda_device *device;
    packing in, out;
    bool in_place_on_host;
    bool in_place_on_device;
    device_program *program;
} round_trip;

/* On failure nothing is left allocated. */
fftmod_status round_trip_create(const cuda_device *device, const fftmod_problem *problem,
                                round_trip **trip);

/* Returns with nothing left queued. After any failure the input is intact, even in place. */
fftmod_status round_trip_run(const round_trip *trip, const fftmod_call *call);

/* Enters the device itself. */
void round_trip_destroy(round_trip *trip);

void round_trip_describe(const round_trip *trip, FILE *text);

#endif
