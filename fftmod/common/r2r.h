/* The cosine and sine transforms as steps around a real FFT, for any back end.
 *
 * A line of n reals is mixed into the FFT's input, and the FFT's output is mixed into n results. A
 * half spectrum counts as reals here: bin k is elements 2k and 2k + 1. */
#ifndef FFTMOD_TRIG_H
#define FFTMOD_TRIG_H

#include "_problem.h"

#define TRIG_MAX_RUNS 4

typedef struct {
    ptrdiff_t first, step;
} trig_index;

/* For each i below `count`, with the angle 2 pi phase(i) / period:
 *     to[i] = amplitude (cos(angle) from[0][i] + sin(angle) from[1][i])
 * With one term the angle is 0, and with none the result is 0. */
typedef struct {
    size_t count;
    int terms;
    trig_index to, from[2];
    long double amplitude;
    trig_index phase; /* below the period, and not negative, for every i */
} trig_run;

/* Every element is written by exactly one run. No run is empty. */
typedef struct {
    int count;
    trig_run runs[TRIG_MAX_RUNS];
} trig_mixing;

typedef struct {
    fftmod_kind kind; /* KIND_REAL_TO_HALF and forward, or KIND_HALF_TO_REAL and backward */
    size_t length;    /* of that FFT, which is not scaled */
    size_t period;
    trig_mixing before, after; /* the scale is in `after` */
} trig_recipe;

/* The length of the DFT that the transform of n values stands for, by which norms divide. It is 0
 * for the one case that has no transform, type 1 cosines of one value. */
size_t trig_logical_length(unsigned variant, size_t n);

trig_recipe trig_recipe_for(unsigned variant, size_t n, fftmod_scaling scaling);

#endif
