/* cuFFT as an FFT provider. It fuses no operation of ours, but runs the user's callbacks. */
#ifndef FFTMOD_GPU_CUDA_CUFFT_H
#define FFTMOD_GPU_CUDA_CUFFT_H

#include "gpu/device/provider.h"

extern const gpu_provider cufft_provider;

#endif
