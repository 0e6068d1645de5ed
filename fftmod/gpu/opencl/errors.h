/* Turns OpenCL's error codes into our statuses. */
#ifndef FFTMOD_GPU_OPENCL_ERRORS_H
#define FFTMOD_GPU_OPENCL_ERRORS_H

#include "common/status.h"
#include "gpu/opencl/api.h"

/* Makes a call that returns its error code, and gives its status: OPENCL(clFinish, queue). */
#define OPENCL(function, ...) opencl_status(#function, opencl.function(__VA_ARGS__))

fftmod_status opencl_status(const char *function, cl_int result);
const char *opencl_error_name(cl_int result);

#endif
