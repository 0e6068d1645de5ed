/* An array crosses the bus in chunks: the host fills or drains one slot while the other is sent. */
#include "cuda/staging.h"

#include <stdlib.h>

#include "cuda/errors.h"

#define SLOT_BYTES ((size_t)4 << 20)
#define MAX_IDLE_LANES (BUDGET_GPU_STAGING / (LANE_SLOTS * SLOT_BYTES))

/* Never held during a CUDA call. */
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static staging_lane *idle_lanes;
static size_t idle_count;

/* Accepts a half-built lane. */
static void lane_destroy(staging_lane *lane)
{
    if (device_try_enter(lane->device)) {
        for (int slot = 0; slot < LANE_SLOTS; slot++) {
            if (lane->slots[slot] != NULL) {
                driver_succeeded(cuda.cuMemFreeHost(lane->slots[slot]));
            }
            if (lane->copied[slot] != NULL) {
                driver_succeeded(cuda.cuEventDestroy(lane->copied[slot]));
            }
        }
        if (lane->stream != NULL) {
            driver_succeeded(cuda.cuStreamDestroy(lane->stream));
        }
        device_leave(true);
    }
    free(lane);
}

static fftmod_status lane_equip(staging_lane *lane)
{
    cuda_stream stream = NULL;
    TRY(DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    lane->stream = stream;
    for (int slot = 0; slot < LANE_SLOTS; slot++) {
        void *memory = NULL;
        TRY(DRIVER(cuMemHostAlloc, &memory, SLOT_BYTES, 0));
        lane->slots[slot] = memory;
        cuda_event event = NULL;
        TRY(DRIVER(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
        lane->copied[slot] = event;
    }
    return FFTMOD_OK;
}

/* Takes an idle lane of this device, or of any if it is NULL. */
static staging_lane *take_idle(const cuda_device *device)
{
    pthread_mutex_lock(&idle_lock);
    staging_lane **link = &idle_lanes;
    while (*link != NULL && device != NULL && (*link)->device != device) {
        link = &(*link)->next;
    }
    staging_lane *lane = *link;
    if (lane != NULL) {
        *link = lane->next;
        idle_count--;
    }
    pthread_mutex_unlock(&idle_lock);
    return lane;
}

fftmod_status lane_acquire(const cuda_device *device, staging_lane **lane)
{
    *lane = take_idle(device);
    if (*lane != NULL) {
        return FFTMOD_OK;
    }
    staging_lane *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    made->device = device;
    fftmod_status status = lane_equip(made);
    if (status != FFTMOD_OK) {
        lane_destroy(made);
        return status;
    }
    *lane = made;
    return FFTMOD_OK;
}

void lane_release(staging_lane *lane)
{
    bool kept = false;
    if (driver_succeeded(cuda.cuStreamSynchronize(lane->stream))) {
        pthread_mutex_lock(&idle_lock);
        kept = idle_count < MAX_IDLE_LANES;
        if (kept) {
            lane->next = idle_lanes;
            idle_lanes = lane;
            idle_count++;
        }
        pthread_mutex_unlock(&idle_lock);
    }
    if (!kept) {
        lane_destroy(lane);
    }
}

void lane_free_idle(void)
{
    for (staging_lane *lane = take_idle(NULL); lane != NULL; lane = take_idle(NULL)) {
        lane_destroy(lane);
    }
}

typedef struct {
    int slot;
    size_t first, count;  /* elements */
    size_t offset, bytes; /* the same in bytes */
} chunk;

static size_t chunk_count(const packing *layout)
{
    return (packing_bytes(layout) + SLOT_BYTES - 1) / SLOT_BYTES;
}

static chunk chunk_at(const packing *layout, size_t number)
{
    size_t offset = number * SLOT_BYTES;
    size_t left = packing_bytes(layout) - offset;
    size_t bytes = left < SLOT_BYTES ? left : SLOT_BYTES;
    size_t size = layout->element_size;
    return (chunk){(int)(number % LANE_SLOTS), offset / size, bytes / size, offset, bytes};
}

static fftmod_status wait_for_slot(const staging_lane *lane, size_t number, const fftmod_call *call)
{
    if (number >= LANE_SLOTS && call->interrupted != NULL && call->interrupted(call->context)) {
        return FFTMOD_INTERRUPTED;
    }
    return DRIVER(cuEventSynchronize, lane->copied[number % LANE_SLOTS]);
}

fftmod_status lane_upload(staging_lane *lane, const packing *layout, const void *array,
                          cuda_address to, const fftmod_call *call)
{
    for (size_t number = 0; number < chunk_count(layout); number++) {
        chunk part = chunk_at(layout, number);
        void *slot = lane->slots[part.slot];
        if (number >= LANE_SLOTS) {
            TRY(wait_for_slot(lane, number, call));
        }
        packing_move(layout, PACK, (void *)array, slot, part.first, part.count, call->threads);
        TRY(DRIVER(cuMemcpyHtoDAsync, to + part.offset, slot, part.bytes, lane->stream));
        TRY(DRIVER(cuEventRecord, lane->copied[part.slot], lane->stream));
    }
    return FFTMOD_OK;
}

fftmod_status lane_download(staging_lane *lane, const packing *layout, void *array,
                            cuda_address from, const fftmod_call *call)
{
    size_t count = chunk_count(layout);
    size_t requested = 0;
    for (size_t number = 0; number < count; number++) {
        for (; requested < count && requested < number + LANE_SLOTS; requested++) {
            chunk part = chunk_at(layout, requested);
            TRY(DRIVER(cuMemcpyDtoHAsync, lane->slots[part.slot], from + part.offset, part.bytes,
                       lane->stream));
            TRY(DRIVER(cuEventRecord, lane->copied[part.slot], lane->stream));
        }
        TRY(wait_for_slot(lane, number, call));
        chunk part = chunk_at(layout, number);
        packing_move(layout, UNPACK, array, lane->slots[part.slot], part.first, part.count,
                     call->threads);
    }
    return FFTMOD_OK;
}
