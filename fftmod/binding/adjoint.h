/* The adjoint of a request. */
#ifndef FFTMOD_BINDING_ADJOINT_H
#define FFTMOD_BINDING_ADJOINT_H

#include "binding/request.h"

/* The request's input is numeric and has the shape of the forward result. The answer has `shape`
 * and `type`, and is for operands_close. */
PyObject *apply_adjoint(core_state *state, const fftmod_request *forward, const npy_intp *shape,
                        fftmod_type type);

#endif
