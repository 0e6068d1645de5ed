/* Transforms of short rows, strip by strip. The butterflies are forward: a backward transform
 * conjugates its complex sides as it loads and stores them. */
#include "cpu/kernel/short_rows.h"

#if LANES == 1

void OF_KERNEL(run_rows)(const row_work *work, const operands *at, size_t first, size_t last)
{
    (void)work, (void)at, (void)first, (void)last;
}

#else

#include "cpu/kernel/butterflies.h"
#include "cpu/kernel/lanes.h"
#include "cpu/kernel/strip_io.h"

/* How far ahead of its loads and stores a codelet prefetches. */
#define CODELET_LOOKAHEAD 2048

/* clang-format off */
#define EACH_RADIX(f) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16)
/* clang-format on */

/* Whole strips of the kernel's own type. */
typedef struct {
    const row_work *work;
    const char *in;
    char *out;
    size_t count;
    vec *scratch;
} strips;

typedef void strip_method(const strips *job);

INLINE strip input_of(const strips *job, fftmod_kind kind, size_t reals)
{
    bool conjugates = (kind == KIND_C2C || kind == KIND_C2R) && job->work->backward;
    return (strip){(char *)job->in, reals, {1, conjugates ? -1 : 1}, 0};
}

INLINE strip output_of(const strips *job, fftmod_kind kind, size_t reals)
{
    bool conjugates = (kind == KIND_C2C || kind == KIND_R2C) && job->work->backward;
    real scale = (real)job->work->scale;
    return (strip){job->out, reals, {scale, conjugates ? -scale : scale}, 0};
}

INLINE void next_strip(strip *side)
{
    side->origin += side->reals * sizeof(vec);
}

/* A whole butterfly on values in registers. */
INLINE void dft_in_order(cvec *x, int radix)
{
    int first = first_factor(radix);
    int second = radix / first;
    cvec y[MAX_INLINE_RADIX];
    UNROLLED
    for (int i = 0; i < radix; i++) {
        y[i] = x[input_index(radix, i / first, i % first)];
    }
    UNROLLED
    for (int group = 0; group < second; group++) {
        simple_dft(y + group * first, 1, first);
    }
    if (!has_coprime_factors(radix)) {
        UNROLLED
        for (int i = first; i < radix; i++) {
            y[i] = turn(y[i], i / first * (i % first), radix);
        }
    }
    UNROLLED
    for (int group = 0; group < first; group++) {
        simple_dft(y + group, first, second);
    }
    UNROLLED
    for (int i = 0; i < radix; i++) {
        x[output_index(radix, i % first, i / first)] = y[i];
    }
}

/* Sample j of the complex sequence that a row of length n stands for. */
INLINE cvec sample_of(const vec *row, fftmod_kind kind, int n, int j)
{
    if (kind == KIND_R2C) {
        return (cvec){.re = row[j]};
    }
    if (kind == KIND_C2R && (j == 0 || 2 * j == n)) {
        return (cvec){.re = row[2 * j]};
    }
    return kind == KIND_C2R && 2 * j > n ? (cvec){row[2 * (n - j)], -row[2 * (n - j) + 1]}
                                         : (cvec){row[2 * j], row[2 * j + 1]};
}

INLINE void put_result(vec *row, fftmod_kind kind, int n, int k, cvec result)
{
    if (kind == KIND_C2R) {
        row[k] = result.re;
    } else if (kind == KIND_C2C || 2 * k <= n) {
        row[2 * k] = result.re;
        row[2 * k + 1] = kind == KIND_R2C && (k == 0 || 2 * k == n) ? (vec){0} : result.im;
    }
}

/* A real codelet is the complex one, less what the compiler finds to be constant or unused. */
INLINE void codelet(const strips *job, fftmod_kind kind, int n)
{
    size_t complex_reals = kind == KIND_C2C ? 2 * n : n / 2 * 2 + 2;
    strip from = input_of(job, kind, kind == KIND_R2C ? (size_t)n : complex_reals);
    strip to = output_of(job, kind, kind == KIND_C2R ? (size_t)n : complex_reals);
    for (size_t left = job->count; left > 0; left--, next_strip(&from), next_strip(&to)) {
        vec row[2 * MAX_INLINE_RADIX];
        cvec x[MAX_INLINE_RADIX];
        from.ahead = (uintptr_t)from.origin + CODELET_LOOKAHEAD;
        to.ahead = (uintptr_t)to.origin + CODELET_LOOKAHEAD;
        load_strip(from, row);
        UNROLLED
        for (int j = 0; j < n; j++) {
            x[j] = sample_of(row, kind, n, j);
        }
        dft_in_order(x, n);
        UNROLLED
        for (int k = 0; k < n; k++) {
            put_result(row, kind, n, k, x[k]);
        }
        store_strip(to, row);
    }
}

/* `count` butterflies of a Stockham pass. The first pass has no twiddles, and transposes. */
INLINE void pass(const cvec *from, cvec *to, size_t count, const scalar *twiddles, int radix)
{
    size_t step = twiddles == NULL ? (size_t)radix : 1;
    size_t stride = twiddles == NULL ? 1 : count;
    for (size_t i = 0; i < count; i++) {
        cvec x[MAX_INLINE_RADIX];
        UNROLLED
        for (int j = 0; j < radix; j++) {
            x[j] = from[i + j * count];
        }
        if (twiddles != NULL && i > 0) {
            UNROLLED
            for (int j = 1; j < radix; j++) {
                x[j] = rotate(x[j], twiddles[i * radix + j]);
            }
        }
        dft_in_order(x, radix);
        UNROLLED
        for (int k = 0; k < radix; k++) {
            to[i * step + k * stride] = x[k];
        }
    }
}

#define DEFINE_RADIX(n)                                                                            \
    static void c2c_##n(const strips *job)                                                         \
    {                                                                                              \
        codelet(job, KIND_C2C, n);                                                                 \
    }                                                                                              \
    static void r2c_##n(const strips *job)                                                         \
    {                                                                                              \
        codelet(job, KIND_R2C, n);                                                                 \
    }                                                                                              \
    static void c2r_##n(const strips *job)                                                         \
    {                                                                                              \
        codelet(job, KIND_C2R, n);                                                                 \
    }                                                                                              \
    static void pass_##n(const cvec *from, cvec *to, size_t count, const scalar *twiddles)         \
    {                                                                                              \
        pass(from, to, count, twiddles, n);                                                        \
    }
EACH_RADIX(DEFINE_RADIX)

#define LIST_RADIX(n)                                                                              \
    [n] = {{[KIND_C2C] = c2c_##n, [KIND_R2C] = r2c_##n, [KIND_C2R] = c2r_##n}, pass_##n},
static const struct {
    strip_method *codelets[KIND_C2R + 1];
    void (*pass)(const cvec *from, cvec *to, size_t count, const scalar *twiddles);
} RADICES[] = {EACH_RADIX(LIST_RADIX)};

/* Real pre- or post-processing of bins 1 to half - 1, as in tile_real.h. */
INLINE void process_bins(cvec *bins, size_t half, const scalar *twiddles, real scale)
{
    for (size_t k = 1; k <= half / 2; k++) {
        cvec mirror = conjugate(bins[half - k]);
        cvec sum = scaled(add(bins[k], mirror), scale);
        cvec turned = rotate(subtract(bins[k], mirror), twiddles[k]);
        bins[k] = add(sum, turned);
        bins[half - k] = (cvec){sum.re - turned.re, turned.im - sum.im};
    }
}

/* Both of these return whichever of their two regions holds the result. */

INLINE cvec *two_passes(const row_work *work, cvec *x, cvec *spare)
{
    const size_t *radices = work->radices;
    size_t points = radices[0] * radices[1];
    if (work->kind == KIND_C2R) {
        x[0] = (cvec){x[0].re + x[points].re, x[0].re - x[points].re};
        process_bins(x, points, work->real_twiddles, 1);
    }
    RADICES[radices[0]].pass(x, spare, radices[1], NULL);
    if (radices[1] == 1) {
        x = spare;
    } else {
        RADICES[radices[1]].pass(spare, x, radices[0], work->twiddles);
    }
    if (work->kind == KIND_R2C) {
        x[points] = (cvec){.re = x[0].re - x[0].im};
        x[0] = (cvec){.re = x[0].re + x[0].im};
        process_bins(x, points, work->real_twiddles, (real)0.5);
    }
    return x;
}

/* Even and odd samples are summed apart, which halves the chain of roundings. */
INLINE vec *matrix_product(const row_work *work, const vec *x, vec *y)
{
    size_t n = work->length;
    size_t lines = work->in_reals / n;
    for (size_t line = 0; line < lines; line++) {
        const real *weights = work->matrix;
        for (size_t k = 0; k < n; k++, weights += n) {
            vec even = n % 2 == 1 ? x[(n - 1) * lines + line] * weights[n - 1] : (vec){0};
            vec odd = {0};
            for (size_t j = 0; j + 1 < n; j += 2) {
                even += x[j * lines + line] * weights[j];
                odd += x[(j + 1) * lines + line] * weights[j + 1];
            }
            y[k * lines + line] = even + odd;
        }
    }
    return y;
}

/* Loading a strip prefetches its output, and storing it prefetches the next input. */
static void through_scratch(const strips *job)
{
    const row_work *work = job->work;
    strip from = input_of(job, work->kind, work->in_reals);
    strip to = output_of(job, work->kind, work->out_reals);
    vec *x = job->scratch;
    vec *spare = x + region_vectors(work);
    for (size_t left = job->count; left > 0; left--, next_strip(&to)) {
        from.ahead = (uintptr_t)to.origin;
        load_any_strip(from, x);
        next_strip(&from);
        to.ahead = (uintptr_t)from.origin;
        store_any_strip(to, work->method == ROWS_MATRIX
                                ? matrix_product(work, x, spare)
                                : (vec *)two_passes(work, (cvec *)x, (cvec *)spare));
    }
}

/* One strip that is short of rows or of another type, by way of copies. */
static void run_on_copies(strip_method *method, const strips *job, size_t rows)
{
    const row_work *work = job->work;
    vec *in = job->scratch + 2 * region_vectors(work);
    char *out = rows == LANES ? job->out : (char *)(in + region_vectors(work));
    size_t size = type_size(work->in_type);
    size_t reals = rows * work->in_reals;
    for (size_t i = 0; i < work->in_reals; i++) {
        size_t count = count_below(reals, i * LANES, 1, LANES);
        const char *values = job->in + smaller(i * LANES, reals) * size;
        in[i] = work->in_type == NATIVE_TYPE
                    ? load_some(values, count)
                    : load_converted(work->in_type, values, (ptrdiff_t)size, count);
    }
    method(&(strips){work, (const char *)in, out, 1, job->scratch});
    if (rows < LANES) {
        memcpy(job->out, out, rows * work->out_reals * sizeof(real));
    }
}

void OF_KERNEL(run_rows)(const row_work *work, const operands *at, size_t first, size_t last)
{
    strip_method *method =
        work->method == ROWS_CODELET ? RADICES[work->length].codelets[work->kind] : through_scratch;
    size_t whole = work->in_type == NATIVE_TYPE ? smaller(last, work->rows / LANES) : 0;
    while (first < last) {
        strips job = {
            .work = work,
            .in = at->in + first * LANES * work->in_reals * type_size(work->in_type),
            .out = at->out + first * work->out_reals * sizeof(vec),
            .count = first < whole ? whole - first : 1,
            .scratch = (vec *)at->scratch,
        };
        if (first < whole) {
            method(&job);
        } else {
            run_on_copies(method, &job, smaller(LANES, work->rows - first * LANES));
        }
        first += job.count;
    }
}

#endif
