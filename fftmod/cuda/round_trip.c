/* The layer that puts host arrays around a device program. */
#include "cuda/round_trip.h"

#include <stdlib.h>

#include "cuda/staging.h"

/* Refuses before cuFFT is asked, since planning a huge transform is slow and takes memory too. */
static fftmod_status check_capacity(const cuda_device *device, const fftmod_problem *problem)
{
    double least_bytes = problem_points(problem) * (double)type_size(real_type(problem->precision));
    least_bytes *= problem->kind == KIND_COMPLEX ? 2 : 1;
    if (least_bytes > (double)device->memory_bytes) {
        return status_fail(FFTMOD_NO_MEMORY,
                           "this transform needs at least %.0f MiB, and GPU %d has %zu MiB",
                           least_bytes / (1 << 20), device->ordinal, device->memory_bytes >> 20);
    }
    return FFTMOD_OK;
}

fftmod_status round_trip_create(const cuda_device *device, const fftmod_problem *problem,
                                round_trip **trip)
{
    TRY(check_capacity(device, problem));
    round_trip *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_problem packed;
    packing_plan(problem, &made->in, &made->out, &packed);
    array_alignment aligned = {.in = true, .out = true};
    fftmod_status status = program_create(device, &packed, aligned, &made->program);
    if (status != FFTMOD_OK) {
        free(made);
        return status;
    }
    made->base.bytes = sizeof *made + program_bytes(made->program);
    made->device = device;
    made->in_place_on_host = problem->in_place;
    made->in_place_on_device = packed.in_place;
    *trip = made;
    return FFTMOD_OK;
}

/* Leaves what it has allocated in `in` and `out`, for the caller to free. */
static fftmod_status cross(const round_trip *trip, staging_lane *lane, const packing *out_layout,
                           const fftmod_call *call, cuda_address *in, cuda_address *out)
{
    TRY(device_allocate(trip->device, packing_bytes(&trip->in), lane->stream, in));
    if (!trip->in_place_on_device) {
        TRY(device_allocate(trip->device, packing_bytes(&trip->out), lane->stream, out));
    }
    cuda_address result = trip->in_place_on_device ? *in : *out;
    TRY(lane_upload(lane, &trip->in, call->in, *in, call));
    TRY(program_run(trip->program, *in, result, lane->stream));
    return lane_download(lane, out_layout, call->out, result, call);
}

static fftmod_status run_into(const round_trip *trip, const packing *out_layout,
                              const fftmod_call *call)
{
    staging_lane *lane = NULL;
    TRY(lane_acquire(trip->device, &lane));
    cuda_address in = 0;
    cuda_address out = 0;
    fftmod_status status = cross(trip, lane, out_layout, call, &in, &out);
    device_free(in, lane->stream);
    device_free(out, lane->stream);
    lane_release(lane);
    return status;
}

fftmod_status round_trip_run(const round_trip *trip, const fftmod_call *call)
{
    if (!trip->in_place_on_host) {
        return run_into(trip, &trip->out, call);
    }
    /* A download can fail half way, so the input is replaced only when all of it has arrived. */
    size_t count = trip->out.count;
    size_t size = trip->out.element_size;
    packing dense = {.element_size = size,
                     .count = count,
                     .rank = 1,
                     .length = {count},
                     .stride = {(ptrdiff_t)size}};
    fftmod_call aside = *call;
    aside.out = malloc(count * size);
    if (aside.out == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_status status = run_into(trip, &dense, &aside);
    if (status == FFTMOD_OK) {
        packing_move(&trip->out, UNPACK, call->out, aside.out, 0, count, call->threads);
    }
    free(aside.out);
    return status;
}

void round_trip_destroy(round_trip *trip)
{
    program_destroy(trip->program);
    free(trip);
}

void round_trip_describe(const round_trip *trip, FILE *text)
{
    fprintf(text, "upload %zu bytes to GPU %d\n", packing_bytes(&trip->in), trip->device->ordinal);
    schedule_describe(program_schedule(trip->program), text);
    fprintf(text, "download %zu bytes\n", packing_bytes(&trip->out));
}
