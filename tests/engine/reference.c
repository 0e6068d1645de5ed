/* The DFT as its defining sum, taken one prime factor of the length at a time. */
#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "elements.h"

#define TOLERANCE_EPS 16 /* as in support.py */
#define CHAIN_TERMS 48
#define MAX_TERMS ((size_t)1 << 25)
#define TWO_PI 6.283185307179586476925286766559005768L

typedef struct {
    size_t length;
    wide *roots;
    wide *terms;
} axis_tables;

static size_t least_factor(size_t n)
{
    for (size_t factor = 2; factor * factor <= n; factor++) {
        if (n % factor == 0) {
            return factor;
        }
    }
    return n;
}

static size_t terms_per_point(size_t n)
{
    return n <= 1 ? 0 : least_factor(n) + terms_per_point(n / least_factor(n));
}

size_t dft_length(const fftmod_problem *problem, size_t n)
{
    if (problem->kind != KIND_R2R) {
        return n;
    }
    return 2 * ((problem->r2r & R2R_TYPE) != 1 ? n : problem->r2r & R2R_SINE ? n + 1 : n - 1);
}

bool reference_affords(const fftmod_problem *problem, size_t length, size_t points)
{
    size_t terms = terms_per_point(dft_length(problem, length));
    return terms * points * (problem->kind == KIND_R2R ? 4 : 1) <= MAX_TERMS;
}

static wide product_of(wide x, wide y)
{
    return (wide){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

static wide root_of_unity(size_t k, size_t n)
{
    long double angle = TWO_PI * k / n;
    return (wide){cosl(angle), sinl(angle)};
}

static axis_tables open_axis(size_t n, bool backward)
{
    axis_tables axis = {n, allocate(n, sizeof(wide)), allocate(n, sizeof(wide))};
    for (size_t k = 0; k <= n / 2; k++) {
        wide root = root_of_unity(k, n);
        axis.roots[backward ? (n - k) % n : k] = (wide){root.re, -root.im};
        axis.roots[backward ? k : (n - k) % n] = root;
    }
    return axis;
}

static void close_axis(axis_tables axis)
{
    free(axis.roots);
    free(axis.terms);
}

/* The sum of terms[j] roots[j * step]. In one chain, equal terms would all round the same way. */
static wide sum_terms(const axis_tables *axis, size_t count, size_t step)
{
    wide sum = axis->terms[0];
    for (size_t j = 1, power = step; j < count;) {
        wide chain = {0};
        for (size_t end = j + CHAIN_TERMS; j < end && j < count; j++) {
            wide x = axis->terms[j];
            wide w = axis->roots[power];
            chain.re += x.re * w.re - x.im * w.im;
            chain.im += x.re * w.im + x.im * w.re;
            power += power + step < axis->length ? step : step - axis->length;
        }
        sum.re += chain.re;
        sum.im += chain.im;
    }
    return sum;
}

/* out[k] = sum of in[j * stride] w^(jk), where w is the n-th root of unity. */
static void sum_line(const axis_tables *axis, const wide *in, size_t stride, size_t n, wide *out)
{
    if (n <= 1) {
        *out = *in;
        return;
    }
    size_t factor = least_factor(n);
    size_t rest = n / factor;
    for (size_t j = 0; j < factor; j++) {
        sum_line(axis, in + j * stride, stride * factor, rest, out + j * rest);
    }
    size_t spacing = axis->length / n;
    for (size_t first = 0; first < rest; first++) {
        for (size_t j = 0; j < factor; j++) {
            axis->terms[j] = out[first + j * rest];
        }
        for (size_t k = first; k < n; k += rest) {
            out[k] = sum_terms(axis, factor, k * spacing);
        }
    }
}

/* If `mirrored`, the lines are half spectra. The real part of the sum over a whole spectrum is that
 * of the sum over its half, with each bin that has a mirror image counted twice. */
static void sum_axis(wide *values, size_t points, size_t n, size_t stride, bool backward,
                     bool mirrored)
{
    axis_tables axis = open_axis(n, backward);
    wide *line = allocate(n, sizeof *line);
    for (size_t number = 0; number < points / n; number++) {
        wide *first = values + number / stride * stride * n + number % stride;
        for (size_t k = 1; mirrored && 2 * k < n; k++) {
            first[k * stride].re *= 2;
            first[k * stride].im *= 2;
        }
        sum_line(&axis, first, stride, n, line);
        for (size_t k = 0; k < n; k++) {
            first[k * stride] = line[k];
        }
    }
    free(line);
    close_axis(axis);
}

/* With m the DFT's length, every DCT or DST is the real or imaginary part of
 *
 *     y[k] = 2 sum over j of x[j] exp(2 pi i (2j + a) (2k + b) / 4m)
 *
 * except at the edges, where 2j + a or 2k + b is 0 or m. Real and imaginary parts of x go apart. */
static void sum_r2r_axis(const fftmod_problem *problem, wide *values, size_t points, size_t n,
                         size_t stride)
{
    unsigned type = problem->r2r & R2R_TYPE;
    bool sine = (problem->r2r & R2R_SINE) != 0;
    size_t a = type == 2 || type == 4 ? 1 : 2 * (size_t)sine;
    size_t b = type == 3 || type == 4 ? 1 : 2 * (size_t)sine;
    long double edge = problem->r2r & R2R_ORTHOGONAL ? sqrtl(2) : 1;
    size_t m = dft_length(problem, n);
    axis_tables axis = open_axis(m, true);
    wide *before = allocate(n, sizeof *before);
    wide *after = allocate(n, sizeof *after);
    for (size_t j = 0; j < n; j++) {
        wide in_weight = {(2 * j + a) % m == 0 ? edge : 2, 0};
        wide out_weight = {(2 * j + b) % m == 0 ? 1 / edge : 1, 0};
        before[j] = product_of(in_weight, root_of_unity(j * b, 2 * m));
        after[j] = product_of(out_weight, root_of_unity(a * (2 * j + b), 4 * m));
    }
    wide *padded = allocate(m, sizeof *padded);
    wide *line = allocate(m, sizeof *line);
    for (size_t number = 0; number < points / n; number++) {
        wide *first = values + number / stride * stride * n + number % stride;
        for (int imaginary = 0; imaginary <= type_is_complex(problem->in_type); imaginary++) {
            for (size_t j = 0; j < n; j++) {
                wide x = first[j * stride];
                padded[j] = product_of((wide){imaginary ? x.im : x.re, 0}, before[j]);
            }
            sum_line(&axis, padded, 1, m, line);
            for (size_t k = 0; k < n; k++) {
                wide y = product_of(line[k], after[k]);
                *(imaginary ? &first[k * stride].im : &first[k * stride].re) = sine ? y.im : y.re;
            }
        }
    }
    free(line);
    free(padded);
    free(after);
    free(before);
    close_axis(axis);
}

/* Along every transformed axis. Returns how many terms each point took. */
static size_t sum_axes(const fftmod_problem *problem, wide *values, bool backward, bool from_half)
{
    size_t points = (size_t)problem_points(problem);
    size_t stride = points;
    size_t terms = 0;
    for (uint32_t axis = 0; axis < problem->rank; axis++) {
        const fftmod_dimension *dim = &problem->dims[axis];
        stride /= dim->length;
        if (dim->role == ROLE_BATCH) {
            continue;
        }
        if (problem->kind == KIND_R2R) {
            sum_r2r_axis(problem, values, points, dim->length, stride);
        } else {
            sum_axis(values, points, dim->length, stride, backward,
                     from_half && dim->role == ROLE_HALVED);
        }
        terms += terms_per_point(dft_length(problem, dim->length));
    }
    return terms;
}

static long double energy_of(const wide *values, size_t points)
{
    long double energy = 0;
    for (size_t index = 0; index < points; index++) {
        energy += values[index].re * values[index].re + values[index].im * values[index].im;
    }
    return energy;
}

/* Values that the multiplier does not reach become zero. */
static void multiply(const trial *self, multiplier_site site, wide *values)
{
    fftmod_type type = self->problem.multiplier_types[site];
    size_t points = (size_t)problem_points(&self->problem);
    for (size_t index = 0; type != NO_MULTIPLIER && index < points; index++) {
        const char *address = trial_multiplier_at(self, site, index);
        wide by = address == NULL ? (wide){0} : read_element(type, address);
        values[index] = product_of(values[index], by);
    }
}

reference reference_for(const trial *self)
{
    static const long double epsilons[] = {FLT_EPSILON, DBL_EPSILON, LDBL_EPSILON};
    const fftmod_problem *problem = &self->problem;
    size_t points = (size_t)problem_points(problem);
    wide *values = allocate(points, sizeof *values);
    for (size_t index = 0; index < points; index++) {
        const char *address = trial_input_at(self, index);
        if (address != NULL) {
            values[index] = read_element(problem->in_type, address);
        }
    }

    multiply(self, AT_LOAD, values);
    size_t terms = sum_axes(problem, values, problem->backward, problem->kind == KIND_C2R);
    /* Errors follow the whole result, whatever a multiplier of about 1 or a crop leaves of it. */
    long double energy = energy_of(values, points);
    long double product = 1;
    for (uint32_t axis = 0; axis < problem->rank; axis++) {
        product *= problem->dims[axis].role == ROLE_BATCH
                       ? 1
                       : dft_length(problem, problem->dims[axis].length);
    }
    if (problem->convolves) {
        multiply(self, AT_SPECTRUM, values);
        terms += sum_axes(problem, values, true, true);
        energy *= product;
    }

    const long double divisors[] = {1, sqrtl(product), product};
    long double divisor = divisors[problem->scaling];
    energy /= divisor * divisor;
    for (size_t index = 0; index < points; index++) {
        wide *value = &values[index];
        value->re /= divisor;
        value->im = type_is_complex(problem->out_type) ? value->im / divisor : 0;
    }
    multiply(self, AT_STORE, values);
    long double own_error = sqrtl(terms) * LDBL_EPSILON;
    long double allowed =
        (TOLERANCE_EPS * epsilons[problem->precision] + own_error) * sqrtl(energy);
    if (problem_rounds_result(problem)) {
        allowed += FLT_EPSILON / 2 * sqrtl(energy_of(values, points)); /* once */
    }
    return (reference){values, allowed};
}

void require_result(const trial *self, reference expected)
{
    size_t points = (size_t)problem_points(&self->problem);
    long double squares = 0;
    for (size_t index = 0; index < points; index++) {
        char *address = trial_output_at(self, index);
        if (address != NULL) {
            wide result = read_element(self->problem.out_type, address);
            long double re = result.re - expected.values[index].re;
            long double im = result.im - expected.values[index].im;
            squares += re * re + im * im;
            memset(address, FILLER, type_size(self->problem.out_type));
        }
    }
    trial_require(self, sqrtl(squares) <= expected.allowed, "the result is the DFT");

    const char *memory = self->out.memory;
    bool blank = (uint8_t)*memory == FILLER && memcmp(memory, memory + 1, self->out.bytes - 1) == 0;
    trial_require(self, blank, "only the result's elements are written");
}
