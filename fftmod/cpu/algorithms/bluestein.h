/* Bluestein's algorithm across sweeps, for a line with a large prime factor. */
#ifndef FFTMOD_CPU_ALGORITHMS_BLUESTEIN_H
#define FFTMOD_CPU_ALGORITHMS_BLUESTEIN_H

#include "cpu/planner/line_plan.h"

/* For complex lines and real lines of odd length. It gives up early if it cannot beat `to_beat`. */
recipe chirp_recipe(const cpu_kernel *kernel, const line_task *task, double to_beat);

/* A scratch_planner planner in which to compute the fixed operand of a convolution. It works in double for
 * a plan in float, which removes a third of the convolution's squared error. */
planner wide_planner(const planner *self);

/* A scalar table: the transform, over `length`, of the conjugate chirp as it must be wrapped round
 * to take `inputs` values to `outputs` values. */
void *chirp_spectrum(planner *self, const void *chirp, size_t inputs, size_t outputs, size_t length,
                     long double scale);

#endif
