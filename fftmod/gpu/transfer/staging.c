/* An array crosses the bus in chunks: the host fills or drains one slot while the other is sent. */
#include "gpu/transfer/staging.h"

#include <stdlib.h>

#include "gpu/cuda/errors.h"

#define MAX_IDLE_LANES (BUDGET_GPU_STAGING / LANE_BYTES)

/* Never held during a CUDA call. */
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static staging_lane *idle_lanes; /* the most recently used first */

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

/* Returns the lane that no longer fits the budget, or NULL. Each device keeps the lanes that one
 * pipeline needs, since pinning them again takes longer than the transfers that they serve. */
static staging_lane *keep_idle(staging_lane *lane)
{
    pthread_mutex_lock(&idle_lock);
    lane->next = idle_lanes;
    idle_lanes = lane;
    int of_device[PIPELINE_MAX_GPUS] = {0};
    size_t count = 0;
    staging_lane **surplus = NULL;
    for (staging_lane **link = &idle_lanes; *link != NULL; link = &(*link)->next) {
        count++;
        if (++of_device[(*link)->device->ordinal] > PIPELINE_DEPTH) {
            surplus = link;
        }
    }
    staging_lane *unwanted = count > MAX_IDLE_LANES && surplus != NULL ? *surplus : NULL;
    if (unwanted != NULL) {
        *surplus = unwanted->next;
    }
    pthread_mutex_unlock(&idle_lock);
    return unwanted;
}

void lane_release(staging_lane *lane)
{
    bool sound = driver_succeeded(cuda.cuStreamSynchronize(lane->stream));
    staging_lane *unwanted = sound ? keep_idle(lane) : lane;
    if (unwanted != NULL) {
        lane_destroy(unwanted);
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

fftmod_status staging_check_interrupt(const fftmod_call *call)
{
    bool stop = call_is_interrupted(call);
    return stop ? FFTMOD_INTERRUPTED : session_check(); /* a signal handler may have forked */
}

static fftmod_status wait_for_slot(const staging_lane *lane, int slot, const fftmod_call *call)
{
    TRY(staging_check_interrupt(call));
    return DRIVER(cuEventSynchronize, lane->copied[slot]);
}

fftmod_status lane_upload(staging_lane *lane, const packing *layout, const void *array,
                          cuda_address to, const fftmod_call *call)
{
    for (size_t number = 0; number < chunk_count(layout); number++) {
        chunk part = chunk_at(layout, number);
        part.slot = (int)(lane->chunks_sent % LANE_SLOTS);
        void *slot = lane->slots[part.slot];
        if (lane->chunks_sent++ >= LANE_SLOTS) {
            TRY(wait_for_slot(lane, part.slot, call));
        }
        packing_move(layout, PACK, (void *)array, slot, part.first, part.count, call->threads);
        TRY(DRIVER(cuMemcpyHtoDAsync, to + part.offset, slot, part.bytes, lane->stream));
        TRY(DRIVER(cuEventRecord, lane->copied[part.slot], lane->stream));
    }
    return FFTMOD_OK;
}

/* Does nothing past the last chunk. */
static fftmod_status request_chunk(staging_lane *lane, const packing *layout, cuda_address from,
                                   size_t number)
{
    if (number >= chunk_count(layout)) {
        return FFTMOD_OK;
    }
    chunk part = chunk_at(layout, number);
    TRY(DRIVER(cuMemcpyDtoHAsync, lane->slots[part.slot], from + part.offset, part.bytes,
               lane->stream));
    return DRIVER(cuEventRecord, lane->copied[part.slot], lane->stream);
}

fftmod_status lane_start_download(staging_lane *lane, const packing *layout, cuda_address from)
{
    lane->chunks_sent = 0;
    for (size_t number = 0; number < LANE_SLOTS; number++) {
        TRY(request_chunk(lane, layout, from, number));
    }
    return FFTMOD_OK;
}

fftmod_status lane_finish_download(staging_lane *lane, const packing *layout, void *array,
                                   cuda_address from, const fftmod_call *call)
{
    for (size_t number = 0; number < chunk_count(layout); number++) {
        chunk part = chunk_at(layout, number);
        TRY(wait_for_slot(lane, part.slot, call));
        packing_move(layout, UNPACK, array, lane->slots[part.slot], part.first, part.count,
                     call->threads);
        TRY(request_chunk(lane, layout, from, number + LANE_SLOTS));
    }
    return FFTMOD_OK;
}
