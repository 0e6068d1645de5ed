/* CUDA as a driver of the GPU layer. */
#ifndef FFTMOD_GPU_CUDA_DRIVER_H
#define FFTMOD_GPU_CUDA_DRIVER_H

#include "gpu/device/driver.h"

extern const gpu_driver cuda_driver;

#endif
