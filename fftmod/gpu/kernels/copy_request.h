/* The copies that the binding asks for. */
#ifndef FFTMOD_GPU_KERNELS_COPY_REQUEST_H
#define FFTMOD_GPU_KERNELS_COPY_REQUEST_H

#include "common/device_operations.h"
#include "gpu/kernels/copy_step.h"

/* Also gives the precision that the step needs. Its count is 0 if there is nothing to copy. */
fftmod_status copy_step_for(const gpu_copy_request *request, copy_step *step,
                            fftmod_precision *precision);

#endif
