/* The arrays of a call, wherever they live: taking them, and making new ones.
 *
 * A device array is represented by a header: an ndarray with its shape, strides, dtype and address,
 * whose base is the real array. So one body of code reasons about host and device arrays alike.
 * A header's data is never touched from the host, and a header never reaches Python. What is
 * particular to an array's library, and the ordering of streams, is left to _interop/exchange.py. */
#include "binding/binding.h"

#include "gpu/device_memory.h"

static int read_sizes(PyObject *tuple, npy_intp *sizes)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
        sizes[i] = PyNumber_AsSsize_t(PyTuple_GET_ITEM(tuple, i), PyExc_ValueError);
        if (sizes[i] == -1 && PyErr_Occurred()) {
            return -1;
        }
    }
    return 0;
}

static PyArrayObject *new_header(PyObject *base, PyObject *address, int ndim, const npy_intp *shape,
                                 const npy_intp *strides, PyArray_Descr *dtype)
{
    static max_align_t nothing; /* given NULL, NumPy would allocate */
    void *data = PyLong_AsVoidPtr(address);
    if (data == NULL && PyErr_Occurred()) {
        return NULL;
    }
    Py_INCREF(dtype);
    PyArrayObject *header = (PyArrayObject *)PyArray_NewFromDescr(
        &PyArray_Type, dtype, ndim, shape, strides, data != NULL ? data : &nothing,
        NPY_ARRAY_WRITEABLE, NULL);
    if (header != NULL && data == NULL && PyArray_SIZE(header) > 0) {
        PyErr_SetString(PyExc_ValueError, "a device array has elements but no address");
        Py_CLEAR(header);
    }
    if (header != NULL && PyArray_SetBaseObject(header, Py_NewRef(base)) < 0) {
        Py_CLEAR(header);
    }
    return header;
}

/* Whether the distance between any two of its bytes fits a ptrdiff_t, as all offsets must. */
static bool has_possible_span(PyArrayObject *header)
{
    npy_intp span = PyArray_ITEMSIZE(header);
    for (int axis = 0; axis < PyArray_NDIM(header); axis++) {
        size_t stride = stride_magnitude(PyArray_STRIDE(header, axis));
        npy_intp reach = 0;
        if (__builtin_mul_overflow(stride, PyArray_DIM(header, axis) - 1, &reach) ||
            __builtin_add_overflow(span, reach, &span)) {
            return PyArray_SIZE(header) == 0;
        }
    }
    return true;
}

/* `layout` is (address, shape, strides or None, dtype). */
static PyArrayObject *header_of(PyObject *array, PyObject *layout)
{
    PyObject *address = NULL;
    PyObject *shape = NULL;
    PyObject *strides = NULL;
    PyArray_Descr *dtype = NULL;
    if (!PyArg_ParseTuple(layout, "OO!OO!", &address, &PyTuple_Type, &shape, &strides,
                          &PyArrayDescr_Type, &dtype)) {
        return NULL;
    }
    Py_ssize_t ndim = PyTuple_GET_SIZE(shape);
    bool strided = strides != Py_None;
    if (ndim > NPY_MAXDIMS ||
        (strided && (!PyTuple_Check(strides) || PyTuple_GET_SIZE(strides) != ndim))) {
        PyErr_Format(PyExc_ValueError,
                     "a device array needs one stride for each of at most %d axes, "
                     "not shape %R with strides %R",
                     NPY_MAXDIMS, shape, strides);
        return NULL;
    }
    npy_intp lengths[NPY_MAXDIMS];
    npy_intp steps[NPY_MAXDIMS];
    if (read_sizes(shape, lengths) < 0 || (strided && read_sizes(strides, steps) < 0)) {
        return NULL;
    }
    PyArrayObject *header =
        new_header(array, address, (int)ndim, lengths, strided ? steps : NULL, dtype);
    if (header != NULL && !has_possible_span(header)) {
        PyErr_Format(PyExc_ValueError, "no memory can hold an array of shape %R with strides %R",
                     shape, strides);
        Py_CLEAR(header);
    }
    return header;
}

static bool is_plainly_on_host(PyObject *object)
{
    return object == NULL || object == Py_None || PyArray_Check(object) ||
           PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

/* Leaves operands->exchange NULL if the arrays turn out to be on the host. */
static int borrow(core_state *state, PyObject *a, PyObject *out, fftmod_operands *operands)
{
    fftmod_options options;
    if (read_options(state, &options) < 0) {
        return -1;
    }
    PyObject *arguments[] = {a, out, options.backend == CHOICE_CPU ? Py_True : Py_False,
                             operands->given_response};
    size_t count = operands->given_response != NULL ? 4 : 3;
    PyObject *loan = PyObject_Vectorcall(state->borrow, arguments, count, NULL);
    if (loan == NULL || loan == Py_None) {
        Py_XDECREF(loan);
        return loan == NULL ? -1 : 0;
    }
    PyObject *exchange = NULL;
    PyObject *in_layout = NULL;
    PyObject *out_layout = NULL;
    PyObject *response_layout = NULL;
    bool taken =
        PyArg_ParseTuple(loan, "OiO&pOO(pp)|O", &exchange, &operands->gpu, read_handle,
                         &operands->stream, &operands->capturing, &in_layout, &out_layout,
                         &operands->out_conjugated, &operands->out_negated, &response_layout);
    if (taken) {
        operands->exchange = Py_NewRef(exchange);
        operands->in = header_of(a, in_layout);
        taken = operands->in != NULL;
    }
    if (taken && out != Py_None) {
        operands->out = (PyObject *)header_of(out, out_layout);
        taken = operands->out != NULL;
    }
    if (taken && response_layout != NULL) {
        operands->response = header_of(operands->given_response, response_layout);
        taken = operands->response != NULL;
    }
    Py_DECREF(loan);
    return taken ? 0 : -1;
}

static PyArrayObject *host_array(PyObject *object)
{
    return (
        PyArrayObject *)(PyArray_CheckExact(object)
                             ? Py_NewRef(object)
                             : PyArray_FromAny(object, NULL, 0, 0, NPY_ARRAY_ENSUREARRAY, NULL));
}

int operands_open(core_state *state, PyObject *a, PyObject *out, fftmod_operands *operands)
{
    return operands_open_with(state, a, NULL, out, operands);
}

int operands_open_with(core_state *state, PyObject *a, PyObject *response, PyObject *out,
                       fftmod_operands *operands)
{
    *operands = (fftmod_operands){.gpu = ON_HOST, .given_response = response};
    if ((!is_plainly_on_host(a) || !is_plainly_on_host(out) || !is_plainly_on_host(response)) &&
        borrow(state, a, out, operands) < 0) {
        operands_close(state, operands, NULL);
        return -1;
    }
    if (operands->gpu != ON_HOST) {
        return 0;
    }
    operands->in = host_array(a);
    if (operands->in == NULL) {
        return -1;
    }
    if (response != NULL) {
        operands->response = host_array(response);
        if (operands->response == NULL) {
            Py_CLEAR(operands->in);
            return -1;
        }
    }
    operands->out = out == Py_None ? NULL : Py_NewRef(out);
    return 0;
}

/* Work may be queued even by a call that failed, so the exchange is always finished. */
static PyObject *finish_exchange(core_state *state, PyObject *exchange, PyObject *result)
{
    if (result != NULL) {
        PyObject *array = PyArray_Check(result) ? PyArray_BASE((PyArrayObject *)result) : result;
        PyObject *finished = PyObject_CallMethodOneArg(exchange, state->finish_name, array);
        Py_DECREF(result);
        return finished;
    }
    PyObject *type = NULL;
    PyObject *value = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    Py_XDECREF(PyObject_CallMethodOneArg(exchange, state->finish_name, Py_None));
    PyErr_Restore(type, value, traceback); /* the first failure is the one to report */
    return NULL;
}

PyObject *operands_close(core_state *state, fftmod_operands *operands, PyObject *result)
{
    if (operands->exchange != NULL) {
        result = finish_exchange(state, operands->exchange, result);
    }
    Py_CLEAR(operands->exchange);
    Py_CLEAR(operands->in);
    Py_CLEAR(operands->response);
    Py_CLEAR(operands->out);
    return result;
}

static PyArrayObject *allocate_on_device(core_state *state, const fftmod_operands *operands,
                                         int ndim, const npy_intp *shape, const npy_intp *strides,
                                         PyArray_Descr *dtype)
{
    npy_intp count = PyArray_OverflowMultiplyList(shape, ndim);
    npy_intp bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, PyDataType_ELSIZE(dtype), &bytes)) {
        PyErr_SetString(PyExc_ValueError, "the result is too big for an array");
        return NULL;
    }
    strides = count > 0 ? strides : NULL;
    PyObject *lengths = PyArray_IntTupleFromIntp(ndim, shape);
    PyObject *steps = lengths == NULL   ? NULL
                      : strides == NULL ? Py_NewRef(Py_None)
                                        : PyArray_IntTupleFromIntp(ndim, strides);
    PyObject *arguments[] = {operands->exchange, lengths, steps, (PyObject *)dtype};
    PyObject *made =
        steps == NULL ? NULL : PyObject_VectorcallMethod(state->empty_name, arguments, 4, NULL);
    PyObject *array = NULL;
    PyObject *address = NULL;
    PyArrayObject *header = NULL;
    if (made != NULL && PyArg_UnpackTuple(made, "empty", 2, 2, &array, &address)) {
        header = new_header(array, address, ndim, shape, strides, dtype);
    }
    Py_XDECREF(made);
    Py_XDECREF(steps);
    Py_XDECREF(lengths);
    return header;
}

static PyArrayObject *allocate(core_state *state, const fftmod_operands *operands,
                               PyArrayObject *like, const npy_intp *shape, PyArray_Descr *dtype)
{
    int ndim = PyArray_NDIM(like);
    bool on_host = operands->gpu == ON_HOST;
    npy_intp strides[NPY_MAXDIMS];
    bool c_order = ndim <= 1 || operands->scipy_result || PyArray_IS_C_CONTIGUOUS(like);
    bool fortran = !c_order && on_host && PyArray_IS_F_CONTIGUOUS(like);
    bool permuted = !c_order && !fortran;
    if (permuted) {
        npy_stride_sort_item order[NPY_MAXDIMS];
        PyArray_CreateSortedStridePerm(ndim, PyArray_STRIDES(like), order);
        size_t stride = PyDataType_ELSIZE(dtype); /* if it wraps, the shape is refused */
        for (int i = ndim - 1; i >= 0; i--) {
            strides[order[i].perm] = (npy_intp)stride;
            stride *= shape[order[i].perm];
        }
    }
    if (!on_host) {
        return allocate_on_device(state, operands, ndim, shape, permuted ? strides : NULL, dtype);
    }
    return new_host_result(state, ndim, shape, permuted ? strides : NULL, fortran, dtype);
}

/* As route_run does, gives up the memory that is kept between calls before giving up the call. */
PyArrayObject *operands_allocate(core_state *state, const fftmod_operands *operands,
                                 PyArrayObject *like, const npy_intp *shape, PyArray_Descr *dtype)
{
    PyArrayObject *array = allocate(state, operands, like, shape, dtype);
    if (array == NULL && !operands->capturing && PyErr_ExceptionMatches(PyExc_MemoryError)) {
        PyErr_Clear();
        clear_cache_without_gil();
        array = allocate(state, operands, like, shape, dtype);
    }
    return array;
}
