/* Programs and buffers belong to a context, so each context of a device counts as one more device,
 * with kernels and plans of its own. */
#include "gpu/opencl/adoption.h"

#include <stdlib.h>

#include "gpu/opencl/device.h"
#include "gpu/opencl/errors.h"

typedef struct adopted_device {
    opencl_device device;
    struct adopted_device *older;
} adopted_device;

static _Atomic(adopted_device *) newest; /* written under `adopting`, and read freely */
static system_mutex adopting = MUTEX_INITIALIZER;

static fftmod_status identify(cl_context context, cl_device_id id, opencl_device *device)
{
    if (!opencl_is_suitable(id)) {
        return status_fail(FFTMOD_NO_GPU,
                           "this queue's device is unavailable, or lacks a compiler or OpenCL 1.2");
    }
    TRY(opencl_identify(id, device));
    device->context = context;
    return OPENCL(clRetainContext, context);
}

static fftmod_status find_or_add(const gpu_driver *driver, cl_context context, cl_device_id id,
                                 int *ordinal)
{
    adopted_device *latest = newest;
    for (const adopted_device *known = latest; known != NULL; known = known->older) {
        if (known->device.context == context && known->device.id == id) {
            *ordinal = known->device.base.ordinal;
            return FFTMOD_OK;
        }
    }
    adopted_device *added = calloc(1, sizeof *added);
    if (added == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_status status = identify(context, id, &added->device);
    if (status != FFTMOD_OK) {
        free(added);
        return status;
    }
    *ordinal = latest != NULL ? latest->device.base.ordinal + 1 : FIRST_ADOPTED;
    added->device.base.driver = driver;
    added->device.base.ordinal = *ordinal;
    added->older = latest;
    newest = added;
    return FFTMOD_OK;
}

fftmod_status opencl_adopt(const gpu_driver *driver, gpu_queue queue, int *ordinal)
{
    cl_context context = NULL;
    cl_device_id id = NULL;
    TRY(OPENCL(clGetCommandQueueInfo, as_command_queue(queue), CL_QUEUE_CONTEXT, sizeof(cl_context),
               (void *)&context, NULL));
    TRY(OPENCL(clGetCommandQueueInfo, as_command_queue(queue), CL_QUEUE_DEVICE,
               sizeof(cl_device_id), (void *)&id, NULL));
    mutex_lock(&adopting);
    fftmod_status status = find_or_add(driver, context, id, ordinal);
    mutex_unlock(&adopting);
    return status;
}

gpu_device *opencl_adopted_at(int ordinal)
{
    adopted_device *known = newest;
    while (known != NULL && known->device.base.ordinal != ordinal) {
        known = known->older;
    }
    return known != NULL ? &known->device.base : NULL;
}
