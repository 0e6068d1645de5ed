/* The cuFFT back end's table. Each entry borrows the device's context for as long as it runs. */
#include "common/backend.h"
#include "gpu/transfer/round_trip.h"
#include "gpu/transfer/staging.h"

/* Setting a GPU up takes some of its memory, so one that is full is passed over. */
static fftmod_status open_first_with_room(const fftmod_problem *problem, cuda_device **device)
{
    fftmod_status status = device_open(problem->device, device);
    uint64_t others = problem->devices & ~((uint64_t)1 << problem->device);
    for (; others != 0 && status == FFTMOD_NO_MEMORY; others &= others - 1) {
        status_take_message();
        status = device_open(__builtin_ctzll(others), device);
    }
    return status;
}

static fftmod_status make_plan(const fftmod_problem *problem, const fftmod_call *call,
                               fftmod_plan **plan)
{
    (void)call;
    cuda_device *device = NULL;
    TRY(open_first_with_room(problem, &device));
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    round_trip *trip = NULL;
    fftmod_status status = round_trip_create(device, problem, &trip);
    device_leave(pushed);
    *plan = (fftmod_plan *)trip;
    return status;
}

static fftmod_status execute(const fftmod_plan *plan, const fftmod_call *call)
{
    const round_trip *trip = (const round_trip *)plan;
    bool pushed = false;
    TRY(device_enter(trip->device, &pushed));
    fftmod_status status = round_trip_run(trip, call);
    device_leave(pushed);
    return status;
}

static void destroy(fftmod_plan *plan)
{
    round_trip_destroy((round_trip *)plan);
}

static void describe(const fftmod_plan *plan, FILE *text)
{
    round_trip_describe((const round_trip *)plan, text);
}

static void release_memory(void)
{
    if (session_device_count() > 0) {
        pipeline_free_stranded();
        lane_free_idle();
    }
    cuda_resident_backend.release_memory(); /* the pools are shared with it */
}

const fftmod_backend cuda_backend = {
    .name = "cuda",
    .make_plan = make_plan,
    .execute = execute,
    .destroy = destroy,
    .describe = describe,
    .release_memory = release_memory,
};
