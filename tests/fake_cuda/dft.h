/* The double's arithmetic: discrete Fourier transforms in either precision, for any length. */
#ifndef FAKE_CUDA_DFT_H
#define FAKE_CUDA_DFT_H

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct dft dft;

size_t largest_prime_factor(size_t n);

/* y[k] = sum of x[j] exp(sign 2 pi i j k / n). NULL if memory runs out. */
dft *dft_create(size_t n, int sign, bool single);
void dft_destroy(dft *plan);

/* In place, on n contiguous values. */
void dft_apply(dft *plan, double complex *line);

#endif
