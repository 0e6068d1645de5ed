/* Devices in contexts that belong to callers. Their ordinals start at FIRST_ADOPTED, which is past
 * all that the `devices` option can name, so no host array goes to one. */
#ifndef FFTMOD_GPU_OPENCL_ADOPTION_H
#define FFTMOD_GPU_OPENCL_ADOPTION_H

#include "gpu/device/driver.h"

enum { FIRST_ADOPTED = 64 };

/* The ordinal of a queue's device in the queue's context. The context is retained for good. */
fftmod_status opencl_adopt(const gpu_driver *driver, gpu_queue queue, int *ordinal);

/* NULL if there is no such device. */
gpu_device *opencl_adopted_at(int ordinal);

#endif
