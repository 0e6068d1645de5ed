/* What the binding needs of the CUDA back end beyond its fftmod_backend table. */
#ifndef FFTMOD_GPU_CUDA_SESSION_H
#define FFTMOD_GPU_CUDA_SESSION_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "common/status.h"

/* Whether cuda_start has run in this process, with either outcome. Makes no CUDA call. */
bool cuda_start_was_tried(void);

/* Opens the driver, cuFFT and NVRTC once, and repeats its first answer ever after. A path may be
 * NULL, and then the system loader is asked by soname. In a child forked after a successful start
 * the answer is FFTMOD_NO_GPU. cuda_backend.make_plan needs a successful start. */
fftmod_status cuda_start(const char *cufft_path, const char *nvrtc_path);

/* Whether a driver library can be opened at all. If not, looking for the others is wasted. A child
 * forked from here on has no GPU, since it could inherit libraries that are half loaded. */
bool cuda_begin_search(void);

/* After this thread has met FFTMOD_NO_GPU or FFTMOD_GPU_FAILED: a bit for the GPU at fault, or
 * every bit if CUDA itself is absent or lost. */
uint64_t cuda_failed_gpus(void);

/* Prints the driver, libraries and devices found, or exactly why there is no usable GPU. */
void cuda_report(FILE *text);

#endif
