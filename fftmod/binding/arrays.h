/* Carrying out a request, as one problem or several. */
#ifndef FFTMOD_BINDING_ARRAYS_H
#define FFTMOD_BINDING_ARRAYS_H

#include "binding/request.h"

/* The result is for operands_close. */
PyObject *transform_arrays(core_state *state, const fftmod_request *request);

/* Raises unless the request can transform values of that dtype. */
int check_input_type(const fftmod_request *request, PyArrayObject *in);

#endif
