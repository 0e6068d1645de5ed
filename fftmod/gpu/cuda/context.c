/* Setting up a GPU, and borrowing its context without disturbing the caller's. */
#include "gpu/cuda/device.h"

#include "gpu/cuda/errors.h"
#include "gpu/kernels/copy.h"

/* Between calls the pool keeps at most this fraction of the device's memory. */
#define POOL_KEEPS_ONE_IN 8

fftmod_status device_identify(cuda_device *device, int ordinal)
{
    device->ordinal = ordinal;
    if (pthread_mutex_init(&device->opening, NULL) != 0 ||
        pthread_mutex_init(&device->marking, NULL) != 0) {
        return FFTMOD_NO_MEMORY;
    }
    TRY(DRIVER(cuDeviceGet, &device->handle, ordinal));
    int handle = device->handle;
    int major = 0;
    int minor = 0;
    TRY(DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
    TRY(DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
    device->architecture = 10 * major + minor;
    TRY(DRIVER(cuDeviceGetAttribute, &device->has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
               handle));
    TRY(DRIVER(cuDeviceTotalMem, &device->memory_bytes, handle));
    return DRIVER(cuDeviceGetName, device->name, (int)sizeof device->name - 1, handle);
}

/* How deeply this thread has entered devices, and its capture mode before the first time. */
static _Thread_local int depth;
static _Thread_local int callers_mode;

static _Thread_local int last_used;

int device_last_used(void)
{
    return last_used;
}

/* The exchange fails only for an unknown mode. */
static void descend(void)
{
    if (depth++ == 0) {
        callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
    }
}

fftmod_status device_enter(const cuda_device *device, bool *pushed)
{
    last_used = device->ordinal;
    TRY(session_check());
    cuda_context current = NULL;
    TRY(DRIVER(cuCtxGetCurrent, &current));
    *pushed = current != device->context;
    if (*pushed) {
        TRY(DRIVER(cuCtxPushCurrent, device->context));
    }
    descend();
    return FFTMOD_OK;
}

bool device_try_enter(const cuda_device *device)
{
    /* Giving up may leak what was to be freed, so a failure gets a second try. */
    for (int tries = 0; tries < 2 && session_device_count() > 0; tries++) {
        if (driver_succeeded(cuda.cuCtxPushCurrent(device->context))) {
            descend();
            return true;
        }
    }
    return false;
}

void device_leave(bool pushed)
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

fftmod_status device_is_capturing(cuda_stream stream, bool *capturing)
{
    int state = CU_STREAM_CAPTURE_STATUS_NONE;
    int result = cuda.cuStreamIsCapturing(stream, &state);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
        return status_fail(FFTMOD_INVALID, "this call needs the legacy stream, which cannot be "
                                           "used during the graph capture of a blocking stream");
    }
    *capturing = state != CU_STREAM_CAPTURE_STATUS_NONE;
    return driver_status("cuStreamIsCapturing", result);
}

fftmod_status device_refuse_capture(cuda_stream stream, const char *action)
{
    bool capturing = false;
    TRY(device_is_capturing(stream, &capturing));
    return capturing ? status_fail(FFTMOD_INVALID, "cannot %s during graph capture", action)
                     : FFTMOD_OK;
}

bool device_is_uncaptured(cuda_stream stream)
{
    int state = CU_STREAM_CAPTURE_STATUS_NONE;
    return driver_succeeded(cuda.cuStreamIsCapturing(stream, &state)) &&
           state == CU_STREAM_CAPTURE_STATUS_NONE;
}

void device_trail(const cuda_device *device, cuda_stream stream)
{
    pthread_mutex_t *marking = &session_device(device->ordinal)->marking;
    pthread_mutex_lock(marking);
    bool trailed = driver_succeeded(cuda.cuEventRecord(device->trail, stream)) &&
                   driver_succeeded(cuda.cuStreamWaitEvent(device->trailing, device->trail, 0));
    pthread_mutex_unlock(marking);
    if (!trailed) {
        driver_succeeded(cuda.cuStreamSynchronize(stream));
    }
}

bool device_drain(const cuda_device *device)
{
    return device_is_uncaptured((cuda_stream)CU_STREAM_LEGACY) &&
           driver_succeeded(cuda.cuStreamSynchronize(device->trailing));
}

fftmod_status device_allocate(const cuda_device *device, size_t bytes, cuda_stream stream,
                              cuda_address *address)
{
    cuda_address allocated = 0;
    fftmod_status status = DRIVER(cuMemAllocFromPoolAsync, &allocated, bytes, device->pool, stream);
    if (status == FFTMOD_NO_MEMORY) {
        return status_fail(status, "GPU %d is out of memory: it could not allocate %zu bytes",
                           device->ordinal, bytes);
    }
    *address = status == FFTMOD_OK ? allocated : 0;
    return status;
}

void device_free(cuda_address address, cuda_stream stream)
{
    if (address != 0) {
        driver_succeeded(cuda.cuMemFreeAsync(address, stream));
    }
}

void device_trim(const cuda_device *device)
{
    device_drain(device); /* until the host has seen a free complete, its memory counts as in use */
    driver_succeeded(cuda.cuMemPoolTrimTo(device->pool, 0));
}

/* A private pool, because the default one's threshold is shared with other libraries. */
static fftmod_status create_pool(cuda_device *device)
{
    if (device->pool == NULL) {
        cuda_pool_properties properties = {
            .allocation_type = CU_MEM_ALLOCATION_TYPE_PINNED,
            .location_type = CU_MEM_LOCATION_TYPE_DEVICE,
            .location_id = device->ordinal,
        };
        cuda_pool pool = NULL;
        TRY(DRIVER(cuMemPoolCreate, &pool, &properties));
        device->pool = pool;
    }
    unsigned long long kept = device->memory_bytes / POOL_KEEPS_ONE_IN;
    return DRIVER(cuMemPoolSetAttribute, device->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
}

static fftmod_status equip(cuda_device *device)
{
    TRY(device_refuse_capture((cuda_stream)CU_STREAM_LEGACY, "set up a GPU"));
    TRY(create_pool(device));
    if (device->trailing == NULL) {
        cuda_stream stream = NULL;
        TRY(DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
        device->trailing = stream;
    }
    if (device->trail == NULL) {
        cuda_event event = NULL;
        TRY(DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
        device->trail = event;
    }
    TRY(copy_load_kernels(device));
    return device_self_test(device);
}

static fftmod_status retain_context(cuda_device *device)
{
    if (!device->has_pools) {
        return status_fail(FFTMOD_NO_GPU, "GPU %d (%s) has no stream-ordered memory pools",
                           device->ordinal, device->name);
    }
    if (device->context == NULL) {
        cuda_context context = NULL;
        TRY(DRIVER(cuDevicePrimaryCtxRetain, &context, device->handle));
        device->context = context;
    }
    return FFTMOD_OK;
}

static fftmod_status set_up(cuda_device *device)
{
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    fftmod_status status = equip(device);
    device_leave(pushed);
    return status;
}

fftmod_status device_attach(int ordinal, cuda_device **device)
{
    TRY(session_check());
    cuda_device *chosen = session_device(ordinal);
    if (chosen == NULL) {
        return status_fail(FFTMOD_INVALID, "there is no GPU %d: the driver lists %d", ordinal,
                           session_device_count());
    }
    last_used = ordinal;
    fftmod_status status = FFTMOD_OK;
    if (!atomic_load(&chosen->proven)) {
        pthread_mutex_lock(&chosen->opening);
        status = retain_context(chosen);
        pthread_mutex_unlock(&chosen->opening);
    }
    *device = chosen;
    return status;
}

fftmod_status device_open(int ordinal, cuda_device **device)
{
    TRY(device_attach(ordinal, device));
    cuda_device *chosen = *device;
    fftmod_status status = FFTMOD_OK;
    if (!atomic_load(&chosen->proven)) {
        pthread_mutex_lock(&chosen->opening);
        if (!atomic_load(&chosen->proven)) {
            status = set_up(chosen);
            atomic_store(&chosen->proven, status == FFTMOD_OK);
        }
        pthread_mutex_unlock(&chosen->opening);
    }
    return status;
}
