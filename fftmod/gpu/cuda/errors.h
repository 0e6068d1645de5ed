/* Turns the statuses of the three libraries into ours, and knows when CUDA is lost for good. */
#ifndef FFTMOD_GPU_CUDA_ERRORS_H
#define FFTMOD_GPU_CUDA_ERRORS_H

#include <stdbool.h>

#include "common/status.h"
#include "gpu/cuda/api.h"

/* Each makes a call and gives its fftmod_status: DRIVER(cuInit, 0). */
#define DRIVER(function, ...) driver_status(#function, cuda.function(__VA_ARGS__))
#define CUFFT(function, ...) cufft_status(#function, cuda.function(__VA_ARGS__))
#define NVRTC(function, ...) nvrtc_status(#function, cuda.function(__VA_ARGS__))

fftmod_status driver_status(const char *function, int result);
fftmod_status cufft_status(const char *function, int result);
fftmod_status nvrtc_status(const char *function, int result);

const char *driver_error_name(int result);
const char *nvrtc_error_name(int result);

/* For driver calls made while cleaning up, whose failure must not hide the one being reported.
 * Returns whether the call succeeded, and still remembers an error that ends all CUDA work. */
bool driver_succeeded(int result);

/* The first error seen that ends all CUDA work in the process, or 0. */
int driver_sticky_error(void);

#endif
