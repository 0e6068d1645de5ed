/* gpu/device_memory.h for _interop/exchange.py and DeviceArray. Addresses and streams travel as
 * integers. _core.pyi documents each function. */
#include "binding/gpu.h"

#include "binding/run.h"

#include "gpu/device_memory.h"

#define MARKER_NAME "fftmod.marker"

int read_handle(PyObject *integer, void *handle)
{
    *(void **)handle = PyLong_AsVoidPtr(integer);
    return *(void **)handle != NULL || !PyErr_Occurred();
}

static int start(PyObject *module)
{
    core_state *state = PyModule_GetState(module);
    fftmod_status status = FFTMOD_OK;
    return start_cuda(state, &status) < 0 ? -1 : raise_status(state, status);
}

/* Takes the GIL back after a call that gave `status`, and says whether that call succeeded. */
static bool resume(PyObject *module, PyThreadState *thread, fftmod_status status)
{
    PyEval_RestoreThread(thread);
    return raise_status(PyModule_GetState(module), status) == 0;
}

static PyObject *core_gpu_of_address(PyObject *module, PyObject *integer)
{
    void *address = NULL;
    if (!read_handle(integer, &address) || start(module) < 0) {
        return NULL;
    }
    int gpu = 0;
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = gpu_of_address((uintptr_t)address, &gpu);
    return resume(module, thread, status) ? PyLong_FromLong(gpu) : NULL;
}

static PyObject *core_gpu_begin(PyObject *module, PyObject *args)
{
    int gpu = 0;
    void *stream = NULL;
    if (!PyArg_ParseTuple(args, "iO&", &gpu, read_handle, &stream) || start(module) < 0) {
        return NULL;
    }
    bool capturing = false;
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = gpu_begin(gpu, stream, &capturing);
    return resume(module, thread, status) ? PyBool_FromLong(capturing) : NULL;
}

static PyObject *core_gpu_allocate(PyObject *module, PyObject *args)
{
    int gpu = 0;
    void *stream = NULL;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(args, "iO&n", &gpu, read_handle, &stream, &bytes)) {
        return NULL;
    }
    uintptr_t address = 0;
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = gpu_allocate(gpu, (size_t)bytes, stream, &address);
    if (!resume(module, thread, status)) {
        return NULL;
    }
    PyObject *integer = PyLong_FromSize_t(address);
    if (integer == NULL) {
        gpu_free(gpu, address, stream);
    }
    return integer;
}

static PyObject *core_gpu_free(PyObject *Py_UNUSED(module), PyObject *args)
{
    int gpu = 0;
    void *stream = NULL;
    void *address = NULL;
    if (!PyArg_ParseTuple(args, "iO&O&", &gpu, read_handle, &stream, read_handle, &address)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    gpu_free(gpu, (uintptr_t)address, stream);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyObject *core_gpu_transfer(PyObject *module, PyObject *args)
{
    int gpu = 0;
    void *stream = NULL;
    void *address = NULL;
    PyArrayObject *host = NULL;
    int upload = 0;
    if (!PyArg_ParseTuple(args, "iO&O&O!p", &gpu, read_handle, &stream, read_handle, &address,
                          &PyArray_Type, &host, &upload)) {
        return NULL;
    }
    size_t bytes = PyArray_NBYTES(host);
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status =
        bytes == 0 ? FFTMOD_OK
        : upload   ? gpu_upload(gpu, (uintptr_t)address, PyArray_DATA(host), bytes, stream)
                   : gpu_download(gpu, PyArray_DATA(host), (uintptr_t)address, bytes, stream);
    return resume(module, thread, status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *core_gpu_stream_wait(PyObject *module, PyObject *args)
{
    int gpu = 0;
    void *waiting = NULL;
    void *awaited = NULL;
    if (!PyArg_ParseTuple(args, "iO&O&", &gpu, read_handle, &waiting, read_handle, &awaited)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = gpu_stream_wait(gpu, waiting, awaited);
    return resume(module, thread, status) ? Py_NewRef(Py_None) : NULL;
}

static void destroy_marker(PyObject *capsule)
{
    gpu_marker_destroy(PyCapsule_GetPointer(capsule, MARKER_NAME));
}

static PyObject *core_gpu_marker_place(PyObject *module, PyObject *args)
{
    int gpu = 0;
    void *stream = NULL;
    if (!PyArg_ParseTuple(args, "iO&", &gpu, read_handle, &stream)) {
        return NULL;
    }
    gpu_marker *marker = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = gpu_marker_place(gpu, stream, &marker);
    if (!resume(module, thread, status)) {
        return NULL;
    }
    PyObject *capsule = PyCapsule_New(marker, MARKER_NAME, destroy_marker);
    if (capsule == NULL) {
        gpu_marker_destroy(marker);
    }
    return capsule;
}

static PyObject *core_gpu_marker_passed(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const gpu_marker *marker = PyCapsule_GetPointer(capsule, MARKER_NAME);
    return marker == NULL ? NULL : PyBool_FromLong(gpu_marker_passed(marker));
}

static PyObject *core_set_borrower(PyObject *module, PyObject *borrow)
{
    core_state *state = PyModule_GetState(module);
    Py_XSETREF(state->borrow, Py_NewRef(borrow));
    Py_RETURN_NONE;
}

PyMethodDef gpu_methods[] = {
    {"gpu_of_address", core_gpu_of_address, METH_O, NULL},
    {"gpu_begin", core_gpu_begin, METH_VARARGS, NULL},
    {"gpu_allocate", core_gpu_allocate, METH_VARARGS, NULL},
    {"gpu_free", core_gpu_free, METH_VARARGS, NULL},
    {"gpu_transfer", core_gpu_transfer, METH_VARARGS, NULL},
    {"gpu_stream_wait", core_gpu_stream_wait, METH_VARARGS, NULL},
    {"gpu_marker_place", core_gpu_marker_place, METH_VARARGS, NULL},
    {"gpu_marker_passed", core_gpu_marker_passed, METH_O, NULL},
    {"set_borrower", core_set_borrower, METH_O, NULL},
    {0},
};
