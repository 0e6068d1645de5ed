/* A transform of device arrays as a list of cuFFT executions and launches. A schedule is plain
 * data: making and printing one needs no GPU. program.h runs it. */
#ifndef FFTMOD_GPU_SCHEDULE_SCHEDULE_H
#define FFTMOD_GPU_SCHEDULE_SCHEDULE_H

#include <stdio.h>

#include "gpu/kernels/copy.h"
#include "gpu/kernels/mix.h"
#include "gpu/schedule/layout.h"

typedef enum { STEP_COPY, STEP_MIX, STEP_FFT } step_kind;

typedef struct {
    step_kind kind;
    buffer_id from, to;
    union {
        copy_step copy;
        mix_job mix;
        fft_step fft;
    };
} schedule_step;

typedef struct {
    fftmod_precision precision;
    size_t buffer_bytes[BUFFER_COUNT]; /* of the scratch buffers; 0 for the caller's arrays */
    int step_count;
    schedule_step *steps;
} device_schedule;

/* Whether the first element of each array is at a multiple of the complex type's size. If it is
 * not, cuFFT is kept away from that array. */
typedef struct {
    bool in, out;
} array_alignment;

/* Chooses the steps with the fewest passes over memory. The problem's strides are those of the
 * arrays on the device, and need not be aligned. Its result may be of any floating type.
 * BUFFER_IN is never written. On failure nothing is left allocated. */
fftmod_status schedule_create(const fftmod_problem *problem, array_alignment aligned,
                              device_schedule *schedule);

void schedule_destroy(device_schedule *schedule);

/* Prints the steps, one per line. */
void schedule_describe(const device_schedule *schedule, FILE *text);

/* The rest is for the files that choose steps. */

fftmod_status schedule_append(device_schedule *schedule, const schedule_step *step);

/* Appends two steps if the batch must be split and leaves a remainder. */
fftmod_status schedule_append_fft(device_schedule *schedule, schedule_step step);

/* Makes a scratch buffer at least this large. */
void schedule_reserve(device_schedule *schedule, buffer_id buffer, size_t bytes);

/* Refuses a length that cuFFT cannot transform. */
fftmod_status schedule_check_length(size_t length, bool real);

/* Appends all the steps of a Fourier transform or a filter. */
fftmod_status schedule_add_fourier(device_schedule *schedule, const fftmod_problem *problem,
                                   array_alignment aligned);

/* Appends all the steps of a problem of KIND_R2R. */
fftmod_status schedule_add_trig(device_schedule *schedule, const fftmod_problem *problem);

#endif
