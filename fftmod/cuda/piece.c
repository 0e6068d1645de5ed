/* Puts a device program between the two transfers of a piece. */
#include "cuda/piece.h"

fftmod_status piece_plan_create(const cuda_device *device, const fftmod_problem *problem,
                                piece_plan *plan)
{
    fftmod_problem packed;
    packing_plan(problem, &plan->in, &plan->out, &packed);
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

size_t piece_device_bytes(const piece_plan *plan)
{
    return packing_bytes(&plan->in) + (plan->in_place ? 0 : packing_bytes(&plan->out)) +
           program_run_bytes(plan->program);
}

void piece_describe(const piece_plan *plan, const cuda_device *device, FILE *text)
{
    fprintf(text, "upload %zu bytes to GPU %d\n", packing_bytes(&plan->in), device->ordinal);
    schedule_describe(program_schedule(plan->program), text);
    fprintf(text, "download %zu bytes\n", packing_bytes(&plan->out));
}

static cuda_address result_address(const piece_flight *flight)
{
    return flight->plan->in_place ? flight->in : flight->out;
}

fftmod_status piece_start(const piece_plan *plan, staging_lane *lane, const fftmod_call *call,
                          piece_flight *flight)
{
    *flight = (piece_flight){.plan = plan, .destination = call->out};
    TRY(device_allocate(lane->device, packing_bytes(&plan->in), lane->stream, &flight->in));
    if (!plan->in_place) {
        TRY(device_allocate(lane->device, packing_bytes(&plan->out), lane->stream, &flight->out));
    }
    TRY(lane_upload(lane, &plan->in, call->in, flight->in, call));
    TRY(program_run(plan->program, flight->in, result_address(flight), lane->stream));
    return lane_start_download(lane, &plan->out, result_address(flight));
}

fftmod_status piece_finish(const piece_flight *flight, staging_lane *lane, const fftmod_call *call)
{
    return lane_finish_download(lane, &flight->plan->out, flight->destination,
                                result_address(flight), call);
}

void piece_free(piece_flight *flight, const staging_lane *lane)
{
    device_free(flight->in, lane->stream);
    device_free(flight->out, lane->stream);
    *flight = (piece_flight){0};
}
