/* Streams and events. Both only move clocks about; queue.c runs the work. */
#include <pthread.h>

#include "gpu.h"

struct CUevent_st {
    int device;
    vector_clock past;
    bool polled;           /* since it was last recorded */
    struct graph *capture; /* in which it was last recorded */
};

static _Thread_local stream *per_thread_streams[MAX_DEVICES];

/* A slot keeps its clock when it is reused, because its old work may still be pending. */
static CUresult stream_create(bool blocking, stream **result)
{
    static int turn;
    for (int tries = MAX_DEVICES; tries < MAX_STREAMS; tries++) {
        stream *slot = &streams[MAX_DEVICES + turn];
        turn = (turn + 1) % (MAX_STREAMS - MAX_DEVICES);
        if (!slot->live) {
            slot->live = true;
            slot->blocking = blocking;
            slot->device = fake_current_device();
            slot->id = next_serial();
            *result = slot;
            return CUDA_SUCCESS;
        }
    }
    return VIOLATION(CUDA_ERROR_OUT_OF_MEMORY, "too many live streams: is there a leak?");
}

static void end_thread(void *owned)
{
    LOCK(NOT_COUNTED);
    for (stream **slot = owned; slot < (stream **)owned + MAX_DEVICES; slot++) {
        if (*slot != NULL) {
            (*slot)->live = false;
        }
    }
}

static CUresult per_thread_stream(stream **result)
{
    static pthread_key_t key;
    static bool have_key;
    stream **slot = &per_thread_streams[fake_current_device()];
    if (*slot == NULL) {
        have_key = have_key || pthread_key_create(&key, end_thread) == 0;
        if (!have_key || pthread_setspecific(key, per_thread_streams) != 0) {
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        TRY(stream_create(true, slot));
    }
    *result = *slot;
    return CUDA_SUCCESS;
}

CUresult stream_find(CUstream handle, stream **result)
{
    if (handle == NULL || handle == CU_STREAM_LEGACY) {
        *result = &streams[fake_current_device()];
        return CUDA_SUCCESS;
    }
    if (handle == CU_STREAM_PER_THREAD) {
        return per_thread_stream(result);
    }
    uintptr_t offset = (uintptr_t)handle - (uintptr_t)streams;
    *result = (stream *)handle;
    REQUIRE(offset < sizeof streams && offset % sizeof(stream) == 0 && (*result)->live,
            CUDA_ERROR_INVALID_HANDLE, "%p is no live stream", (void *)handle);
    return CUDA_SUCCESS;
}

static bool would_join_a_capture(const stream *on)
{
    for (int i = MAX_DEVICES; captures_under_way > 0 && i < MAX_STREAMS; i++) {
        const stream *other = &streams[i];
        if (other->capture != NULL && other->blocking && on == &streams[other->device]) {
            return true;
        }
    }
    return false;
}

CUresult fake_working_stream(CUstream handle, stream **result)
{
    TRY(stream_find(handle, result));
    REQUIRE((*result)->device == fake_current_device(), CUDA_ERROR_INVALID_HANDLE,
            "wrong current context: the stream is on device %d", (*result)->device);
    REQUIRE(!would_join_a_capture(*result), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            "the legacy stream is used during the capture of a blocking stream");
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags)
{
    ENTER(WORKS | ALLOCATES);
    REQUIRE(flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE, "unknown flags %u", flags);
    stream *made;
    TRY(stream_create(flags != CU_STREAM_NON_BLOCKING, &made));
    fake_counters.live_streams++;
    *handle = (CUstream)made;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream handle)
{
    ENTER(NEEDS_CONTEXT | FAILS_LATE);
    stream *on;
    TRY(stream_find(handle, &on));
    REQUIRE(handle == (CUstream)on && on->capture == NULL, CUDA_ERROR_INVALID_HANDLE,
            "a default stream, or one under capture, cannot be destroyed");
    on->live = false;
    fake_counters.live_streams--;
    return fake_late_status();
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id)
{
    ENTER(NEEDS_CONTEXT);
    stream *on;
    TRY(stream_find(handle, &on));
    *id = on->id;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status)
{
    ENTER(WORKS);
    stream *on;
    TRY(stream_find(handle, &on));
    if (would_join_a_capture(on)) {
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    }
    *status = on->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

_Thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/* This only swaps a variable of the thread, so no fault is injected into it. */
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE | FAILS_LATE);
    stream *on;
    TRY(stream_find(handle, &on));
    REQUIRE(on->capture == NULL && !would_join_a_capture(on), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            "forbidden during graph capture");
    if (!on->blocking) {
        stream_catch_up(on);
    }
    fake_counters.synchronisations++;
    TRY(queue_wait(&on->past));
    return fake_late_status();
}

static CUresult check_event(CUevent event)
{
    REQUIRE(handle_is_live(&fake_counters.live_events, event), CUDA_ERROR_INVALID_HANDLE,
            "%p is no live event", (void *)event);
    return CUDA_SUCCESS;
}

static CUresult check_event_outside_graphs(CUevent event)
{
    TRY(check_event(event));
    REQUIRE(event->capture == NULL, CUDA_ERROR_CAPTURED_EVENT,
            "the event was last recorded during a capture");
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER(WORKS | ALLOCATES);
    REQUIRE(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_VALUE,
            "unknown flags %u", flags);
    CUevent made = handle_create(&fake_counters.live_events, sizeof *made);
    if (made == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    made->device = fake_current_device();
    *event = made;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    ENTER(NEEDS_CONTEXT | FAILS_LATE);
    TRY(check_event(event));
    handle_destroy(event);
    return fake_late_status();
}

CUresult cuEventRecord(CUevent event, CUstream handle)
{
    ENTER(WORKS);
    TRY(check_event(event));
    stream *on;
    TRY(fake_working_stream(handle, &on));
    REQUIRE(on->device == event->device, CUDA_ERROR_INVALID_HANDLE,
            "the event and the stream belong to different contexts");
    stream_catch_up(on);
    event->past = on->past;
    event->polled = false;
    event->capture = on->capture;
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags)
{
    ENTER(WORKS);
    REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE, "flags %u are not modelled", flags);
    TRY(check_event(event));
    stream *on;
    TRY(stream_find(handle, &on));
    REQUIRE(event->capture == on->capture && !would_join_a_capture(on),
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "the wait crosses the boundary of a capture");
    clock_join(&on->past, &event->past);
    return CUDA_SUCCESS;
}

/* Unfinished work is not ready when first asked. Asking again counts as waiting for it. */
CUresult cuEventQuery(CUevent event)
{
    ENTER(WORKS | NO_CAPTURE);
    TRY(check_event_outside_graphs(event));
    if (fake_host_has_seen(&event->past)) {
        return CUDA_SUCCESS;
    }
    if (!event->polled) {
        event->polled = true;
        return CUDA_ERROR_NOT_READY;
    }
    return queue_wait(&event->past);
}

CUresult cuEventSynchronize(CUevent event)
{
    ENTER(NEEDS_CONTEXT | NO_CAPTURE | FAILS_LATE);
    TRY(check_event_outside_graphs(event));
    fake_counters.synchronisations++;
    TRY(queue_wait(&event->past));
    return fake_late_status();
}
