/* The system's OpenCL loader, which passes each call on to a vendor's runtime. */
#ifndef FFTMOD_GPU_OPENCL_LOADER_H
#define FFTMOD_GPU_OPENCL_LOADER_H

#include "common/status.h"

/* Fills the table `opencl`. */
fftmod_status opencl_open_loader(void);

#endif
