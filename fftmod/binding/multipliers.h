/* A call's multipliers, made ready for a back end. */
#ifndef FFTMOD_BINDING_MULTIPLIERS_H
#define FFTMOD_BINDING_MULTIPLIERS_H

#include "binding/request.h"

/* Gives the request's operands as a problem takes them, in one batch shape, each multiplier as a
 * view with the full shape of the values at its site. It sets *product to the precision of their
 * product. On success, multipliers_release must follow. */
int multipliers_prepare(core_state *state, const fftmod_request *request, fftmod_operands *prepared,
                        fftmod_precision *product);

void multipliers_release(fftmod_operands *prepared);

#endif
