/* Expresses a strided transform in cuFFT's advanced layout, where that can be done. */
#ifndef FFTMOD_GPU_SCHEDULE_LAYOUT_H
#define FFTMOD_GPU_SCHEDULE_LAYOUT_H

#include "common/problem.h"

#define CUFFT_MAX_RANK 3
/* From here on cuFFT takes only some lengths, so executions are kept smaller where possible. */
#define CUFFT_HUGE ((size_t)1 << 31)

/* Bit d stands for dimension d of a problem. */
typedef uint64_t axis_set;

static inline axis_set axis_bit(int dimension)
{
    return dimension < 0 ? 0 : (axis_set)1 << dimension;
}

static inline axis_set first_axes(int count)
{
    return count == PROBLEM_MAX_RANK ? ~(axis_set)0 : axis_bit(count) - 1;
}

typedef enum { BUFFER_IN, BUFFER_OUT, BUFFER_SCRATCH_A, BUFFER_SCRATCH_B, BUFFER_COUNT } buffer_id;

static inline buffer_id other_scratch(buffer_id in_use)
{
    return in_use == BUFFER_SCRATCH_A ? BUFFER_SCRATCH_B : BUFFER_SCRATCH_A;
}

/* An array in device memory, with the dimensions of a problem. */
typedef struct {
    buffer_id buffer;
    fftmod_type type;
    size_t extent[PROBLEM_MAX_RANK];    /* values that it holds */
    ptrdiff_t stride[PROBLEM_MAX_RANK]; /* bytes */
} device_view;

/* Element (x, y, z) of signal b is at b*distance + ((x*embed[1] + y)*embed[2] + z)*stride. */
typedef struct {
    fftmod_type type;
    long long embed[CUFFT_MAX_RANK];
    long long stride, distance; /* elements */
} fft_side;

typedef struct {
    size_t count;
    ptrdiff_t in_step, out_step; /* bytes */
} fft_loop;

/* One cuFFT plan. It has a single batch stride, so further batch dimensions are looped over. */
typedef struct {
    int direction; /* CUFFT_FORWARD or CUFFT_INVERSE */
    int rank;
    long long lengths[CUFFT_MAX_RANK]; /* the first varies slowest */
    long long batch;
    fft_side in, out;
    ptrdiff_t in_offset, out_offset; /* bytes from the start of the buffers */
    int loop_count;
    fft_loop loops[PROBLEM_MAX_RANK];
} fft_step;

/* cuFFT computes a batch of real transforms of odd length two at a time, as the parts of one
 * complex transform. A NaN or a far larger signal then spoils its partner, so such a batch is never
 * run. */
static inline bool cufft_pairs_signals(size_t real_length, size_t batch)
{
    return real_length % 2 != 0 && batch > 1;
}

/* Lists the members of `axes` by rising |stride|, and returns how many there are. */
int layout_order(const ptrdiff_t *stride, axis_set axes, int *order);

/* Finds the plan that takes `from` to `to` over the most of the `pending` dimensions, and returns
 * those; 0 if none fits. If one view is real, `halved` is the real dimension; otherwise it is -1.
 * Both views start at an aligned address. The caller sets the direction. No execution of the plan
 * has gaps in its output, even after layout_split_batch(). */
axis_set layout_choose(const fftmod_problem *problem, const device_view *from,
                       const device_view *to, axis_set pending, int halved, fft_step *step);

/* Cuts a batch of CUFFT_HUGE points or more into a loop over smaller ones. Returns whether that
 * leaves a remainder, which is then described in `rest`. */
bool layout_split_batch(fft_step *step, fft_step *rest);

size_t layout_executions(const fft_step *step);

#endif
