/* The `compile` entry of gpu/device/driver.h. */
#ifndef FFTMOD_GPU_CUDA_COMPILER_H
#define FFTMOD_GPU_CUDA_COMPILER_H

#include "gpu/device/driver.h"

fftmod_status compiler_build(const gpu_device *device, const gpu_source *source,
                             gpu_module *module);

#endif
