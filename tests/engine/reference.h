/* What a trial's result must be, in long double. */
#ifndef FFTMOD_TESTS_REFERENCE_H
#define FFTMOD_TESTS_REFERENCE_H

#include "trial.h"

typedef struct {
    wide *values;        /* in C order over every `length`; the caller frees them */
    long double allowed; /* L2 error */
} reference;

reference reference_for(const trial *self);

/* Of the DFT that the problem's transform of n values stands for. */
size_t dft_length(const fftmod_problem *problem, size_t n);

/* Whether that many points, in lines of that length, take at most a few tenths of a second. */
bool reference_affords(const fftmod_problem *problem, size_t length, size_t points);

/* Requires that the output is right, and that nothing between its elements was written. It leaves
 * the output full of FILLER. */
void require_result(const trial *self, reference expected);

#endif
