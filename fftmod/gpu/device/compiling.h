/* What every driver's compiler needs: the source as one string, and a large stack. */
#ifndef FFTMOD_GPU_DEVICE_COMPILING_H
#define FFTMOD_GPU_DEVICE_COMPILING_H

#include "gpu/device/driver.h"

/* The caller frees it. NULL if memory ran out. */
char *source_join(const gpu_source *source);

/* A compiler overflows a small stack, so `work` gets a thread of its own if one can be had. This
 * waits for it, and takes over its status and message. */
fftmod_status run_on_large_stack(fftmod_status (*work)(void *context), void *context);

#endif
