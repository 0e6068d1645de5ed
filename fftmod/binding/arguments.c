/* From the arguments of a transform to a request: axes in range, lengths resolved, norm decoded. */
#include "binding/binding.h"

#include "common/r2r.h"

enum { ARG_KIND, ARG_BACKWARD, ARG_INPUT, ARG_LENGTHS, ARG_AXES, ARG_NORM, ARG_OUT, ARG_COUNT };

static bool is_text(PyObject *object, const char *text)
{
    return PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, text) == 0;
}

/* A norm names the direction that divides by the length. */
static int read_norm(PyObject *norm, fftmod_request *request)
{
    if (norm == Py_None || is_text(norm, "backward")) {
        request->scaling = request->backward ? SCALE_BY_LENGTH : SCALE_NONE;
    } else if (is_text(norm, "forward")) {
        request->scaling = request->backward ? SCALE_NONE : SCALE_BY_LENGTH;
    } else if (is_text(norm, "ortho")) {
        request->scaling = SCALE_BY_ROOT;
    } else {
        PyErr_Format(PyExc_ValueError,
                     "Invalid norm value %R; should be \"backward\", \"ortho\" or \"forward\".",
                     norm);
        return -1;
    }
    return 0;
}

/* Fills in all of the request but its steps, and opens the operands. */
static int begin_request(core_state *state, PyObject *const *args, Py_ssize_t count,
                         fftmod_request *request, fftmod_operands *operands)
{
    long kind = count == ARG_COUNT ? PyLong_AsLong(args[ARG_KIND]) : -1;
    unsigned r2r = (unsigned long)kind >> 8 & 0xff;
    unsigned type = r2r & R2R_TYPE;
    bool scipy_result = kind & SCIPY_RESULT;
    kind &= 0xff;
    if (kind > KIND_R2R || type > 4 || (kind == KIND_R2R) != (type != 0)) {
        PyErr_SetString(PyExc_TypeError, "expected a kind of transform and six more arguments");
        return -1;
    }
    request->kind = (fftmod_kind)kind;
    request->backward = args[ARG_BACKWARD] == Py_True;
    request->operands = operands;
    if (read_norm(args[ARG_NORM], request) < 0) {
        return -1;
    }
    if (kind == KIND_R2R) { /* types 2 and 3 undo each other, and 1 and 4 themselves */
        request->r2r = request->backward && (type == 2 || type == 3) ? r2r ^ 1 : r2r;
        request->backward = false;
    }
    PyObject *out = args[ARG_OUT];
    if (is_blank_plan(state, out)) {
        request->blank_plan = out;
        out = Py_None;
    }
    int opened = operands_open(state, args[ARG_INPUT], out, operands);
    operands->scipy_result = scipy_result;
    return opened;
}

static PyObject *finish_request(core_state *state, const fftmod_request *request)
{
    return request->blank_plan != NULL ? plan_record(state, request)
                                       : transform_arrays(state, request);
}

/* Clamps what does not fit, which every later check then refuses. */
static int read_integer(PyObject *object, Py_ssize_t *value)
{
    *value = PyNumber_AsSsize_t(object, NULL);
    return *value == -1 && PyErr_Occurred() ? -1 : 0;
}

static int read_axis(core_state *state, PyObject *object, int ndim, request_step *step)
{
    Py_ssize_t axis = 0;
    if (read_integer(object, &axis) < 0) {
        return -1;
    }
    if (axis < -ndim || axis >= ndim) {
        PyObject *error = PyObject_CallFunction(state->axis_error, "Oi", object, ndim);
        if (error != NULL) {
            PyErr_SetObject(state->axis_error, error);
            Py_DECREF(error);
        }
        return -1;
    }
    step->axis = (int)(axis < 0 ? axis + ndim : axis);
    return 0;
}

/* The length of step `index` when none is given and its axis holds `available` values. */
static npy_intp default_length(const fftmod_request *request, Py_ssize_t index, npy_intp available)
{
    if (request->kind != KIND_C2R || !step_is_halved(request, index)) {
        return available;
    }
    return available > NPY_MAX_INTP / 2 ? NPY_MAX_INTP : 2 * (available - 1);
}

static int set_length(const fftmod_request *request, request_step *step, npy_intp length)
{
    if (length < 1 || (length == 1 && r2r_logical_length(request->r2r, 1) == 0)) {
        PyErr_Format(PyExc_ValueError, "Invalid number of FFT data points (%zd) along axis %d.",
                     (Py_ssize_t)length, step->axis);
        return -1;
    }
    step->length = length;
    return 0;
}

static int read_only_step(core_state *state, PyObject *const *args, PyArrayObject *in,
                          const fftmod_request *request, request_step *step)
{
    if (read_axis(state, args[ARG_AXES], PyArray_NDIM(in), step) < 0) {
        return -1;
    }
    Py_ssize_t length = default_length(request, 0, PyArray_DIM(in, step->axis));
    if (args[ARG_LENGTHS] != Py_None && read_integer(args[ARG_LENGTHS], &length) < 0) {
        return -1;
    }
    return set_length(request, step, length);
}

PyObject *core_transform_axis(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    core_state *state = PyModule_GetState(module);
    request_step step;
    fftmod_request request = {.count = 1, .steps = &step};
    fftmod_operands operands;
    if (begin_request(state, args, count, &request, &operands) < 0) {
        return NULL;
    }
    PyObject *result = NULL;
    if (read_only_step(state, args, operands.in, &request, &step) == 0) {
        result = finish_request(state, &request);
    }
    return operands_close(state, &operands, result);
}

/* `lengths` and `axes` are None or tuples of request->count items. NumPy applies them last to
 * first, or first to last for a real result. An omitted length and -1 refer to the input's shape,
 * but None to the shape so far; the two differ on a repeated axis. */
static int read_steps(core_state *state, PyObject *lengths, PyObject *axes, PyArrayObject *in,
                      const fftmod_request *request, request_step *steps)
{
    int ndim = PyArray_NDIM(in);
    npy_intp shape_so_far[NPY_MAXDIMS];
    for (int axis = 0; axis < ndim; axis++) {
        shape_so_far[axis] = PyArray_DIM(in, axis);
    }
    for (Py_ssize_t i = 0; i < request->count; i++) {
        Py_ssize_t listed = request->kind == KIND_C2R ? i : request->count - 1 - i;
        request_step *step = &steps[i];
        step->axis = (int)listed;
        if (axes != Py_None && read_axis(state, PyTuple_GET_ITEM(axes, listed), ndim, step) < 0) {
            return -1;
        }
        npy_intp original = PyArray_DIM(in, step->axis);
        Py_ssize_t length = 0;
        if (lengths == Py_None) {
            length = default_length(request, i, original);
        } else if (PyTuple_GET_ITEM(lengths, listed) == Py_None) {
            length = default_length(request, i, shape_so_far[step->axis]);
        } else if (read_integer(PyTuple_GET_ITEM(lengths, listed), &length) < 0) {
            return -1;
        } else if (length == -1) {
            length = original;
        }
        if (set_length(request, step, length) < 0) {
            return -1;
        }
        step->kept = length;
        if (request->crops_to_out) {
            npy_intp room = PyArray_DIM((PyArrayObject *)request->operands->out, step->axis);
            step->kept = Py_MIN(length, Py_MAX(room, 1));
        }
        shape_so_far[step->axis] = step_out_length(request, i);
    }
    return 0;
}

static PyObject *transform_listed(core_state *state, fftmod_request *request, PyObject *lengths,
                                  PyObject *axes)
{
    PyArrayObject *in = request->operands->in;
    request->count = axes == Py_None ? PyArray_NDIM(in) : PyTuple_GET_SIZE(axes);
    if (lengths != Py_None &&
        (!PyTuple_Check(lengths) || PyTuple_GET_SIZE(lengths) != request->count)) {
        PyErr_SetString(PyExc_ValueError, "s and axes have different lengths");
        return NULL;
    }
    if (request->count == 0 && request->kind != KIND_C2C && request->kind != KIND_FILTER_COMPLEX &&
        request->kind != KIND_R2R) {
        PyErr_SetString(PyExc_IndexError, "a real transform needs at least one axis");
        return NULL;
    }
    request_step few[NPY_MAXDIMS]; /* only repeated axes can need more */
    request_step *steps =
        request->count <= NPY_MAXDIMS ? few : PyMem_Calloc(request->count, sizeof *steps);
    if (steps == NULL) {
        return PyErr_NoMemory();
    }
    request->steps = steps;
    PyObject *result = NULL;
    if (read_steps(state, lengths, axes, in, request, steps) == 0) {
        result = finish_request(state, request);
    }
    request->steps = NULL;
    if (steps != few) {
        PyMem_Free(steps);
    }
    return result;
}

/* `axes` is None or any iterable. */
static PyObject *transform_over(core_state *state, fftmod_request *request, PyObject *lengths,
                                PyObject *axes)
{
    PyObject *listed = axes == Py_None ? Py_NewRef(Py_None) : PySequence_Tuple(axes);
    PyObject *result = listed == NULL ? NULL : transform_listed(state, request, lengths, listed);
    Py_XDECREF(listed);
    return result;
}

PyObject *core_transform_axes(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    core_state *state = PyModule_GetState(module);
    fftmod_request request = {0};
    fftmod_operands operands;
    if (begin_request(state, args, count, &request, &operands) < 0) {
        return NULL;
    }
    PyObject *result = transform_over(state, &request, args[ARG_LENGTHS], args[ARG_AXES]);
    return operands_close(state, &operands, result);
}

PyObject *core_filter(PyObject *module, PyObject *args)
{
    core_state *state = PyModule_GetState(module);
    PyObject *a = NULL;
    PyObject *response = NULL;
    PyObject *lengths = NULL;
    PyObject *axes = NULL;
    PyObject *out = NULL;
    if (!PyArg_ParseTuple(args, "OOOOO", &a, &response, &lengths, &axes, &out)) {
        return NULL;
    }
    fftmod_operands operands;
    fftmod_request request = {.scaling = SCALE_BY_LENGTH, .operands = &operands};
    if (is_blank_plan(state, out)) {
        request.blank_plan = out;
        out = Py_None;
    }
    if (operands_open_with(state, a, response, out, &operands) < 0) {
        return NULL;
    }
    request.kind = PyArray_ISCOMPLEX(operands.in) ? KIND_FILTER_COMPLEX : KIND_FILTER_REAL;
    PyObject *result = transform_over(state, &request, lengths, axes);
    return operands_close(state, &operands, result);
}

PyObject *core_filter_cropped(PyObject *module, PyObject *args)
{
    core_state *state = PyModule_GetState(module);
    PyArrayObject *a = NULL;
    PyObject *response = NULL;
    PyObject *lengths = NULL;
    PyObject *axes = NULL;
    PyArrayObject *out = NULL;
    if (!PyArg_ParseTuple(args, "O!OOO!O!", &PyArray_Type, &a, &response, &lengths, &PyTuple_Type,
                          &axes, &PyArray_Type, &out)) {
        return NULL;
    }
    if (PyArray_NDIM(a) != PyArray_NDIM(out)) {
        return PyErr_Format(PyExc_ValueError, "the input and out differ in rank");
    }
    fftmod_operands operands;
    if (operands_open_with(state, (PyObject *)a, response, (PyObject *)out, &operands) < 0) {
        return NULL;
    }
    bool real = !PyArray_ISCOMPLEX(a) && !PyArray_ISCOMPLEX(out);
    fftmod_request request = {.kind = real ? KIND_FILTER_REAL : KIND_FILTER_COMPLEX,
                              .scaling = SCALE_BY_LENGTH,
                              .crops_to_out = true,
                              .operands = &operands};
    return operands_close(state, &operands, transform_listed(state, &request, lengths, axes));
}

/* Each listing of an axis rolls it by half its length, forward for a positive `sign`. */
static int read_rolls(core_state *state, PyObject *axes, int sign, PyArrayObject *in, size_t *rolls)
{
    Py_ssize_t count = axes == Py_None ? PyArray_NDIM(in) : PyTuple_Size(axes);
    for (Py_ssize_t i = 0; i < count; i++) {
        request_step step = {.axis = (int)i};
        if (axes != Py_None &&
            read_axis(state, PyTuple_GET_ITEM(axes, i), PyArray_NDIM(in), &step) < 0) {
            return -1;
        }
        size_t length = Py_MAX(PyArray_DIM(in, step.axis), 1);
        rolls[step.axis] += sign > 0 ? length / 2 : length - length / 2;
        rolls[step.axis] %= length;
    }
    return count < 0 ? -1 : 0;
}

PyObject *core_shift_on_device(PyObject *module, PyObject *args)
{
    core_state *state = PyModule_GetState(module);
    PyObject *x = NULL;
    PyObject *axes = NULL;
    int sign = 0;
    fftmod_operands operands;
    if (!PyArg_ParseTuple(args, "OOi", &x, &axes, &sign) ||
        operands_open(state, x, Py_None, &operands) < 0) {
        return NULL;
    }
    size_t rolls[NPY_MAXDIMS] = {0};
    PyArrayObject *result = NULL;
    if (operands.gpu == ON_HOST) {
        PyErr_SetString(PyExc_TypeError, "expected a device array");
    } else if (read_rolls(state, axes, sign, operands.in, rolls) == 0) {
        result = operands_roll(state, &operands, rolls);
    }
    return operands_close(state, &operands, (PyObject *)result);
}
