/* common/device_operations.h for any driver. */
#ifndef FFTMOD_GPU_OPERATIONS_H
#define FFTMOD_GPU_OPERATIONS_H

#include "common/device_operations.h"

extern const device_operations gpu_operations;

#endif
