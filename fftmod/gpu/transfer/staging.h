/* Moves host arrays to and from a GPU through pinned buffers that are kept between calls. */
#ifndef FFTMOD_GPU_TRANSFER_STAGING_H
#define FFTMOD_GPU_TRANSFER_STAGING_H

#include "common/backend.h"
#include "gpu/cuda/device.h"
#include "gpu/transfer/packing.h"

#define PIPELINE_MAX_GPUS 64
/* While the host fills or drains one piece, the GPU is busy with the other. */
#define PIPELINE_DEPTH 2

#define LANE_SLOTS 2
#define SLOT_BYTES ((size_t)4 << 20)
#define LANE_BYTES (LANE_SLOTS * SLOT_BYTES)

/* A stream of our own with its pinned buffers. One call has it at a time. */
typedef struct staging_lane {
    const cuda_device *device;
    cuda_stream stream;
    void *slots[LANE_SLOTS];
    cuda_event copied[LANE_SLOTS]; /* follows the last transfer that used the slot */
    size_t chunks_sent;            /* since the last download, which leaves every slot free */
    struct staging_lane *next;     /* among the idle ones */
} staging_lane;

fftmod_status lane_acquire(const cuda_device *device, staging_lane **lane);

/* Waits for everything on the lane's stream, then keeps the lane. Past the budget, the longest
 * idle one that its device can spare is freed. */
void lane_release(staging_lane *lane);

/* Frees the idle lanes of every device. It enters the devices itself. */
void lane_free_idle(void);

/* FFTMOD_INTERRUPTED if the caller wants to stop. */
fftmod_status staging_check_interrupt(const fftmod_call *call);

/* Queues the array's packed form for `to`. On return the array is no longer needed. No download
 * may be under way. */
fftmod_status lane_upload(staging_lane *lane, const packing *layout, const void *array,
                          cuda_address to, const fftmod_call *call);

/* Queues as much of a download as the slots hold, and does not wait. */
fftmod_status lane_start_download(staging_lane *lane, const packing *layout, cuda_address from);

/* Returns when the array is complete. */
fftmod_status lane_finish_download(staging_lane *lane, const packing *layout, void *array,
                                   cuda_address from, const fftmod_call *call);

#endif
