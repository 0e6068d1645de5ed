/* What runs on one piece of a host array: upload, a device program, download. */
#ifndef FFTMOD_GPU_TRANSFER_PIECE_H
#define FFTMOD_GPU_TRANSFER_PIECE_H

#include "gpu/schedule/program.h"
#include "gpu/transfer/staging.h"

/* For all pieces of one shape on one device. */
typedef struct {
    packing in, out, multipliers[SITE_COUNT];
    bool in_place; /* on the device */
    device_program *program;
} piece_plan;

/* A piece between piece_start and piece_finish. */
typedef struct {
    const piece_plan *plan;
    device_arrays buffers; /* `out` is no buffer in place */
    void *destination;

    /* A multiplier stays on the device for as long as the next piece needs the same values. */
    struct {
        const void *source;
        size_t count;
    } uploaded[SITE_COUNT];
} active_piece;

/* The bytes of device memory that an active piece takes: in all, and in its largest allocation. */
typedef struct {
    double total, largest;
} piece_memory;

void piece_memory_add(piece_memory *memory, size_t bytes);

fftmod_status piece_plan_create(const gpu_device *device, const fftmod_problem *problem,
                                piece_plan *plan);

/* Accepts a zeroed plan. Enters the device itself. */
void piece_plan_destroy(piece_plan *plan);

piece_memory piece_device_memory(const piece_plan *plan);

void piece_describe(const piece_plan *plan, const gpu_device *device, text_buffer *text);

/* Reads all of call->in, and queues the transform and the start of the download. `piece` is zeroed
 * or finished. Whatever the outcome, piece_free must come last. */
fftmod_status piece_start(const piece_plan *plan, staging_queue *staging, const fftmod_call *call,
                          active_piece *piece);

/* Returns when the result is on the host. */
fftmod_status piece_finish(active_piece *piece, staging_queue *staging, const fftmod_call *call);

/* Accepts a zeroed piece, and leaves one. */
void piece_free(active_piece *piece, const staging_queue *staging);

#endif
