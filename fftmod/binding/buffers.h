/* From the address in a device array's header to the buffer that a driver takes. */
#ifndef FFTMOD_BINDING_BUFFERS_H
#define FFTMOD_BINDING_BUFFERS_H

#include "binding/request.h"

/* `address` lies in one of the operands, or in an array made beside them. NULL is no buffer. */
int find_buffer(core_state *state, const fftmod_operands *operands, const void *address,
                device_buffer *buffer);

/* Sets a call's `buffers` from the addresses that it holds. */
int find_call_buffers(core_state *state, const fftmod_operands *operands, fftmod_call *call);

#endif
