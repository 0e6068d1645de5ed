/* Deferred work. An operation runs only when the host waits for it or for something ordered after
 * it. Each carries a vector clock of its past, so that "ordered before" is one comparison, whatever
 * order the operations happened to run in. */
#include "gpu.h"

/* A real driver also makes progress when its queue is full. */
enum { MAX_PENDING = 4096 };

struct graph {
    operation *first, **end;
};

stream streams[MAX_STREAMS];
const operation *fake_running;
int captures_under_way;

static operation *pending, **pending_end = &pending; /* in order of submission */
static size_t pending_count;
static vector_clock seen_by_host;

uint64_t next_serial(void)
{
    static uint64_t serial;
    return ++serial;
}

void clock_join(vector_clock *clock, const vector_clock *other)
{
    for (int i = 0; i < MAX_STREAMS; i++) {
        clock->count[i] = other->count[i] > clock->count[i] ? other->count[i] : clock->count[i];
    }
}

bool fake_host_has_seen(const vector_clock *clock)
{
    for (int i = 0; i < MAX_STREAMS; i++) {
        if (clock->count[i] > seen_by_host.count[i]) {
            return false;
        }
    }
    return true;
}

/* Adds the ordering that needs no event: after what the host has waited for, and between the
 * legacy stream and the blocking streams of its device. */
void stream_catch_up(stream *on)
{
    stream *legacy = &streams[on->device];
    clock_join(&on->past, &seen_by_host);
    if (on->blocking) {
        clock_join(&on->past, &legacy->past);
    }
    for (int i = MAX_DEVICES; on == legacy && i < MAX_STREAMS; i++) {
        if (streams[i].blocking && streams[i].device == on->device) {
            clock_join(&on->past, &streams[i].past);
        }
    }
}

static void run_and_remove(operation **link)
{
    operation *item = *link;
    if (fake_sticky_error == CUDA_SUCCESS || item->bookkeeping) {
        fake_running = item;
        CUresult status = item->run(item->payload);
        blocks_close();
        fake_running = NULL;
        if (fake_sticky_error == CUDA_SUCCESS) {
            fake_sticky_error = status;
        }
    }
    *link = item->next;
    if (*link == NULL) {
        pending_end = link;
    }
    pending_count--;
    free(item);
}

static void enqueue(stream *on, operation *item)
{
    stream_catch_up(on);
    int index = (int)(on - streams);
    item->next = NULL;
    item->serial = next_serial();
    item->when = (moment){index, ++on->past.count[index]};
    item->past = on->past;
    *pending_end = item;
    pending_end = &item->next;
    if (++pending_count > MAX_PENDING) {
        run_and_remove(&pending);
    }
}

CUresult fake_submit(stream *on, work item, moment *when)
{
    size_t size = sizeof(operation) + item.head_size + item.tail_size;
    operation *made = malloc(size);
    if (made == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = (operation){.name = current_function,
                        .device = on->device,
                        .bookkeeping = item.bookkeeping,
                        .run = item.run,
                        .size = size};
    if (item.head_size > 0) {
        memcpy(made->payload, item.head, item.head_size);
    }
    if (item.tail_size > 0) {
        memcpy(made->payload + item.head_size, item.tail, item.tail_size);
    }
    if (on->capture != NULL) {
        *on->capture->end = made;
        on->capture->end = &made->next;
    } else {
        enqueue(on, made);
    }
    if (when != NULL) {
        *when = made->when;
    }
    return CUDA_SUCCESS;
}

CUresult queue_wait(const vector_clock *clock)
{
    for (operation **link = &pending; *link != NULL;) {
        if (clock_has(clock, (*link)->when)) {
            run_and_remove(link);
        } else {
            link = &(*link)->next;
        }
    }
    clock_join(&seen_by_host, clock);
    pools_release_excess();
    return fake_sticky_error;
}

/* A negative device stands for all of them. */
CUresult queue_wait_for_device(int device)
{
    vector_clock everything = {0};
    for (int i = 0; i < MAX_STREAMS; i++) {
        if (device < 0 || streams[i].device == device) {
            clock_join(&everything, &streams[i].past);
        }
    }
    return queue_wait(&everything);
}

/* The controls */

int fake_pending(void)
{
    LOCK(NOT_COUNTED);
    return (int)pending_count;
}

CUresult fake_finish(void)
{
    LOCK(NOT_COUNTED);
    return driver_state() == CUDA_SUCCESS ? queue_wait_for_device(-1) : CUDA_SUCCESS;
}

void fake_clear_sticky_error(void)
{
    fake_finish();
    LOCK(NOT_COUNTED);
    fake_sticky_error = CUDA_SUCCESS;
}

CUresult fake_begin_capture(CUstream handle)
{
    ENTER(NOT_COUNTED | WORKS);
    stream *on;
    TRY(fake_working_stream(handle, &on));
    if (on == &streams[on->device] || on->capture != NULL) {
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    on->capture = calloc(1, sizeof *on->capture);
    if (on->capture == NULL) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    on->capture->end = &on->capture->first;
    captures_under_way++;
    return CUDA_SUCCESS;
}

/* A graph, and the memory allocated in it, last as long as the process. */
CUresult fake_end_capture(CUstream handle, struct graph **result)
{
    ENTER(NOT_COUNTED | NEEDS_CONTEXT);
    stream *on;
    TRY(stream_find(handle, &on));
    if (on->capture == NULL) {
        return CUDA_ERROR_ILLEGAL_STATE;
    }
    *result = on->capture;
    on->capture = NULL;
    captures_under_way--;
    return CUDA_SUCCESS;
}

CUresult fake_launch_graph(const struct graph *graph, CUstream handle)
{
    ENTER(NOT_COUNTED | WORKS | NO_CAPTURE);
    stream *on;
    TRY(fake_working_stream(handle, &on));
    for (const operation *node = graph->first; node != NULL; node = node->next) {
        operation *copy = malloc(node->size);
        if (copy == NULL) {
            return CUDA_ERROR_OUT_OF_MEMORY;
        }
        enqueue(on, memcpy(copy, node, node->size));
    }
    return CUDA_SUCCESS;
}
