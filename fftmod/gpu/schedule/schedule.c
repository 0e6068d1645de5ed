/* Holds a list of steps, and hands each kind of problem to the file that chooses them. */
#include "gpu/schedule/schedule.h"

#include <stdlib.h>

/* Sizes in bytes cannot overflow below this many points. */
#define MAX_POINTS 0x1p56

fftmod_status schedule_append(device_schedule *schedule, const schedule_step *step)
{
    schedule_step *steps = realloc(schedule->steps, (schedule->step_count + 1U) * sizeof *steps);
    if (steps == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    schedule->steps = steps;
    steps[schedule->step_count++] = *step;
    return FFTMOD_OK;
}

fftmod_status schedule_append_fft(device_schedule *schedule, schedule_step step)
{
    schedule_step rest = step;
    bool has_rest = layout_split_batch(&step.fft, &rest.fft);
    TRY(schedule_append(schedule, &step));
    return has_rest ? schedule_append(schedule, &rest) : FFTMOD_OK;
}

void schedule_reserve(device_schedule *schedule, buffer_id buffer, size_t bytes)
{
    if (bytes > schedule->buffer_bytes[buffer]) {
        schedule->buffer_bytes[buffer] = bytes;
    }
}

/* NVIDIA's manuals disagree on what a huge length must be; this is the stricter of each. */
static bool huge_length_is_allowed(size_t length, bool real)
{
    if (real && length % 2 != 0) {
        return false;
    }
    for (size_t factor = 2; factor <= 17; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

fftmod_status schedule_check_length(size_t length, bool real)
{
    if (length >= CUFFT_HUGE && !huge_length_is_allowed(length, real)) {
        return status_fail(FFTMOD_INVALID,
                           "cuFFT cannot transform length %zu: from 2**31 on, a length must "
                           "have no prime factor above 17, and be even for real data",
                           length);
    }
    return FFTMOD_OK;
}

fftmod_status schedule_create(const fftmod_problem *problem, array_alignment aligned,
                              device_schedule *schedule)
{
    if (problem_points(problem) > MAX_POINTS) {
        return status_fail(FFTMOD_NO_MEMORY, "no GPU holds %g points", problem_points(problem));
    }
    if (problem->precision == PRECISION_LONG_DOUBLE || type_is_long_double(problem->in_type) ||
        type_is_long_double(problem->out_type) || problem->out_type < TYPE_HALF) {
        return status_fail(FFTMOD_INVALID, "the GPU computes in single or double precision only");
    }
    *schedule = (device_schedule){.precision = problem->precision};
    fftmod_status status = problem->kind == KIND_R2R
                               ? schedule_add_trig(schedule, problem)
                               : schedule_add_fourier(schedule, problem, aligned);
    if (status != FFTMOD_OK) {
        schedule_destroy(schedule);
    }
    return status;
}

void schedule_destroy(device_schedule *schedule)
{
    free(schedule->steps);
    *schedule = (device_schedule){0};
}
