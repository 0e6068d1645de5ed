/* The tables of Bluestein's algorithm, for a butterfly within a tile or across sweeps. */
#ifndef FFTMOD_CPU_STEPS_CHIRP_H
#define FFTMOD_CPU_STEPS_CHIRP_H

#include "cpu/steps/planning.h"

/* A scalar table of exp(-pi i j^2 / n), conjugated if backward and scaled, for j < n. */
void *chirp_table(planner *self, size_t n, bool backward, exact_scale scale);

/* A scalar table of `length`: the conjugate chirp as it must be wrapped round to take `inputs`
 * values to `outputs` values. */
void *wrapped_chirp(planner *self, const void *chirp, size_t inputs, size_t outputs, size_t length);

/* The transform of that, times scale / length. */
void *chirp_spectrum(planner *self, const void *chirp, size_t inputs, size_t outputs, size_t length,
                     exact_scale scale);

#endif
