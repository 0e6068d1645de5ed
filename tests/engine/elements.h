/* Single values of every fftmod_type. */
#ifndef FFTMOD_TESTS_ELEMENTS_H
#define FFTMOD_TESTS_ELEMENTS_H

#include "trial.h"

wide read_element(fftmod_type type, const void *address);

/* Finite. Integers cover their whole range. */
void write_random_element(fftmod_type type, void *address, uint64_t *state);

#endif
