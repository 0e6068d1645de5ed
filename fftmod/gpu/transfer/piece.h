/* What runs on one piece of a host array: upload, a device program, download. */
#ifndef FFTMOD_GPU_TRANSFER_PIECE_H
#define FFTMOD_GPU_TRANSFER_PIECE_H

#include "gpu/program.h"
#include "gpu/transfer/staging.h"

/* For all pieces of one shape on one device. */
typedef struct {
    packing in, out, response;
    bool in_place; /* on the device */
    device_program *program;
} piece_plan;

/* A piece between piece_start and piece_finish. */
typedef struct {
    const piece_plan *plan;
    cuda_address in, out; /* `out` is 0 in place */
    void *destination;

    /* A filter's response stays on the device, for as long as the next piece needs the same. */
    cuda_address response;
    const void *response_source;
    size_t response_count;
} piece_flight;

fftmod_status piece_plan_create(const cuda_device *device, const fftmod_problem *problem,
                                piece_plan *plan);

/* Accepts a zeroed plan. Enters the device itself. */
void piece_plan_destroy(piece_plan *plan);

/* The device memory that a piece takes while it is in flight. */
size_t piece_device_bytes(const piece_plan *plan);

void piece_describe(const piece_plan *plan, const cuda_device *device, FILE *text);

/* Reads all of call->in, and queues the transform and the start of the download. `flight` is zeroed
 * or finished. Whatever the outcome, piece_free must come last. */
fftmod_status piece_start(const piece_plan *plan, staging_lane *lane, const fftmod_call *call,
                          piece_flight *flight);

/* Returns when the result is on the host. */
fftmod_status piece_finish(piece_flight *flight, staging_lane *lane, const fftmod_call *call);

/* Accepts a zeroed flight, and leaves one. */
void piece_free(piece_flight *flight, const staging_lane *lane);

#endif
