/* Setting up a GPU, borrowing its context without disturbing the caller's, and watching its work.
 */
#include "gpu/cuda/context.h"

#include "gpu/cuda/errors.h"

/* Between calls the pool keeps at most this fraction of the device's memory. */
#define POOL_KEEPS_ONE_IN 8

/* How deeply this thread has entered devices, and its capture mode before the first time. */
static _Thread_local int depth;
static _Thread_local int callers_mode;

fftmod_status context_attach(gpu_device *base)
{
    cuda_device *device = (cuda_device *)base;
    if (!device->has_pools) {
        return status_fail(FFTMOD_NO_GPU, "GPU %d (%s) has no stream-ordered memory pools",
                           base->ordinal, base->name);
    }
    if (device->context == NULL) {
        cuda_context context = NULL;
        TRY(DRIVER(cuDevicePrimaryCtxRetain, &context, device->handle));
        device->context = context;
    }
    return FFTMOD_OK;
}

/* A private pool, because the default one's threshold is shared with other libraries. */
static fftmod_status create_pool(cuda_device *device)
{
    if (device->pool == NULL) {
        cuda_pool_properties properties = {
            .allocation_type = CU_MEM_ALLOCATION_TYPE_PINNED,
            .location_type = CU_MEM_LOCATION_TYPE_DEVICE,
            .location_id = device->base.ordinal,
        };
        cuda_pool pool = NULL;
        TRY(DRIVER(cuMemPoolCreate, &pool, &properties));
        device->pool = pool;
    }
    unsigned long long kept = device->base.memory_bytes / POOL_KEEPS_ONE_IN;
    return DRIVER(cuMemPoolSetAttribute, device->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

fftmod_status context_set_up(gpu_device *base)
{
    cuda_device *device = (cuda_device *)base;
    TRY(create_pool(device));
    if (device->watcher == NULL) {
        cuda_stream stream = NULL;
        TRY(DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
        device->watcher = stream;
    }
    if (device->watched == NULL) {
        cuda_event event = NULL;
        TRY(DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
        device->watched = event;
    }
    return FFTMOD_OK;
}

/* The exchange fails only for an unknown mode. */
static void descend(void)
{
    if (depth++ == 0) {
        callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
    }
}

fftmod_status context_enter(const gpu_device *device, bool *pushed)
{
    cuda_context ours = as_cuda_device(device)->context;
    cuda_context current = NULL;
    TRY(DRIVER(cuCtxGetCurrent, &current));
    *pushed = current != ours;
    if (*pushed) {
        TRY(DRIVER(cuCtxPushCurrent, ours));
    }
    descend();
    return FFTMOD_OK;
}

bool context_try_enter(const gpu_device *device)
{
    bool pushed = driver_succeeded(cuda.cuCtxPushCurrent(as_cuda_device(device)->context));
    if (pushed) {
        descend();
    }
    return pushed;
}

void context_leave(bool pushed)
{
    if (session_is_inherited()) {
        return;
    }
    if (--depth == 0) {
        cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
    }
    if (pushed) {
        cuda_context popped = NULL;
        driver_succeeded(cuda.cuCtxPopCurrent(&popped));
    }
}

void context_watch(const gpu_device *base, gpu_queue queue)
{
    cuda_device *device = (cuda_device *)session_device(base->ordinal);
    mutex_lock(&device->watching);
    bool watched = driver_succeeded(cuda.cuEventRecord(device->watched, as_stream(queue))) &&
                   driver_succeeded(cuda.cuStreamWaitEvent(device->watcher, device->watched, 0));
    mutex_unlock(&device->watching);
    if (!watched) {
        driver_succeeded(cuda.cuStreamSynchronize(as_stream(queue)));
    }
}

bool context_drain(const gpu_device *device)
{
    return driver_succeeded(cuda.cuStreamSynchronize(as_cuda_device(device)->watcher));
}
