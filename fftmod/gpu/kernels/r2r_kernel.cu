/* The kernel on either side of the real FFT in a DCT or DST. A thread writes one value, from up to
 * two of the same input line, so the arrays must not overlap. It is compiled in the widest
 * precision that the device has, and serves data of both. */
// clang-format off
DEVICE_SOURCE(

DEVICE_FUNCTION int64_t nth(const r2r_job_index *index, uint64_t i)
{
    return index->first + (int64_t)i * index->increment;
}

DEVICE_FUNCTION int64_t offset_of(const r2r_side *side, uint64_t j)
{
    return (int64_t)(j / 2 * side->pair_stride + j % 2 * side->stride);
}

/* Gives result `i` of the line that starts at `in` and `out`, counting through the runs. */
DEVICE_FUNCTION void process(const r2r_job *job, GLOBAL const char *in, GLOBAL char *out, uint64_t i)
{
    const r2r_line *line = &job->line;
    r2r_job_run run = line->runs[0];
    real_bits amplitude = job->amplitudes[0];
    UNROLLED
    for (int r = 1; r < R2R_JOB_RUNS; r++) {
        if (i >= run.count) {
            i -= run.count;
            run = line->runs[r];
            amplitude = job->amplitudes[r];
        }
    }
    real cosine = 1, sine = 0;
    if (run.terms == 2) {
        int64_t phase = nth(&run.phase, i);
        phase -= 2 * phase > line->period ? line->period : 0; /* a smaller angle is rounded less */
        real half_turns = (real)(2 * phase) / (real)line->period;
        SINCOSPI(half_turns, &sine, &cosine);
    }
    real sum = 0;
    for (int term = 0; term < run.terms; term++) {
        int64_t j = term == 0 ? nth(&run.from[0], i) : nth(&run.from[1], i);
        if (j < line->in_length) {
            real x = load_real(line->in.element, in + offset_of(&line->in, j), line->in.aligned);
            sum += (term == 0 ? cosine : sine) * x;
        }
    }
    real value = real_from_bits(amplitude) * sum;
    const r2r_side *side = &line->out;
    uint64_t j = nth(&run.to, i);
    GLOBAL char *to = out + offset_of(side, j);
    store_real(side->element, to, side->aligned, value);
    if (line->imaginary_offset != 0) {
        store_real(side->element, to + line->imaginary_offset, side->aligned, 0);
    } else if (line->mirror_length != 0 && j >= 2) {
        GLOBAL char *mirror = out + offset_of(side, 2 * (line->mirror_length - j / 2) + j % 2);
        store_real(side->element, mirror, side->aligned, j % 2 == 0 ? value : -value);
    }
}

KERNEL void r2r_lines(GLOBAL const char *in, GLOBAL char *out, const r2r_job job)
{
    for (uint64_t i = first_of_thread(); i < job.count; i += threads_in_grid()) {
        uint64_t rest = i, in_offset = job.in_offset, out_offset = job.out_offset, result = 0;
        for (int d = 0; d < job.rank; d++) {
            const r2r_dimension dim = PARAMETER_AT(job.dims, d);
            uint64_t k = take_index(&rest, job.count, dim.length, d + 1 == job.rank);
            in_offset += k * dim.in_stride;
            out_offset += k * dim.out_stride;
            result = d == job.axis ? k : result;
        }
        process(&job, in + (int64_t)in_offset, out + (int64_t)out_offset, result);
    }
}

)
// clang-format on
