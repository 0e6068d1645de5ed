/* The host's side of the lean copy kernel: which copies it can make, and launching it. */
#ifndef FFTMOD_GPU_KERNELS_LEAN_H
#define FFTMOD_GPU_KERNELS_LEAN_H

#include "gpu/kernels/copy.h"

#define DEVICE_SOURCE(...) __VA_ARGS__
#include "gpu/kernels/lean_job.h"
#undef DEVICE_SOURCE

typedef struct {
    fftmod_precision precision; /* of the kernel */
    double scale;
    lean_job job;
} lean_copy;

/* Whether the step repairs symmetry with values from other rows. */
bool copy_mirrors_rows(const copy_step *step);

/* Returns whether the lean kernel can make this copy, and if so fills in `copy`. Where the step
 * mirrors rows, the lean kernel gets only the values off the edges right. */
bool lean_prepare(fftmod_precision precision, const copy_step *step, device_arrays arrays,
                  lean_copy *copy);

fftmod_status lean_launch(const cuda_device *device, lean_copy *copy, device_arrays arrays,
                          cuda_stream stream);

#endif
