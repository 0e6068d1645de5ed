/* CUDA's addresses are real. OpenCL's are made up by the call's exchange, which can undo that. */
#include "binding/buffers.h"

int find_buffer(core_state *state, const fftmod_operands *operands, const void *address,
                device_buffer *buffer)
{
    if (operands->backend != BACKEND_OPENCL || address == NULL) {
        *buffer = buffer_at_address((uintptr_t)address);
        return 0;
    }
    PyObject *integer = PyLong_FromSize_t((uintptr_t)address);
    PyObject *found =
        integer == NULL
            ? NULL
            : PyObject_CallMethodOneArg(operands->exchange, state->names[NAME_BUFFER_AT], integer);
    unsigned long long handle = 0;
    Py_ssize_t offset = 0;
    bool read = found != NULL && PyArg_ParseTuple(found, "Kn", &handle, &offset);
    Py_XDECREF(found);
    Py_XDECREF(integer);
    *buffer = (device_buffer){(void *)(uintptr_t)handle, (size_t)offset};
    return read ? 0 : -1;
}

int find_call_buffers(core_state *state, const fftmod_operands *operands, fftmod_call *call)
{
    device_arrays *buffers = &call->buffers;
    for (multiplier_site site = 0; site < SITE_COUNT; site++) {
        if (find_buffer(state, operands, call->multipliers[site], &buffers->multipliers[site]) <
            0) {
            return -1;
        }
    }
    return find_buffer(state, operands, call->in, &buffers->in) < 0
               ? -1
               : find_buffer(state, operands, call->out, &buffers->out);
}
