/* The arrays of a call, on the host or on a GPU: taking them, and making new ones. */
#ifndef FFTMOD_BINDING_OPERANDS_H
#define FFTMOD_BINDING_OPERANDS_H

#include "binding/request.h"

/* Takes any `a` and `out` (which may be None) that a transform accepts. `multipliers` outlives
 * the operands, and has an object or NULL for each site. On failure there is nothing to close. */
int operands_open(core_state *state, PyObject *a, PyObject *const *multipliers, PyObject *out,
                  fftmod_operands *operands);

/* Takes over `result`, which is NULL if the call failed, and gives what Python is to receive: for
 * a header its real array, and anything but an ndarray as it is. */
PyObject *operands_close(core_state *state, fftmod_operands *operands, PyObject *result);

/* A dense array beside the operands, its axes in the same order in memory as those of `like`. */
PyArrayObject *operands_allocate(core_state *state, const fftmod_operands *operands,
                                 PyArrayObject *like, const npy_intp *shape, PyArray_Descr *dtype);

#endif
