/* The arithmetic on frames before and after their transforms. Vectors run along a frame.
 *
 * Trends and averages are summed in double precision at least. A mean is then subtracted in two
 * parts, so that single precision loses no digits to an offset. */
#include "cpu/kernel/frames.h"

#include "cpu/kernel/samples.h"
#include "cpu/kernel/variant.h"

#if LANES == 1

typedef real wide_real;
typedef real wide;

INLINE wide load_wide(const real *x)
{
    return *x;
}

#else

typedef double wide_real;
typedef double wide __attribute__((vector_size(sizeof(vec))));

INLINE wide load_wide(const real *x)
{
    wide value;
    UNROLLED
    for (size_t i = 0; i < sizeof value / sizeof(double); i++) {
        value[i] = x[i];
    }
    return value;
}

#endif

#define WIDE_LANES (sizeof(wide) / sizeof(wide_real))
#define PRODUCT_VECTORS 4

INLINE real *row_of(frame_rows rows, size_t index)
{
    return (real *)(rows.data + (ptrdiff_t)index * rows.pitch);
}

/* Up to LANES values of one or two parts. Complex ones come in the order of a tile. */
INLINE cvec load_values(const real *x, size_t count, size_t parts)
{
    size_t first = smaller(count * parts, LANES);
    vec low = load_some((const char *)x, first);
    if (parts == 1) {
        return (cvec){.re = low};
    }
    return deinterleave(
        (interleaved){low, load_some((const char *)(x + first), 2 * count - first)});
}

INLINE void store_values(real *to, cvec x, size_t count, size_t parts)
{
    if (parts == 1) {
        store_some((char *)to, x.re, count);
        return;
    }
    size_t first = smaller(2 * count, LANES);
    interleaved pairs = interleave(x);
    store_some((char *)to, pairs.first, first);
    store_some((char *)(to + first), pairs.last, 2 * count - first);
}

INLINE cvec windowed(cvec x, const real *window, size_t count, size_t parts)
{
    cvec w = load_values(window, count, parts);
    return parts == 1 ? (cvec){.re = x.re * w.re} : multiply(x, w);
}

/* Each sample's distance from the middle of a frame of n is its index plus this. */
INLINE wide_real first_distance(size_t n)
{
    return (1 - (wide_real)n) / 2;
}

/* The sum of each part over a frame; if `weighted`, of each times its distance from the middle. */
INLINE void sum_frame(const real *x, size_t n, size_t parts, bool weighted, wide_real totals[2])
{
    wide_real each[2 * WIDE_LANES];
    wide distances[2];
    UNROLLED
    for (size_t i = 0; i < 2 * WIDE_LANES; i++) {
        size_t sample = i / parts;
        each[i] = first_distance(n) + (wide_real)sample;
    }
    memcpy(distances, each, sizeof distances);
    size_t samples_per_turn = 2 * WIDE_LANES / parts;
    wide sums[2] = {0};
    size_t j = 0;
    for (; j + 2 * WIDE_LANES <= n * parts; j += 2 * WIDE_LANES) {
        UNROLLED
        for (size_t i = 0; i < 2; i++) {
            wide values = load_wide(x + j + i * WIDE_LANES);
            sums[i] += weighted ? values * distances[i] : values;
            distances[i] += (wide_real)samples_per_turn;
        }
    }
    memcpy(each, sums, sizeof each);
    wide_real even = 0;
    wide_real odd = 0;
    UNROLLED
    for (size_t i = 0; i < WIDE_LANES; i++) {
        even += each[2 * i];
        odd += each[2 * i + 1];
    }
    totals[0] = parts == 1 ? even + odd : even;
    totals[1] = odd;
    for (j /= parts; j < n; j++) {
        wide_real weight = weighted ? first_distance(n) + (wide_real)j : 1;
        for (size_t part = 0; part < parts; part++) {
            totals[part] += weight * x[j * parts + part];
        }
    }
}

/* The line mean + remainder + slope * distance from the middle, for each part. */
typedef struct {
    real mean[2], remainder[2], slope[2];
} trend_line;

INLINE trend_line fit_trend(const real *x, size_t n, size_t parts, bool linear)
{
    trend_line trend = {0};
    wide_real length = (wide_real)n;
    wide_real totals[2];
    sum_frame(x, n, parts, false, totals);
    for (size_t part = 0; part < parts; part++) {
        wide_real mean = totals[part] / length;
        trend.mean[part] = (real)mean;
        trend.remainder[part] = (real)(mean - trend.mean[part]);
    }
    if (linear && n > 1) {
        sum_frame(x, n, parts, true, totals);
        for (size_t part = 0; part < parts; part++) {
            trend.slope[part] = (real)(totals[part] / (length * (length * length - 1) / 12));
        }
    }
    return trend;
}

/* The samples of a frame that stay together when it is shifted, and where they go. */
typedef struct {
    size_t first, end, place;
} frame_part;

INLINE frame_part part_of_frame(const frame_job *job, int which)
{
    return which == 0 ? (frame_part){0, job->shift, job->transform_length - job->shift}
                      : (frame_part){job->shift, job->frame_length, 0};
}

#define INDEX_OF(lane) (lane)

INLINE cvec detrended(cvec x, const trend_line *trend, real distance, size_t parts, bool linear)
{
    x = (cvec){x.re - trend->mean[0] - trend->remainder[0],
               x.im - trend->mean[1] - trend->remainder[1]};
    if (!linear) {
        return x;
    }
    vec lanes = {EACH_LANE(INDEX_OF)};
    vec distances = distance + (parts == 1 ? lanes : to_tile_order(lanes));
    return (cvec){x.re - trend->slope[0] * distances, x.im - trend->slope[1] * distances};
}

INLINE void prepare_frame(const frame_job *job, const real *x, real *to, size_t parts, bool linear)
{
    const real *window = job->window;
    size_t n = job->frame_length;
    trend_line trend = job->trend == TREND_NONE ? (trend_line){0} : fit_trend(x, n, parts, linear);
    for (int which = 0; which < 2; which++) {
        frame_part part = part_of_frame(job, which);
        real *next = to + part.place * parts;
        wide_real distance = first_distance(n) + (wide_real)part.first;
        size_t j = part.first;
        for (; j + LANES <= part.end; j += LANES, next += LANES * parts, distance += LANES) {
            cvec values = load_values(x + j * parts, LANES, parts);
            values = detrended(values, &trend, (real)distance, parts, linear);
            store_values(next, windowed(values, window + j * parts, LANES, parts), LANES, parts);
        }
        if (j < part.end) {
            size_t rest = part.end - j;
            cvec values = load_values(x + j * parts, rest, parts);
            values = detrended(values, &trend, (real)distance, parts, linear);
            store_values(next, windowed(values, window + j * parts, rest, parts), rest, parts);
        }
    }
}

static void prepare(const frame_job *job, frame_rows samples, frame_rows frames, size_t count)
{
    bool linear = job->trend == TREND_LINEAR;
    for (size_t i = 0; i < count; i++) {
        const real *x = row_of(samples, i);
        real *to = row_of(frames, i);
        if (job->two_sided) {
            prepare_frame(job, x, to, 2, linear);
        } else if (linear) {
            prepare_frame(job, x, to, 1, true);
        } else {
            prepare_frame(job, x, to, 1, false);
        }
    }
}

INLINE void add_windowed(const real *x, const real *window, real *sums, size_t count, size_t parts)
{
    cvec values = windowed(load_values(x, count, parts), window, count, parts);
    store_values(sums, add(load_values(sums, count, parts), values), count, parts);
}

INLINE void overlap_frame(const frame_job *job, const real *frame, real *sums, size_t parts)
{
    const real *window = job->window;
    for (int which = 0; which < 2; which++) {
        frame_part part = part_of_frame(job, which);
        const real *next = frame + part.place * parts;
        size_t j = part.first;
        for (; j + LANES <= part.end; j += LANES, next += LANES * parts) {
            add_windowed(next, window + j * parts, sums + j * parts, LANES, parts);
        }
        if (j < part.end) {
            add_windowed(next, window + j * parts, sums + j * parts, part.end - j, parts);
        }
    }
}

static void overlap(const frame_job *job, frame_rows frames, frame_rows samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (job->two_sided) {
            overlap_frame(job, row_of(frames, i), row_of(samples, i), 2);
        } else {
            overlap_frame(job, row_of(frames, i), row_of(samples, i), 1);
        }
    }
}

INLINE void square_bins(const real *x, const real *y, real *to, size_t k, size_t count, bool cross)
{
    cvec a = load_values(x + 2 * k, count, 2);
    if (cross) {
        cvec b = load_values(y + 2 * k, count, 2);
        store_values(to + 2 * k, multiply(conjugate(a), b), count, 2);
    } else {
        store_some((char *)(to + k), to_memory_order(a.re * a.re + a.im * a.im), count);
    }
}

static void square(const frame_job *job, frame_rows x, frame_rows y, frame_rows to, size_t count)
{
    size_t bins = job_bins(job);
    bool cross = job->operation == FRAMES_CROSS;
    for (size_t i = 0; i < count; i++) {
        size_t k = 0;
        for (; k + LANES <= bins; k += LANES) {
            square_bins(row_of(x, i), row_of(y, i), row_of(to, i), k, LANES, cross);
        }
        square_bins(row_of(x, i), row_of(y, i), row_of(to, i), k, bins - k, cross);
    }
}

static void scale(frame_rows rows, size_t reals, double factor, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *next = (char *)row_of(rows, i);
        size_t rest = reals;
        for (; rest >= LANES; rest -= LANES, next += sizeof(vec)) {
            store(next, load(next) * (real)factor);
        }
        store_some(next, load_some(next, rest) * (real)factor, rest);
    }
}

static void add_products(frame_rows a, frame_rows b, size_t reals, void *sums, size_t count)
{
    for (size_t j = 0; j < reals; j += PRODUCT_VECTORS * WIDE_LANES) {
        wide products[PRODUCT_VECTORS] = {0};
        for (size_t row = 0; row < count; row++) {
            UNROLLED
            for (size_t i = 0; i < PRODUCT_VECTORS; i++) {
                size_t at = j + i * WIDE_LANES;
                products[i] += load_wide(row_of(a, row) + at) * load_wide(row_of(b, row) + at);
            }
        }
        UNROLLED
        for (size_t i = 0; i < PRODUCT_VECTORS; i++) {
            ((wide *)sums)[j / WIDE_LANES + i] += products[i];
        }
    }
}

static void add_sums(const void *more, size_t reals, void *sums)
{
    for (size_t i = 0; i < reals / WIDE_LANES; i++) {
        ((wide *)sums)[i] += ((const wide *)more)[i];
    }
}

static void finish_means(const frame_job *job, const void *sums, size_t reals, void *means)
{
    size_t parts = job_mean_parts(job);
    size_t bins = job_bins(job);
    size_t paired = job_paired_bins(job);
    wide_real single = 1 / (wide_real)job->frames;
    wide_real doubled = single * job->gain;
    for (size_t k = 0; k < bins; k++) {
        const wide_real *sum = (const wide_real *)sums + 2 * k;
        wide_real *mean = (wide_real *)means + parts * k;
        wide_real factor = k >= 1 && k <= paired ? doubled : single;
        mean[0] = factor * (sum[SUM_XY * reals] + sum[SUM_XY * reals + 1]);
        if (parts > 1) {
            mean[1] = factor * (sum[SUM_X_NEXT * reals] - sum[SUM_NEXT_Y * reals]);
        }
        if (parts > 2) {
            mean[2] = factor * (sum[SUM_X_POWER * reals] + sum[SUM_X_POWER * reals + 1]);
            mean[3] = factor * (sum[SUM_Y_POWER * reals] + sum[SUM_Y_POWER * reals + 1]);
        }
    }
}

static void round_to_single(const void *from, size_t reals, char *to)
{
    const real *values = from;
    size_t done = 0;
    for (; done + LANES <= reals; done += LANES) {
        float rounded[LANES];
        for (size_t i = 0; i < LANES; i++) {
            rounded[i] = (float)values[done + i];
        }
        memcpy(to + done * sizeof(float), rounded, sizeof rounded);
    }
    for (; done < reals; done++) {
        float rounded = (float)values[done];
        memcpy(to + done * sizeof(float), &rounded, sizeof rounded);
    }
}

const frame_kernel OF_KERNEL(frames) = {
    .convert = convert,
    .gather = gather,
    .round = round_to_single,
    .prepare = prepare,
    .overlap = overlap,
    .square = square,
    .scale = scale,
    .add_products = add_products,
    .add_sums = add_sums,
    .finish_means = finish_means,
};
