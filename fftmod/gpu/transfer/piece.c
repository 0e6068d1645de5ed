/* Puts a device program between the two transfers of a piece. */
#include "gpu/transfer/piece.h"

fftmod_status piece_plan_create(const cuda_device *device, const fftmod_problem *problem,
                                piece_plan *plan)
{
    fftmod_problem packed;
    packing_plan(problem, &plan->in, &plan->out, &packed);
    packing_plan_response(&packed, &plan->response);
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
           packing_bytes(&plan->response) + program_run_bytes(plan->program);
}

void piece_describe(const piece_plan *plan, const cuda_device *device, FILE *text)
{
    fprintf(text, "upload %zu bytes to GPU %d\n", packing_bytes(&plan->in), device->ordinal);
    if (plan->response.count > 0) {
        fprintf(text, "upload %zu bytes of response\n", packing_bytes(&plan->response));
    }
    schedule_describe(program_schedule(plan->program), text);
    fprintf(text, "download %zu bytes\n", packing_bytes(&plan->out));
}

static cuda_address result_address(const piece_flight *flight)
{
    return flight->plan->in_place ? flight->in : flight->out;
}

/* Pieces of two shapes pack the same values only if the response is broadcast along the cut. */
static fftmod_status provide_response(piece_flight *flight, staging_lane *lane,
                                      const fftmod_call *call)
{
    const packing *layout = &flight->plan->response;
    if (layout->count == 0 || (flight->response_source == call->multipliers[AT_SPECTRUM] &&
                               flight->response_count == layout->count)) {
        return FFTMOD_OK;
    }
    device_free(flight->response, lane->stream);
    flight->response = 0;
    flight->response_source = call->multipliers[AT_SPECTRUM];
    flight->response_count = layout->count;
    TRY(device_allocate(lane->device, packing_bytes(layout), lane->stream, &flight->response));
    return lane_upload(lane, layout, call->multipliers[AT_SPECTRUM], flight->response, call);
}

fftmod_status piece_start(const piece_plan *plan, staging_lane *lane, const fftmod_call *call,
                          piece_flight *flight)
{
    flight->plan = plan;
    flight->destination = call->out;
    TRY(provide_response(flight, lane, call));
    TRY(device_allocate(lane->device, packing_bytes(&plan->in), lane->stream, &flight->in));
    if (!plan->in_place) {
        TRY(device_allocate(lane->device, packing_bytes(&plan->out), lane->stream, &flight->out));
    }
    TRY(lane_upload(lane, &plan->in, call->in, flight->in, call));
    device_arrays arrays = {flight->in, result_address(flight), flight->response};
    TRY(program_run(plan->program, arrays, lane->stream));
    return lane_start_download(lane, &plan->out, result_address(flight));
}

static void free_input_and_result(piece_flight *flight, const staging_lane *lane)
{
    device_free(flight->in, lane->stream);
    device_free(flight->out, lane->stream);
    flight->in = flight->out = 0;
}

fftmod_status piece_finish(piece_flight *flight, staging_lane *lane, const fftmod_call *call)
{
    TRY(lane_finish_download(lane, &flight->plan->out, flight->destination, result_address(flight),
                             call));
    free_input_and_result(flight, lane);
    return FFTMOD_OK;
}

void piece_free(piece_flight *flight, const staging_lane *lane)
{
    free_input_and_result(flight, lane);
    device_free(flight->response, lane->stream);
    *flight = (piece_flight){0};
}
