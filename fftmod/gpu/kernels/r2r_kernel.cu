/* The kernel on either side of the real FFT in a cosine or sine transform. A thread writes one
 * value, from up to two of the same input line, so the arrays must not overlap. The arithmetic is
 * in double for both precisions. For NVRTC this text follows copy_kernel.cu. */
#ifndef DEVICE_SOURCE
#include "copy_kernel.cu"
#include "mix_job.h"
#endif

// clang-format off
DEVICE_SOURCE(

/* Where a line starts in both arrays, and which of its results is meant. */
struct line_position {
    address in, out, number;
};

template <typename Index> __device__ inline line_position locate_line(const mix_job &job, Index rest)
{
    line_position at = {job.in.start, job.out.start, 0};
    for (int d = 0; d < job.rank; d++) {
        const mix_dimension &dim = job.dims[d];
        address k = take_index(rest, dim.length, d + 1 == job.rank);
        at.in += k * dim.in_stride;
        at.out += k * dim.out_stride;
        at.number = d == job.line ? k : at.number;
    }
    return at;
}

__device__ inline long long nth(const mix_index &index, address i)
{
    return index.first + (long long)i * index.step;
}

__device__ inline address offset_of(const mix_side &side, address j)
{
    return j / 2 * side.pair_stride + j % 2 * side.stride;
}

__device__ inline void mix_one(const mix_job &job, const line_position &at)
{
    int r = 0;
    address i = at.number;
    while (i >= job.runs[r].count) {
        i -= job.runs[r++].count;
    }
    const mix_run &run = job.runs[r];
    double cosine = 1, sine = 0;
    if (run.terms == 2) {
        long long phase = nth(run.phase, i);
        phase -= 2 * phase > job.period ? job.period : 0; /* a smaller angle is rounded less */
        sincospi((double)(2 * phase) / (double)job.period, &sine, &cosine);
    }
    double sum = 0;
    for (int term = 0; term < run.terms; term++) {
        long long j = nth(run.from[term], i);
        if (j < job.in_length) {
            address from = at.in + offset_of(job.in, j);
            sum += (term == 0 ? cosine : sine) * load<double>(job.in.element, from, job.in.aligned).re;
        }
    }
    double value = run.amplitude * sum;
    address j = nth(run.to, i), to = at.out + offset_of(job.out, j);
    store(job.out.element, to, job.out.aligned, value, 0.0);
    if (job.imaginary_offset != 0) {
        store(job.out.element, to + job.imaginary_offset, job.out.aligned, 0.0, 0.0);
    } else if (job.mirror_length != 0 && j >= 2) {
        address mirror = at.out + offset_of(job.out, 2 * (job.mirror_length - j / 2) + j % 2);
        store(job.out.element, mirror, job.out.aligned, j % 2 == 0 ? value : -value, 0.0);
    }
}

extern "C" __global__ void mix_lines(const mix_job job)
{
    bool narrow = job.count >> 32 == 0;
    for (address i = first_of_thread(); i < job.count; i += threads_in_grid()) {
        mix_one(job, narrow ? locate_line(job, (unsigned)i) : locate_line(job, i));
    }
}

)
// clang-format on
