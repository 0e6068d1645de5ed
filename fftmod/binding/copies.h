/* Elementwise work on arrays that lie beside a call's operands, on the host or on a GPU. */
#ifndef FFTMOD_BINDING_COPIES_H
#define FFTMOD_BINDING_COPIES_H

#include "binding/request.h"

int operands_zero(core_state *state, const fftmod_operands *operands, PyArrayObject *array);

/* Casts and broadcasts. On a GPU the two must not overlap. */
int operands_copy(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                  PyArrayObject *from);

/* Takes over `array`, and gives a copy of it with that dtype, left unwritten in a dry run. */
PyArrayObject *copy_as(core_state *state, const fftmod_request *request, PyArrayObject *array,
                       PyArray_Descr *dtype);

/* Casts to the complex `to`, times 2^exponent. The two have one shape, are not empty, and are the
 * same elements or lie apart. */
int operands_scale(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                   PyArrayObject *from, int exponent);

/* A copy of the input, which is on a GPU, with each axis rolled by less than its length. */
PyArrayObject *operands_roll(core_state *state, const fftmod_operands *operands,
                             const size_t *rolls);

#endif
