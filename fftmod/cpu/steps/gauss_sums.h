/* The tables of Rader's algorithm, for an odd prime below 2^32. */
#ifndef FFTMOD_CPU_STEPS_GAUSS_SUMS_H
#define FFTMOD_CPU_STEPS_GAUSS_SUMS_H

#include "cpu/steps/planning.h"

/* g^q modulo the prime for q < prime - 1, where g is the least generator; and then 0. */
const uint32_t *generator_powers(planner *self, size_t prime);

/* The transform of the roots with exponents g^-q, over prime - 1. `self` is a wide_planner. */
void *gauss_sums(planner *self, size_t prime, const uint32_t *powers, bool backward);

#endif
