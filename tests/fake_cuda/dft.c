/* Textbook recursive decimation in time, and Bluestein's chirp for lengths with a large prime
 * factor. It shares nothing with the product's engine, so each can be held against the other. */
#include "dft.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_RADIX = 31 };

struct dft {
    size_t n;
    bool single;
    double complex *roots; /* exp(sign 2 pi i k / n), or the chirp exp(sign pi i k^2 / n) */
    double complex *scratch;
    dft *padded;            /* the power of two that convolves with the chirp, or NULL */
    double complex *filter; /* the transform of the conjugate chirp, divided by its length */
};

static size_t smallest_prime_factor(size_t n)
{
    for (size_t p = 2; p <= n / p; p++) {
        if (n % p == 0) {
            return p;
        }
    }
    return n;
}

size_t largest_prime_factor(size_t n)
{
    size_t p = 1;
    for (; n > 1; n /= p) {
        p = smallest_prime_factor(n);
    }
    return p;
}

/* Each root is the product of a coarse and a fine one, in long double, rounded once. */
static double complex *make_roots(size_t n, int sign)
{
    size_t step = (size_t)sqrt((double)n) + 1;
    double complex *roots = malloc(n * sizeof *roots);
    long double complex *fine = malloc(step * sizeof *fine), coarse = 1;
    if (roots == NULL || fine == NULL) {
        free(roots);
        free(fine);
        return NULL;
    }
    long double angle = sign * 2 * M_PIl / n;
    for (size_t k = 0; k < n; k++) {
        if (k < step) {
            fine[k] = cexpl(I * (angle * k));
        } else if (k % step == 0) {
            coarse = cexpl(I * (angle * k));
        }
        roots[k] = (double complex)(coarse * fine[k % step]);
        if (4 * k % n == 0) {
            roots[k] = round(creal(roots[k])) + I * round(cimag(roots[k]));
        }
    }
    free(fine);
    return roots;
}

#define RECURSE recurse_single
#define VALUE float complex
#include "dft_recursion.h"

#define RECURSE recurse_double
#define VALUE double complex
#include "dft_recursion.h"

/* j k = (j^2 + k^2 - (k - j)^2) / 2 turns the transform into a convolution. The inverse transform
 * that ends it is a forward one between two conjugations. */
static void convolve_with_chirp(dft *plan, double complex *line)
{
    double complex *work = plan->scratch;
    for (size_t k = 0; k < plan->padded->n; k++) {
        work[k] = k < plan->n ? line[k] * plan->roots[k] : 0;
    }
    dft_apply(plan->padded, work);
    for (size_t k = 0; k < plan->padded->n; k++) {
        work[k] = conj(work[k] * plan->filter[k]);
    }
    dft_apply(plan->padded, work);
    for (size_t k = 0; k < plan->n; k++) {
        line[k] = conj(work[k]) * plan->roots[k];
    }
}

void dft_apply(dft *plan, double complex *line)
{
    if (plan->padded != NULL) {
        convolve_with_chirp(plan, line);
    } else {
        memcpy(plan->scratch, line, plan->n * sizeof *line);
        (plan->single ? recurse_single : recurse_double)(plan->roots, line, plan->scratch, plan->n,
                                                         1);
    }
}

static bool make_chirp(dft *plan, int sign)
{
    size_t n = plan->n, m = 1;
    while (m < 2 * n) {
        m *= 2;
    }
    double complex *half_roots = make_roots(2 * n, sign);
    plan->padded = dft_create(m, -1, plan->single);
    plan->filter = calloc(m, sizeof *plan->filter);
    plan->scratch = malloc(m * sizeof *plan->scratch);
    plan->roots = malloc(n * sizeof *plan->roots);
    bool made = half_roots && plan->padded && plan->filter && plan->scratch && plan->roots;
    if (made) {
        for (size_t k = 0; k < n; k++) {
            plan->roots[k] = half_roots[k * k % (2 * n)];
            plan->filter[k] = plan->filter[(m - k) % m] = conj(plan->roots[k]) / (double)m;
        }
        dft_apply(plan->padded, plan->filter);
    }
    free(half_roots);
    return made;
}

dft *dft_create(size_t n, int sign, bool single)
{
    dft *plan = calloc(1, sizeof *plan);
    if (plan == NULL) {
        return NULL;
    }
    plan->n = n;
    plan->single = single;
    bool made;
    if (largest_prime_factor(n) > LARGEST_RADIX) {
        made = make_chirp(plan, sign);
    } else {
        plan->roots = make_roots(n, sign);
        plan->scratch = malloc(n * sizeof *plan->scratch);
        made = plan->roots != NULL && plan->scratch != NULL;
    }
    if (!made) {
        dft_destroy(plan);
        return NULL;
    }
    return plan;
}

void dft_destroy(dft *plan)
{
    if (plan != NULL) {
        dft_destroy(plan->padded);
        free(plan->roots);
        free(plan->scratch);
        free(plan->filter);
        free(plan);
    }
}
