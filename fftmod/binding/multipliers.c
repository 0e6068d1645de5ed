/* Multipliers are checked against the values that they multiply, as in NumPy's product: shapes
 * broadcast, and the highest precision wins. A batch axis of length 1 in the input stretches to
 * match a multiplier, so that one signal can meet many windows or filters. */
#include "binding/multipliers.h"

#include "binding/copies.h"
#include "binding/types.h"

static bool is_python_number(PyObject *object)
{
    return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyComplex_CheckExact(object);
}

static bool values_are_complex(const fftmod_request *request, multiplier_site site)
{
    if (site == AT_LOAD) {
        return request->kind == KIND_C2C || request->kind == KIND_C2R;
    }
    return site == AT_SPECTRUM || !request_has_real_result(request);
}

/* Raises *precision to that of the product with a multiplier. A Python number has no say in it. */
static int check_type(const fftmod_request *request, multiplier_site site,
                      fftmod_precision *precision)
{
    PyArrayObject *multiplier = request->operands->multipliers[site];
    if (PyArray_ISCOMPLEX(multiplier) && !values_are_complex(request, site)) {
        PyErr_Format(PyExc_TypeError, "the %s must be real in this transform, not of dtype %S",
                     multiplier_name(site), PyArray_DESCR(multiplier));
        return -1;
    }
    if (is_python_number(request->operands->given_multipliers[site])) {
        return 0;
    }
    int type = element_type(multiplier);
    if (type == NOT_NUMERIC) {
        PyErr_Format(PyExc_TypeError, "the %s must be real or complex, not of dtype %S",
                     multiplier_name(site), PyArray_DESCR(multiplier));
        return -1;
    }
    fftmod_precision needed = type <= TYPE_UINT16 ? PRECISION_FLOAT : precision_for(type);
    *precision = Py_MAX(*precision, needed);
    return 0;
}

/* The length that a multiplier gives to one of `ndim` axes. They align at their last axes. */
static npy_intp length_along(PyArrayObject *multiplier, int axis, int ndim)
{
    int own = axis - ndim + PyArray_NDIM(multiplier);
    return own < 0 ? 1 : PyArray_DIM(multiplier, own);
}

/* The input's shape, once its batch axes of length 1 are stretched to match the multipliers. */
static int find_input_shape(const fftmod_request *request, npy_intp *shape)
{
    uint64_t transformed = 0;
    for (Py_ssize_t i = 0; i < request->count; i++) {
        int axis = request->axes[i].axis;
        if (transformed >> axis & 1) {
            PyErr_Format(PyExc_ValueError, "%s must be distinct, but %d is repeated",
                         request->convolves ? "a filter's axes" : "with a multiplier, axes", axis);
            return -1;
        }
        transformed |= UINT64_C(1) << axis;
    }
    const fftmod_operands *operands = request->operands;
    int ndim = PyArray_NDIM(operands->in);
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = PyArray_DIM(operands->in, axis);
        bool is_batch = !(transformed >> axis & 1);
        for (int site = 0; site < SITE_COUNT && is_batch && shape[axis] == 1; site++) {
            PyArrayObject *multiplier = operands->multipliers[site];
            if (multiplier != NULL && PyArray_NDIM(multiplier) <= ndim) {
                shape[axis] = length_along(multiplier, axis, ndim);
            }
        }
    }
    return 0;
}

/* The shape of the values at a site. */
static void find_site_shape(const fftmod_request *request, multiplier_site site,
                            const npy_intp *in_shape, npy_intp *shape)
{
    memcpy(shape, in_shape, PyArray_NDIM(request->operands->in) * sizeof *shape);
    for (Py_ssize_t i = 0; i < request->count; i++) {
        npy_intp *length = &shape[request->axes[i].axis];
        *length = site == AT_LOAD       ? axis_in_length(request, i, *length)
                  : site == AT_SPECTRUM ? axis_bins(request, i)
                                        : axis_out_length(request, i);
    }
}

static const char *site_values_name(const fftmod_request *request, multiplier_site site)
{
    if (site == AT_SPECTRUM) {
        return request->kind == KIND_R2C ? "half spectrum of this real input" : "spectrum";
    }
    return site == AT_LOAD ? "input once it is cropped" : "result";
}

static int check_shape(const fftmod_request *request, multiplier_site site, const npy_intp *shape)
{
    PyArrayObject *multiplier = request->operands->multipliers[site];
    int ndim = PyArray_NDIM(request->operands->in);
    bool fits = PyArray_NDIM(multiplier) <= ndim;
    for (int axis = 0; fits && axis < ndim; axis++) {
        npy_intp length = length_along(multiplier, axis, ndim);
        fits = length == 1 || length == shape[axis];
    }
    if (fits) {
        return 0;
    }
    PyObject *actual = PyArray_IntTupleFromIntp(PyArray_NDIM(multiplier), PyArray_DIMS(multiplier));
    PyObject *expected = actual == NULL ? NULL : PyArray_IntTupleFromIntp(ndim, shape);
    if (expected != NULL) {
        PyErr_Format(PyExc_ValueError,
                     "a %s of shape %S does not broadcast to %S, the shape of the %s",
                     multiplier_name(site), actual, expected, site_values_name(request, site));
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

static PyArrayObject *prepare_multiplier(core_state *state, const fftmod_request *request,
                                         multiplier_site site, const npy_intp *in_shape,
                                         fftmod_precision precision)
{
    const fftmod_operands *operands = request->operands;
    PyArrayObject *multiplier = operands->multipliers[site];
    npy_intp shape[NPY_MAXDIMS];
    find_site_shape(request, site, in_shape, shape);
    if (check_shape(request, site, shape) < 0) {
        return NULL;
    }
    int type = element_type(multiplier);
    bool usable = (type == (int)real_type(precision) || type == (int)complex_type(precision)) &&
                  (operands->gpu == ON_HOST ? PyArray_ISBEHAVED_RO(multiplier)
                                            : is_aligned_on_device(multiplier));
    return broadcast(in_precision(state, request, multiplier, precision, usable),
                     PyArray_NDIM(operands->in), shape);
}

int multipliers_prepare(core_state *state, const fftmod_request *request, fftmod_operands *prepared,
                        fftmod_precision *product)
{
    const fftmod_operands *operands = request->operands;
    PyArrayObject *in = operands->in;
    assert(element_type(in) != NOT_NUMERIC);
    assert(request->convolves == (operands->multipliers[AT_SPECTRUM] != NULL));
    fftmod_precision in_own = precision_for(element_type(in));
    fftmod_precision precision = in_own;
    for (int site = 0; site < SITE_COUNT; site++) {
        if (operands->multipliers[site] != NULL && check_type(request, site, &precision) < 0) {
            return -1;
        }
    }
    *product = precision;
    precision = working_precision(request, precision);
    npy_intp in_shape[NPY_MAXDIMS];
    if (find_input_shape(request, in_shape) < 0) {
        return -1;
    }

    *prepared = *operands;
    prepared->in = NULL;
    memset(prepared->multipliers, 0, sizeof prepared->multipliers);
    for (int site = 0; site < SITE_COUNT; site++) {
        if (operands->multipliers[site] == NULL) {
            continue;
        }
        prepared->multipliers[site] = prepare_multiplier(state, request, site, in_shape, precision);
        if (prepared->multipliers[site] == NULL) {
            multipliers_release(prepared);
            return -1;
        }
    }
    prepared->in = in_precision(state, request, in, precision,
                                precision == working_precision(request, in_own));
    if (!PyArray_CompareLists(in_shape, PyArray_DIMS(in), PyArray_NDIM(in))) {
        prepared->in = broadcast(prepared->in, PyArray_NDIM(in), in_shape);
        prepared->c_order = true; /* strides of zero suggest no order for the result */
    }
    if (prepared->in == NULL) {
        multipliers_release(prepared);
        return -1;
    }
    return 0;
}

void multipliers_release(fftmod_operands *prepared)
{
    Py_CLEAR(prepared->in);
    for (int site = 0; site < SITE_COUNT; site++) {
        Py_CLEAR(prepared->multipliers[site]);
    }
}
