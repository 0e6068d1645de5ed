/* Everything is formed in double, from the points of common/circle.h. */
#include "gpu/fft/tables.h"

#include <stdlib.h>

#include "common/circle.h"

typedef struct {
    double re, im;
} wide_value;

/* exp(-2 pi i k / order) - one, for k below `order`: the nearest point of the circle, turned by the
 * small angle that an exact remainder leaves. */
static wide_value root_less(size_t k, size_t order, double one)
{
    size_t nearest = (k * CIRCLE_POINTS + order / 2) / order;
    double rest = (double)(int64_t)(nearest * order - k * CIRCLE_POINTS);
    double d = rest / (double)order * (double)(TURN / CIRCLE_POINTS);
    double square = d * d;
    double cosine = COSINE_LESS_ONE(square);
    double sine = SINE(d, square);
    const circle_point *point = &unit_circle[(CIRCLE_POINTS - nearest) % CIRCLE_POINTS];
    double re = point->re.head + point->re.tail;
    double im = point->im.head + point->im.tail;
    return (wide_value){point->re.head - one + (point->re.tail + re * cosine - im * sine),
                        point->im.head + (point->im.tail + im * cosine + re * sine)};
}

static wide_value root(size_t k, size_t order)
{
    return root_less(k, order, 0);
}

static fftmod_status extend(table_block *block, size_t count, uint64_t *first)
{
    size_t entry_bytes = type_size(complex_type(block->precision));
    void *entries = realloc(block->entries, (block->count + count) * entry_bytes);
    if (entries == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    block->entries = entries;
    *first = block->count;
    block->count += count;
    return FFTMOD_OK;
}

static void put(table_block *block, size_t index, wide_value z)
{
    if (block->precision == PRECISION_DOUBLE) {
        ((wide_value *)block->entries)[index] = z;
    } else {
        ((float *)block->entries)[2 * index] = (float)z.re;
        ((float *)block->entries)[2 * index + 1] = (float)z.im;
    }
}

fftmod_status tables_add_passes(table_block *block, const group_shape *shape, uint64_t *first)
{
    size_t points = (size_t)shape->points;
    TRY(extend(block, points + (size_t)shape->passes * MAX_RADIX, first));
    put(block, *first, root(0, 1)); /* no pass has this entry */
    size_t span = 1;
    for (size_t pass = 0; pass < (size_t)shape->passes; pass++) {
        size_t radix = (size_t)shape->radices[pass];
        for (size_t i = span; i < span * radix; i++) {
            put(block, *first + i, root(i / span * (i % span), span * radix));
        }
        for (size_t e = 0; e < MAX_RADIX; e++) {
            put(block, *first + points + pass * MAX_RADIX + e, root(e % radix, radix));
        }
        span *= radix;
    }
    return FFTMOD_OK;
}

fftmod_status tables_add_roots(table_block *block, size_t order, size_t count, bool two_levels,
                               root_levels *levels)
{
    *levels = (root_levels){0};
    while (two_levels && count >> 2 * levels->fine_bits > 1) {
        levels->fine_bits++;
    }
    size_t fine_count = (size_t)1 << levels->fine_bits;
    size_t coarse_count = (count + fine_count - 1) / fine_count;
    TRY(extend(block, coarse_count + fine_count, &levels->coarse));
    levels->fine = levels->coarse + coarse_count;
    for (size_t i = 0; i < coarse_count; i++) {
        put(block, levels->coarse + i, root(i * fine_count, order));
    }
    for (size_t i = 0; i < fine_count; i++) {
        put(block, levels->fine + i, root_less(i, order, 1));
    }
    return FFTMOD_OK;
}

static wide_value plus_product(wide_value z, wide_value a, wide_value b)
{
    return (wide_value){z.re + (a.re * b.re - a.im * b.im), z.im + (a.re * b.im + a.im * b.re)};
}

/* The DFT of in[0], in[stride], ..., where n is a power of two times a small odd number, and
 * `roots` has n * stride entries. It runs once for a plan, so it is the plainest FFT there is. */
static void transform_on_host(const wide_value *in, size_t stride, size_t n,
                              const wide_value *roots, wide_value *out)
{
    if (n % 2 != 0) {
        for (size_t k = 0; k < n; k++) {
            out[k] = in[0];
            for (size_t j = 1; j < n; j++) {
                out[k] = plus_product(out[k], in[j * stride], roots[j * k % n * stride]);
            }
        }
        return;
    }
    wide_value *odd = out + n / 2;
    transform_on_host(in, 2 * stride, n / 2, roots, out);
    transform_on_host(in + stride, 2 * stride, n / 2, roots, odd);
    for (size_t k = 0; k < n / 2; k++) {
        wide_value even = out[k];
        wide_value w = roots[k * stride];
        out[k] = plus_product(even, odd[k], w);
        odd[k] = plus_product(even, odd[k], (wide_value){-w.re, -w.im});
    }
}

/* The bin that the forward sweeps leave at a position: its digits, reversed. */
static size_t bin_at(const line_recipe *recipe, size_t position)
{
    size_t bin = 0;
    for (int f = recipe->factor_count - 1; f >= 0; f--) {
        bin = bin * recipe->factors[f] + position % recipe->factors[f];
        position /= recipe->factors[f];
    }
    return bin;
}

fftmod_status tables_add_bluestein(table_block *block, const line_recipe *recipe, uint64_t *chirp,
                                   uint64_t *response)
{
    size_t length = recipe->length;
    size_t points = recipe->points;
    TRY(extend(block, length, chirp));
    TRY(extend(block, points, response));
    wide_value *filter = calloc(3 * points, sizeof *filter);
    if (filter == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    wide_value *roots = filter + points;
    wide_value *spectrum = roots + points;
    size_t square = 0; /* of j, modulo twice the length */
    for (size_t j = 0; j < length; j++) {
        wide_value w = root(square, 2 * length);
        put(block, *chirp + j, w);
        filter[j] = filter[(points - j) % points] = (wide_value){w.re, -w.im};
        square = (square + 2 * j + 1) % (2 * length);
    }
    for (size_t k = 0; k < points; k++) {
        roots[k] = root(k, points);
    }
    transform_on_host(filter, 1, points, roots, spectrum);
    /* The filter is even, so its spectrum is too, and the mean of two bins has less error. */
    double divisor = 2 * (double)points;
    for (size_t position = 0; position < points; position++) {
        size_t bin = bin_at(recipe, position);
        wide_value z = spectrum[bin];
        wide_value mirror = spectrum[(points - bin) % points];
        put(block, *response + position,
            (wide_value){(z.re + mirror.re) / divisor, (z.im + mirror.im) / divisor});
    }
    free(filter);
    return FFTMOD_OK;
}
