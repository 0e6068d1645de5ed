/* Each function borrows the GPU's context around a few driver calls. */
#include "gpu/device_memory.h"

#include <stdlib.h>

#include "gpu/cuda/errors.h"
#include "gpu/kernels/copy.h"

struct gpu_marker {
    const cuda_device *device;
    cuda_event event;
};

/* An allocation that could not be freed when it was given up. */
typedef struct orphan {
    struct orphan *next;
    const cuda_device *device;
    cuda_address address;
} orphan;

static _Atomic(orphan *) orphans;

/* A stay in a GPU's context, on behalf of one stream. */
typedef struct {
    cuda_device *device;
    bool pushed, capturing;
} visit;

static fftmod_status depart(const visit *stay, fftmod_status status)
{
    device_leave(stay->pushed);
    return status;
}

/* On success the GPU is open and the caller must depart. `action` is NULL if it can be captured. */
static fftmod_status arrive(int gpu, cuda_stream stream, const char *action, visit *stay)
{
    TRY(device_attach(gpu, &stay->device));
    TRY(device_enter(stay->device, &stay->pushed));
    if (!atomic_load(&stay->device->proven)) {
        action = "use a GPU for the first time";
    }
    stay->capturing = false;
    fftmod_status status = action != NULL ? device_refuse_capture(stream, action)
                                          : device_is_capturing(stream, &stay->capturing);
    if (status == FFTMOD_OK) {
        status = device_open(gpu, &stay->device);
    }
    return status == FFTMOD_OK ? status : depart(stay, status);
}

fftmod_status gpu_of_address(uintptr_t address, int *gpu)
{
    TRY(session_check());
    unsigned type = 0;
    unsigned managed = 0;
    int attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *values[] = {&type, &managed, gpu};
    TRY(DRIVER(cuPointerGetAttributes, sizeof values / sizeof *values, attributes, values,
               address));
    if (type != CU_MEMORYTYPE_DEVICE && !managed) {
        return status_fail(FFTMOD_INVALID, "address %#zx is not in the memory of any GPU",
                           (size_t)address);
    }
    return FFTMOD_OK;
}

fftmod_status gpu_begin(int gpu, void *stream, bool *capturing)
{
    visit stay;
    TRY(arrive(gpu, stream, NULL, &stay));
    *capturing = stay.capturing;
    return depart(&stay, FFTMOD_OK);
}

fftmod_status gpu_allocate(int gpu, size_t bytes, void *stream, uintptr_t *address)
{
    visit stay;
    TRY(arrive(gpu, stream, "allocate an array", &stay));
    cuda_address allocated = 0;
    fftmod_status status =
        bytes > 0 ? device_allocate(stay.device, bytes, stream, &allocated) : FFTMOD_OK;
    *address = (uintptr_t)allocated;
    return depart(&stay, status);
}

static bool try_free(const cuda_device *device, cuda_address address, cuda_stream stream)
{
    if (!device_try_enter(device)) {
        return false;
    }
    bool possible = device_is_uncaptured(stream);
    if (possible) {
        device_free(address, stream);
        device_trail(device, stream);
    }
    device_leave(true);
    return possible;
}

static void keep(orphan *item)
{
    item->next = atomic_load(&orphans);
    while (!atomic_compare_exchange_weak(&orphans, &item->next, item)) {
    }
}

void gpu_free(int gpu, uintptr_t address, void *stream)
{
    const cuda_device *device = session_device(gpu);
    if (address == 0 || try_free(device, address, stream) || session_device_count() == 0) {
        return;
    }
    orphan *item = malloc(sizeof *item);
    if (item != NULL) {
        *item = (orphan){.device = device, .address = address};
        keep(item);
    }
}

static bool drain(const cuda_device *device)
{
    if (!device_try_enter(device)) {
        return false;
    }
    bool drained = device_drain(device);
    device_leave(true);
    return drained;
}

void gpu_release_memory(void)
{
    orphan *item = atomic_exchange(&orphans, NULL);
    while (item != NULL) {
        orphan *next = item->next;
        /* Its own stream may be gone by now. */
        if (drain(item->device) &&
            try_free(item->device, item->address, (cuda_stream)CU_STREAM_LEGACY)) {
            free(item);
        } else {
            keep(item);
        }
        item = next;
    }
    for (int gpu = 0; gpu < session_device_count(); gpu++) {
        const cuda_device *device = session_device(gpu);
        if (atomic_load(&device->proven) && device_try_enter(device)) {
            device_trim(device);
            device_leave(true);
        }
    }
}

static fftmod_status finish_transfer(const visit *stay, cuda_stream stream, fftmod_status status)
{
    return depart(stay, status == FFTMOD_OK ? DRIVER(cuStreamSynchronize, stream) : status);
}

fftmod_status gpu_upload(int gpu, uintptr_t to, const void *from, size_t bytes, void *stream)
{
    visit stay;
    TRY(arrive(gpu, stream, "copy from the host", &stay));
    return finish_transfer(
        &stay, stream, bytes > 0 ? DRIVER(cuMemcpyHtoDAsync, to, from, bytes, stream) : FFTMOD_OK);
}

fftmod_status gpu_download(int gpu, void *to, uintptr_t from, size_t bytes, void *stream)
{
    visit stay;
    TRY(arrive(gpu, stream, "copy to the host", &stay));
    return finish_transfer(
        &stay, stream, bytes > 0 ? DRIVER(cuMemcpyDtoHAsync, to, from, bytes, stream) : FFTMOD_OK);
}

static fftmod_status record_new_event(cuda_stream stream, cuda_event *event)
{
    TRY(DRIVER(cuEventCreate, event, CU_EVENT_DISABLE_TIMING));
    fftmod_status status = DRIVER(cuEventRecord, *event, stream);
    if (status != FFTMOD_OK) {
        driver_succeeded(cuda.cuEventDestroy(*event));
    }
    return status;
}

static fftmod_status order_streams(cuda_stream waiting, cuda_stream awaited)
{
    TRY(device_refuse_capture(waiting, "wait for another stream"));
    cuda_event event = NULL;
    TRY(record_new_event(awaited, &event));
    fftmod_status status = DRIVER(cuStreamWaitEvent, waiting, event, 0);
    driver_succeeded(cuda.cuEventDestroy(event));
    return status;
}

static bool is_legacy(const void *stream)
{
    return (uintptr_t)stream <= CU_STREAM_LEGACY;
}

fftmod_status gpu_stream_wait(int gpu, void *waiting, void *awaited)
{
    if (waiting == awaited || (is_legacy(waiting) && is_legacy(awaited))) {
        return FFTMOD_OK;
    }
    visit stay;
    TRY(arrive(gpu, awaited, "wait for another stream", &stay));
    return depart(&stay, order_streams(waiting, awaited));
}

fftmod_status gpu_marker_place(int gpu, void *stream, gpu_marker **marker)
{
    visit stay;
    TRY(arrive(gpu, stream, "keep track of an array's use", &stay));
    gpu_marker *made = malloc(sizeof *made);
    fftmod_status status = made != NULL ? record_new_event(stream, &made->event) : FFTMOD_NO_MEMORY;
    if (status == FFTMOD_OK) {
        made->device = stay.device;
        *marker = made;
    } else {
        free(made);
    }
    return depart(&stay, status);
}

bool gpu_marker_passed(const gpu_marker *marker)
{
    bool passed = false;
    if (device_try_enter(marker->device)) {
        passed = driver_succeeded(cuda.cuEventQuery(marker->event));
        device_leave(true);
    }
    return passed || session_device_count() == 0;
}

fftmod_status gpu_marker_await(const gpu_marker *marker, void *stream)
{
    visit stay;
    TRY(arrive(marker->device->ordinal, stream, NULL, &stay));
    if (!stay.capturing) {
        return depart(&stay, DRIVER(cuStreamWaitEvent, stream, marker->event, 0));
    }
    /* A graph cannot wait for work outside it, so that work must be over. */
    return depart(&stay, gpu_marker_passed(marker)
                             ? FFTMOD_OK
                             : device_refuse_capture(stream, "wait for an unfinished array"));
}

void gpu_marker_destroy(gpu_marker *marker)
{
    if (marker != NULL && device_try_enter(marker->device)) {
        driver_succeeded(cuda.cuEventDestroy(marker->event));
        device_leave(true);
    }
    free(marker);
}

fftmod_status gpu_copy(int gpu, const gpu_copy_request *request, void *stream)
{
    copy_step step;
    fftmod_precision precision = PRECISION_FLOAT;
    TRY(copy_step_for(request, &step, &precision));
    if (copy_count(&step) == 0) {
        return FFTMOD_OK;
    }
    visit stay;
    TRY(arrive(gpu, stream, NULL, &stay));
    fftmod_status status =
        copy_launch(stay.device, precision, &step,
                    (device_arrays){.in = request->in, .out = request->out}, stream);
    if (!stay.capturing) {
        device_trail(stay.device, stream);
    }
    return depart(&stay, status);
}
