/* Refuses what no GPU can do, and hands each kind of problem to the file that chooses its steps. */
#include "gpu/schedule/schedule.h"

#include "gpu/schedule/callbacks.h"
#include "gpu/schedule/fourier.h"
#include "gpu/schedule/r2r.h"

/* Sizes in bytes cannot overflow below this many points. */
#define MAX_POINTS 0x1p56

fftmod_status schedule_create(const gpu_provider *provider, const fftmod_problem *problem,
                              array_alignment aligned, device_schedule *schedule)
{
    if (problem_points(problem) > MAX_POINTS) {
        return status_fail(FFTMOD_NO_MEMORY, "no GPU holds %g points", problem_points(problem));
    }
    if (problem->precision == PRECISION_LONG_DOUBLE || type_is_long_double(problem->in_type) ||
        type_is_long_double(problem->out_type) || problem->out_type < TYPE_HALF) {
        return status_fail(FFTMOD_INVALID, "the GPU computes in single or double precision only");
    }
    transform_task task;
    task_from_problem(problem, aligned.in, aligned.out, &task);
    *schedule = (device_schedule){.provider = provider, .precision = problem->precision};
    fftmod_status status =
        problem->callbacks != NULL  ? schedule_add_with_callbacks(schedule, problem, &task)
        : problem->kind == KIND_R2R ? schedule_add_r2r(schedule, problem, &task)
                                    : schedule_add_fourier(schedule, problem, &task);
    if (status != FFTMOD_OK) {
        schedule_destroy(schedule);
    }
    return status;
}
