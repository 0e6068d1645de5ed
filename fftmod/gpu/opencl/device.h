/* An OpenCL device in one context: its limits, and its context and default queue. */
#ifndef FFTMOD_GPU_OPENCL_DEVICE_H
#define FFTMOD_GPU_OPENCL_DEVICE_H

#include "gpu/device/driver.h"
#include "gpu/opencl/api.h"

typedef struct {
    /* Set by opencl_identify. */
    gpu_device base;
    cl_device_id id;
    cl_platform_id platform;
    cl_ulong type;
    size_t max_group_size; /* work-items along the first dimension */

    cl_context context;            /* set once, under `base.opening` */
    atomic_size_t allocated_bytes; /* by us: OpenCL cannot say how much memory is free */
} opencl_device;

static inline opencl_device *as_opencl_device(const gpu_device *device)
{
    return (opencl_device *)device;
}

static inline cl_command_queue as_command_queue(gpu_queue queue)
{
    return (cl_command_queue)queue;
}

/* Whether it is available, has a compiler, and implements OpenCL 1.2 or later. */
bool opencl_is_suitable(cl_device_id id);

/* Fills in a zeroed record, all but its driver and ordinal. */
fftmod_status opencl_identify(cl_device_id id, opencl_device *device);

/* Makes the context and the default queue, unless the device has them. */
fftmod_status opencl_attach(gpu_device *device);

fftmod_status opencl_create_queue(const gpu_device *device, gpu_queue *queue);

#endif
