/* Type 1 extends the line evenly or oddly. Type 2 is Makhoul's: the even samples and then the odd
 * ones in reverse have a spectrum V, and exp(-i pi k / 2n) V[k] holds results k and n - k. Type 3
 * is that backwards. In both, sines are cosines with the odd samples negated and the frequencies
 * reversed. Type 4 rotates pairs of values on either side of an FFT of its own length. */
#include "common/r2r.h"

#include <assert.h>

static void add(r2r_processing *processing, r2r_run run)
{
    if (run.count > 0) {
        assert(processing->count < R2R_MAX_RUNS);
        processing->runs[processing->count++] = run;
    }
}

static void add_copy(r2r_processing *processing, ptrdiff_t count, r2r_index to, r2r_index from,
                     exact_scale amplitude)
{
    add(processing, (r2r_run){(size_t)count, 1, to, {from}, .amplitude = amplitude});
}

static void add_zeros(r2r_processing *processing, ptrdiff_t count, r2r_index to)
{
    add(processing, (r2r_run){.count = (size_t)count, .to = to, .amplitude = UNIT_SCALE});
}

static r2r_index at(ptrdiff_t first, ptrdiff_t stride)
{
    return (r2r_index){first, stride};
}

/* One transform. The root of `edge` weights the samples or results that orthogonalizing affects. */
typedef struct {
    ptrdiff_t n;
    bool sine;
    exact_scale scale;
    double edge;
} r2r_line;

static exact_scale negated_if(bool negates, exact_scale scale)
{
    return scale_times(scale, negates ? -1 : 1);
}

static void extend_evenly(r2r_reduction *reduction, r2r_line line)
{
    ptrdiff_t last = line.n - 1;
    add_copy(&reduction->before, 2, at(0, last), at(0, last),
             scale_times_root(UNIT_SCALE, line.edge));
    add_copy(&reduction->before, last - 1, at(1, 1), at(1, 1), UNIT_SCALE);
    add_copy(&reduction->before, last - 1, at(2 * last - 1, -1), at(1, 1), UNIT_SCALE);
    add_copy(&reduction->after, 2, at(0, last), at(0, 2 * last),
             scale_times_root(line.scale, 1 / line.edge));
    add_copy(&reduction->after, last - 1, at(1, 1), at(2, 2), line.scale);
}

static void extend_oddly(r2r_reduction *reduction, r2r_line line)
{
    add_zeros(&reduction->before, 2, at(0, line.n + 1));
    add_copy(&reduction->before, line.n, at(1, 1), at(0, 1), UNIT_SCALE);
    add_copy(&reduction->before, line.n, at(2 * line.n + 1, -1), at(0, 1),
             scale_times(UNIT_SCALE, -1));
    add_copy(&reduction->after, line.n, at(0, 1), at(3, 2), scale_times(line.scale, -1));
}

static r2r_index frequencies(r2r_line line, ptrdiff_t first, ptrdiff_t stride)
{
    return line.sine ? at(line.n - 1 - first, -stride) : at(first, stride);
}

static void analyse(r2r_reduction *reduction, r2r_line line)
{
    ptrdiff_t n = line.n;
    add_copy(&reduction->before, (n + 1) / 2, at(0, 1), at(0, 2), UNIT_SCALE);
    add_copy(&reduction->before, n / 2, at(n - 1, -1), at(1, 2), negated_if(line.sine, UNIT_SCALE));

    r2r_run run = {
        (size_t)n / 2, 2, frequencies(line, 1, 1), {at(2, 2), at(3, 2)}, scale_times(line.scale, 2),
        at(1, 1)};
    add_copy(&reduction->after, 1, frequencies(line, 0, 0), at(0, 0),
             scale_times_root(run.amplitude, 1 / line.edge));
    add(&reduction->after, run);
    run.count = (size_t)(n - 1) / 2;
    run.to = frequencies(line, n - 1, -1);
    run.phase.first += 3 * n; /* a quarter turn back */
    add(&reduction->after, run);
}

/* With a = pi (2k + 1 - n) / 4n, let G be the spectrum of x[k] cos a + x[n - 1 - k] sin a. Then
 * results 2j and 2j - 1 are the real parts of 2 G[j] exp(-i pi (j / n +- 1/4)). Sines are cosines
 * with the samples reversed and the odd results negated. Where an angle would be negative, it is
 * half a turn more and its amplitude is negated. */
static void rotate_pairs(r2r_reduction *reduction, r2r_line line)
{
    ptrdiff_t n = line.n;
    add(&reduction->before, (r2r_run){(size_t)n,
                                      2,
                                      at(0, 1),
                                      {frequencies(line, 0, 1), frequencies(line, n - 1, -1)},
                                      scale_times(UNIT_SCALE, -1),
                                      at(3 * n + 1, 2)});

    add_copy(&reduction->after, 1, at(0, 0), at(0, 0), scale_times_root(line.scale, 2));
    r2r_run run = {(size_t)(n - 1) / 2,        2,           at(2, 2), {at(2, 2), at(3, 2)},
                   scale_times(line.scale, 2), at(n + 4, 4)};
    add(&reduction->after, run);
    run.count = (size_t)n / 2;
    run.to.first = 1;
    run.amplitude = negated_if(!line.sine, run.amplitude);
    run.phase.first += 2 * n;
    add(&reduction->after, run);
}

static void synthesise(r2r_reduction *reduction, r2r_line line)
{
    ptrdiff_t n = line.n;
    add_copy(&reduction->before, 1, at(0, 0), frequencies(line, 0, 0),
             scale_times_root(UNIT_SCALE, line.edge));
    add_zeros(&reduction->before, 2 - n % 2, at(1, n)); /* bins 0 and n/2 are real */
    r2r_run run = {(size_t)n / 2, 2,
                   at(2, 2),      {frequencies(line, 1, 1), frequencies(line, n - 1, -1)},
                   UNIT_SCALE,    at(1, 1)};
    add(&reduction->before, run);
    run.count = (size_t)(n - 1) / 2;
    run.to.first++;
    run.phase.first += 3 * n;
    add(&reduction->before, run);

    add_copy(&reduction->after, (n + 1) / 2, at(0, 2), at(0, 1), line.scale);
    add_copy(&reduction->after, n / 2, at(1, 2), at(n - 1, -1), negated_if(line.sine, line.scale));
}

size_t r2r_logical_length(unsigned variant, size_t n)
{
    return 2 * ((variant & R2R_TYPE) != 1 ? n : (variant & R2R_SINE) != 0 ? n + 1 : n - 1);
}

r2r_reduction r2r_reduce(unsigned variant, size_t n, fftmod_scaling scaling)
{
    unsigned type = variant & R2R_TYPE;
    size_t logical = r2r_logical_length(variant, n);
    assert(type >= 1 && type <= 4 && logical > 0);
    r2r_line line = {
        .n = (ptrdiff_t)n,
        .sine = (variant & R2R_SINE) != 0,
        .scale = scale_for(scaling, (double)logical),
        .edge = (variant & R2R_ORTHOGONAL) != 0 ? 2 : 1,
    };
    r2r_reduction reduction = {
        .kind = type == 3 ? KIND_C2R : KIND_R2C,
        .length = type == 1 ? logical : n,
    };
    reduction.period = type == 1 ? 1 : type == 4 ? 8 * n : 4 * n;
    if (type == 1) {
        (line.sine ? extend_oddly : extend_evenly)(&reduction, line);
    } else {
        (type == 2 ? analyse : type == 3 ? synthesise : rotate_pairs)(&reduction, line);
    }
    return reduction;
}
