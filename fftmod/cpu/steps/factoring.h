/* Which radices transform a tile of a given length most cheaply. */
#ifndef FFTMOD_CPU_STEPS_FACTORING_H
#define FFTMOD_CPU_STEPS_FACTORING_H

#include "cpu/kernel/interface.h"

#define MAX_TILE_LENGTH ((size_t)1 << 20)
#define MAX_PASSES 20

/* Per point, of a pass with twiddles and an inline radix. */
double pass_cost(const cpu_kernel *kernel, size_t radix);

/* Fills in the radices, largest first, and returns how many there are. */
int choose_radices(const cpu_kernel *kernel, size_t length, size_t radices[MAX_PASSES]);

typedef struct {
    double cost;         /* of the passes over one tile */
    size_t spare_points; /* as in tile_plan */
    size_t first_radix, last_radix;
    int pass_count;
} tile_estimate;

tile_estimate estimate_tile(const cpu_kernel *kernel, size_t length);

/* A floor under that estimate's cost, found without a search. */
double least_tile_cost(const cpu_kernel *kernel, size_t length);

typedef struct {
    int method;         /* as in prime_plan */
    size_t convolution; /* its length, or 0 */
    size_t spare_points;
    double cost; /* of one butterfly */
} prime_recipe;

/* For a prime above MAX_INLINE_RADIX. */
prime_recipe choose_prime_method(const cpu_kernel *kernel, size_t prime);

/* The product of the prime factors of n that have no inline butterfly. */
size_t rough_part(size_t n);

/* The largest of those factors, or 1; n < 2^32. */
size_t largest_rough_prime(size_t n);

/* The least length from n on with no prime factor above 7; n < 2^60. */
size_t next_smooth(size_t n);

#endif
