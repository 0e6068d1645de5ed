/* Puts a device program between the two transfers of a piece. */
#include "gpu/transfer/piece.h"

#include <assert.h>
#include <math.h>

fftmod_status piece_plan_create(const gpu_device *device, const fftmod_problem *problem,
                                piece_plan *plan)
{
    fftmod_problem packed;
    packing_plan(problem, &plan->in, &plan->out, &packed);
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        packing_plan_multiplier(&packed, site, &plan->multipliers[site]);
    }
    plan->in_place = packed.in_place;
    array_alignment aligned = {.in = true, .out = true};
    return program_create(device, &packed, aligned, &plan->program);
}

void piece_plan_destroy(piece_plan *plan)
{
    if (plan->program != NULL) {
        program_destroy(plan->program);
    }
}

void piece_memory_add(piece_memory *memory, size_t bytes)
{
    memory->total += (double)bytes;
    memory->largest = fmax(memory->largest, (double)bytes);
}

piece_memory piece_device_memory(const piece_plan *plan)
{
    piece_memory memory = {0};
    piece_memory_add(&memory, packing_bytes(&plan->in));
    piece_memory_add(&memory, plan->in_place ? 0 : packing_bytes(&plan->out));
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        piece_memory_add(&memory, packing_bytes(&plan->multipliers[site]));
    }
    piece_memory_add(&memory, program_run_bytes(plan->program));
    return memory;
}

void piece_describe(const piece_plan *plan, const gpu_device *device, text_buffer *text)
{
    static const char *const names[SITE_COUNT] = {
        [AT_LOAD] = "input multiplier",
        [AT_SPECTRUM] = "response",
        [AT_STORE] = "output multiplier",
    };
    text_print(text, "upload %zu bytes to GPU %d\n", packing_bytes(&plan->in), device->ordinal);
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        size_t bytes = packing_bytes(&plan->multipliers[site]);
        if (bytes > 0) {
            text_print(text, "upload %zu bytes of %s\n", bytes, names[site]);
        }
    }
    schedule_describe(program_schedule(plan->program), text);
    text_print(text, "download %zu bytes\n", packing_bytes(&plan->out));
}

static fftmod_status allocate(const staging_queue *staging, const packing *layout,
                              device_buffer *buffer)
{
    assert(buffer->handle == NULL);
    return device_allocate(staging->device, staging->queue, packing_bytes(layout), buffer);
}

static void release(const staging_queue *staging, device_buffer *buffer)
{
    device_free(staging->device, staging->queue, *buffer);
    *buffer = (device_buffer){0};
}

static device_buffer result_buffer(const active_piece *piece)
{
    return piece->plan->in_place ? piece->buffers.in : piece->buffers.out;
}

/* Pieces of two shapes pack as many values only if the multiplier is broadcast along the axis of
 * chunking, and then they pack the same ones. */
static fftmod_status provide_multiplier(active_piece *piece, multiplier_site site,
                                        staging_queue *staging, const fftmod_call *call)
{
    const packing *layout = &piece->plan->multipliers[site];
    const void *source = call->multipliers[site];
    if (layout->count == 0 ||
        (piece->uploaded[site].source == source && piece->uploaded[site].count == layout->count)) {
        return FFTMOD_OK;
    }
    device_buffer *buffer = &piece->buffers.multipliers[site];
    release(staging, buffer);
    piece->uploaded[site].source = source;
    piece->uploaded[site].count = layout->count;
    TRY(allocate(staging, layout, buffer));
    return staging_upload(staging, layout, source, *buffer, call);
}

fftmod_status piece_start(const piece_plan *plan, staging_queue *staging, const fftmod_call *call,
                          active_piece *piece)
{
    piece->plan = plan;
    piece->destination = call->out;
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        TRY(provide_multiplier(piece, site, staging, call));
    }
    TRY(allocate(staging, &plan->in, &piece->buffers.in));
    if (!plan->in_place) {
        TRY(allocate(staging, &plan->out, &piece->buffers.out));
    }
    TRY(staging_upload(staging, &plan->in, call->in, piece->buffers.in, call));
    device_arrays arrays = piece->buffers;
    arrays.out = result_buffer(piece);
    TRY(program_run(plan->program, arrays, staging->queue));
    return staging_start_download(staging, &plan->out, arrays.out);
}

fftmod_status piece_finish(active_piece *piece, staging_queue *staging, const fftmod_call *call)
{
    TRY(staging_finish_download(staging, &piece->plan->out, piece->destination,
                                result_buffer(piece), call));
    release(staging, &piece->buffers.in);
    release(staging, &piece->buffers.out);
    return FFTMOD_OK;
}

void piece_free(active_piece *piece, const staging_queue *staging)
{
    release(staging, &piece->buffers.in);
    release(staging, &piece->buffers.out);
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        release(staging, &piece->buffers.multipliers[site]);
    }
    *piece = (active_piece){0};
}
