/* Carrying out a request, as one problem or several. */
#ifndef FFTMOD_BINDING_ARRAYS_H
#define FFTMOD_BINDING_ARRAYS_H

#include "binding/request.h"

/* The result is for operands_close. */
PyObject *transform_arrays(core_state *state, const fftmod_request *request);

#endif
