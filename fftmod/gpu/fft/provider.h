/* Our own FFT kernels, as a provider for any driver. docs/gpu-kernels.md describes them. */
#ifndef FFTMOD_GPU_FFT_PROVIDER_H
#define FFTMOD_GPU_FFT_PROVIDER_H

#include "gpu/device/provider.h"

extern const gpu_provider own_fft_provider;

#endif
