/* What one queue does with the pieces of a split plan: gather, transform, scatter. */
#ifndef FFTMOD_GPU_SPLIT_WORKER_H
#define FFTMOD_GPU_SPLIT_WORKER_H

#include "gpu/split/plan.h"

/* A stage as one GPU runs it in one call. */
typedef struct {
    const split_plan *plan;
    int stage, gpu;
    const fftmod_call *call;
    const void *from; /* on the host, for whatever is not in a block on this GPU */
    void *to;
    const device_buffer *incoming, *outgoing; /* its blocks, by writer and by reader */
} stage_work;

typedef struct split_worker split_worker;

/* For a plan of that many GPUs. On failure nothing is left allocated. */
fftmod_status worker_create(const gpu_device *device, int gpu_count, split_worker **worker);

/* Waits for its queue. Accepts NULL. */
void worker_destroy(split_worker *worker);

gpu_queue worker_queue(const split_worker *worker);

/* Reads all that the piece needs of the host, and queues the rest. The piece before is finished. */
fftmod_status worker_start(split_worker *worker, const stage_work *work, size_t piece);

/* Returns when the host has its part of the latest piece, if there is one. */
fftmod_status worker_finish(split_worker *worker, const stage_work *work);

#endif
