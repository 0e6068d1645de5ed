/* Runs the pieces of a pass on one or more GPUs, several at a time. */
#ifndef FFTMOD_GPU_TRANSFER_PIPELINE_H
#define FFTMOD_GPU_TRANSFER_PIPELINE_H

#include "gpu/transfer/cutting.h"
#include "gpu/transfer/piece.h"

/* One GPU's part in a pass. */
typedef struct {
    const cuda_device *device;
    int depth; /* how many pieces it holds at once */
    piece_plan plans[PIECE_SHAPE_COUNT];
} pass_share;

/* The call's arrays are those of the pass. Enters the devices itself, and returns with nothing
 * left queued or allocated. */
fftmod_status pipeline_run(const cut_pass *pass, const pass_share *const *shares, int share_count,
                           const fftmod_call *call);

/* Frees what a failed run had to leave on a device that it could not enter. */
void pipeline_free_stranded(void);

#endif
