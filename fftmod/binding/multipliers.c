/* The operands of a filter: input and response checked against each other, and brought to one
 * precision and one batch shape. */
#include "binding/binding.h"

static bool is_python_number(PyObject *object)
{
    return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyComplex_CheckExact(object);
}

/* That of NumPy's product of spectrum and response, in which a Python number has no say. */
static int product_precision(const fftmod_operands *operands, fftmod_precision *precision)
{
    *precision = precision_for(element_type(operands->in));
    if (is_python_number(operands->given_response)) {
        return 0;
    }
    int type = element_type(operands->response);
    if (type == NOT_NUMERIC) {
        PyErr_Format(PyExc_TypeError, "the response must be real or complex, not of dtype %S",
                     PyArray_DESCR(operands->response));
        return -1;
    }
    fftmod_precision needed = type <= TYPE_UINT16 ? PRECISION_FLOAT : precision_for(type);
    *precision = Py_MAX(*precision, needed);
    return 0;
}

/* The length that the response gives to an axis of the input; they align at their last axes. */
static npy_intp response_length(const fftmod_operands *operands, int axis)
{
    int own = axis - PyArray_NDIM(operands->in) + PyArray_NDIM(operands->response);
    return own < 0 ? 1 : PyArray_DIM(operands->response, own);
}

/* Finds the spectrum's shape, and the input's once its batch axes of length 1 are stretched to
 * match the response. */
static int find_shapes(const fftmod_request *request, npy_intp *in_shape, npy_intp *spectrum)
{
    const fftmod_operands *operands = request->operands;
    int ndim = PyArray_NDIM(operands->in);
    bool fits = PyArray_NDIM(operands->response) <= ndim;
    for (int axis = 0; axis < ndim; axis++) {
        npy_intp length = PyArray_DIM(operands->in, axis);
        in_shape[axis] = spectrum[axis] =
            fits && length == 1 ? response_length(operands, axis) : length;
    }
    uint64_t seen = 0;
    for (Py_ssize_t i = 0; i < request->count; i++) {
        request_step step = request->steps[i];
        if (seen >> step.axis & 1) {
            PyErr_Format(PyExc_ValueError, "a filter's axes must be distinct, but %d is repeated",
                         step.axis);
            return -1;
        }
        seen |= UINT64_C(1) << step.axis;
        in_shape[step.axis] = PyArray_DIM(operands->in, step.axis);
        spectrum[step.axis] = step_is_halved(request, i) ? step.length / 2 + 1 : step.length;
    }
    for (int axis = 0; fits && axis < ndim; axis++) {
        npy_intp length = response_length(operands, axis);
        fits = length == 1 || length == spectrum[axis];
    }
    if (fits) {
        return 0;
    }
    PyObject *actual = PyArray_IntTupleFromIntp(PyArray_NDIM(operands->response),
                                                PyArray_DIMS(operands->response));
    PyObject *expected = actual == NULL ? NULL : PyArray_IntTupleFromIntp(ndim, spectrum);
    if (expected != NULL) {
        PyErr_Format(PyExc_ValueError,
                     "a response of shape %S does not broadcast to %S, the shape of the %s", actual,
                     expected,
                     request->kind == KIND_FILTER_REAL ? "half spectrum of this real input"
                                                       : "spectrum");
    }
    Py_XDECREF(actual);
    Py_XDECREF(expected);
    return -1;
}

/* A GPU loads a complex value whole, so it asks more than NumPy's flag says. */
static bool is_aligned_on_device(PyArrayObject *array)
{
    uintptr_t bits = (uintptr_t)PyArray_DATA(array);
    for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
        bits |= PyArray_DIM(array, axis) > 1 ? (uintptr_t)PyArray_STRIDE(array, axis) : 0;
    }
    return bits % PyArray_ITEMSIZE(array) == 0;
}

/* Takes over `array`, which may be NULL, and gives a view of it with that shape. */
static PyArrayObject *broadcast(PyArrayObject *array, int ndim, const npy_intp *shape)
{
    if (array == NULL) {
        return NULL;
    }
    npy_intp strides[NPY_MAXDIMS];
    for (int axis = 0; axis < ndim; axis++) {
        int own = axis - ndim + PyArray_NDIM(array);
        strides[axis] = own < 0 || PyArray_DIM(array, own) == 1 ? 0 : PyArray_STRIDE(array, own);
    }
    Py_INCREF(PyArray_DESCR(array));
    PyArrayObject *view = (PyArrayObject *)PyArray_NewFromDescr(
        &PyArray_Type, PyArray_DESCR(array), ndim, shape, strides, PyArray_DATA(array), 0, NULL);
    if (view == NULL) {
        Py_DECREF(array);
    } else if (PyArray_SetBaseObject(view, (PyObject *)array) < 0) {
        Py_CLEAR(view);
    }
    return view;
}

/* `array` itself if it is `usable`, and otherwise a copy of it in that precision. */
static PyArrayObject *in_precision(core_state *state, const fftmod_request *request,
                                   PyArrayObject *array, fftmod_precision precision, bool usable)
{
    Py_INCREF(array);
    if (usable) {
        return array;
    }
    PyArray_Descr *dtype =
        dtype_of(PyArray_ISCOMPLEX(array) ? complex_type(precision) : real_type(precision));
    PyArrayObject *copy = copy_as(state, request, array, dtype);
    Py_DECREF(dtype);
    return copy;
}

int filter_prepare(core_state *state, const fftmod_request *request, fftmod_operands *prepared)
{
    PyArrayObject *in = request->operands->in;
    PyArrayObject *response = request->operands->response;
    int ndim = PyArray_NDIM(in);
    fftmod_precision precision = PRECISION_FLOAT;
    npy_intp in_shape[NPY_MAXDIMS];
    npy_intp spectrum[NPY_MAXDIMS];
    if (product_precision(request->operands, &precision) < 0 ||
        find_shapes(request, in_shape, spectrum) < 0) {
        return -1;
    }
    *prepared = *request->operands;
    int type = element_type(response);
    bool usable = (type == (int)real_type(precision) || type == (int)complex_type(precision)) &&
                  (prepared->gpu == ON_HOST ? PyArray_ISBEHAVED_RO(response)
                                            : is_aligned_on_device(response));
    prepared->response =
        broadcast(in_precision(state, request, response, precision, usable), ndim, spectrum);
    if (prepared->response == NULL) {
        return -1;
    }
    usable = precision_for(element_type(in)) == precision;
    prepared->in = in_precision(state, request, in, precision, usable);
    if (!PyArray_CompareLists(in_shape, PyArray_DIMS(in), ndim)) {
        prepared->in = broadcast(prepared->in, ndim, in_shape);
        prepared->scipy_result = true; /* strides of zero suggest no order for the result */
    }
    if (prepared->in == NULL) {
        Py_DECREF(prepared->response);
        return -1;
    }
    return 0;
}
