/* The entries of gpu/device/driver.h that concern a GPU's context. Between entering and leaving,
 * the thread's capture mode is relaxed, so that we cannot spoil the capture of an unrelated stream.
 */
#ifndef FFTMOD_GPU_CUDA_CONTEXT_H
#define FFTMOD_GPU_CUDA_CONTEXT_H

#include "gpu/cuda/session.h"

fftmod_status context_attach(gpu_device *base);
fftmod_status context_set_up(gpu_device *base);

fftmod_status context_enter(const gpu_device *device, bool *pushed);
bool context_try_enter(const gpu_device *device);
void context_leave(bool pushed);

void context_watch(const gpu_device *base, gpu_queue queue);
bool context_drain(const gpu_device *device);

#endif
