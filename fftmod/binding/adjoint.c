/* The adjoint of a request under the inner product Re<x, y>, composed of transforms and copies.
 *
 * A request resizes each axis and transforms it. The adjoint transforms in the other direction,
 * with the same scale, and resizes back: what was padded is cropped, and what was cropped is zero.
 * A half spectrum counts each bin once, but a transform to a real result counts the inner bins
 * twice, for their mirror images. So those bins are halved on the way into such a transform, and
 * doubled on the way out of its adjoint. Taking real numbers as complex has the real part as its
 * adjoint. That of a filter is the filter with the conjugate response, resized back likewise.
 *
 * The arrays may be headers, as in binding/arrays.c. */
#include "binding/adjoint.h"

#include "binding/arrays.h"
#include "binding/copies.h"
#include "binding/operands.h"
#include "binding/types.h"

/* The adjoint of some consecutive entries of a request's `axes`, which are distinct. */
typedef struct {
    core_state *state;
    fftmod_request request; /* `in` and `out` of its operands are not its own */
    request_axis axes[NPY_MAXDIMS];
    fftmod_precision precision;  /* of the arithmetic */
    npy_intp shape[NPY_MAXDIMS]; /* of its result */
    fftmod_type type;            /* likewise */
} adjoint_stage;

/* Turns the shape of a request's input into that after its first `count` axes. */
static void shape_after_axes(const fftmod_request *request, Py_ssize_t count, npy_intp *shape)
{
    for (Py_ssize_t i = 0; i < count; i++) {
        shape[request->axes[i].axis] = axis_out_length(request, i);
    }
}

/* It does not keep `array` alive. */
static PyArrayObject *view_of(PyArrayObject *array, const npy_intp *shape, npy_intp offset)
{
    Py_INCREF(PyArray_DESCR(array));
    return (PyArrayObject *)PyArray_NewFromDescr(
        &PyArray_Type, PyArray_DESCR(array), PyArray_NDIM(array), shape, PyArray_STRIDES(array),
        PyArray_BYTES(array) + offset, PyArray_FLAGS(array) & NPY_ARRAY_WRITEABLE, NULL);
}

static PyArrayObject *slice_of(PyArrayObject *array, int axis, npy_intp begin, npy_intp end)
{
    npy_intp shape[NPY_MAXDIMS];
    memcpy(shape, PyArray_DIMS(array), PyArray_NDIM(array) * sizeof *shape);
    shape[axis] = end - begin;
    return view_of(array, shape, begin * PyArray_STRIDE(array, axis));
}

static PyArrayObject *real_part(PyArrayObject *array)
{
    return (PyArrayObject *)PyObject_GetAttrString((PyObject *)array, "real");
}

static PyArrayObject *new_array(const adjoint_stage *stage, PyArrayObject *like,
                                const npy_intp *shape, fftmod_type type)
{
    PyArray_Descr *dtype = dtype_of(type);
    PyArrayObject *array =
        operands_allocate(stage->state, stage->request.operands, like, shape, dtype);
    Py_DECREF(dtype);
    return array;
}

/* Copies a half spectrum, or its first bins, with the inner ones times 2^exponent. */
static int weigh(const adjoint_stage *stage, const request_axis *halved, PyArrayObject *to,
                 PyArrayObject *from, int exponent)
{
    npy_intp bins = PyArray_DIM(to, halved->axis);
    npy_intp bounds[] = {0, 1, Py_MIN(bins, (halved->length + 1) / 2), bins};
    for (int part = 0; part < 3; part++) {
        bool inner = part == 1;
        if (bounds[part] == bounds[part + 1] || (to == from && !inner)) {
            continue;
        }
        PyArrayObject *target = slice_of(to, halved->axis, bounds[part], bounds[part + 1]);
        PyArrayObject *source =
            target == NULL ? NULL : slice_of(from, halved->axis, bounds[part], bounds[part + 1]);
        bool failed = source == NULL || operands_scale(stage->state, stage->request.operands,
                                                       target, source, inner ? exponent : 0) < 0;
        Py_XDECREF(source);
        Py_XDECREF(target);
        if (failed) {
            return -1;
        }
    }
    return 0;
}

/* What the stage's transform is to read: `g` itself, unless it needs weights or a cast. */
static PyArrayObject *source_for(const adjoint_stage *stage, PyArrayObject *g)
{
    const fftmod_request *request = &stage->request;
    bool weighted = request->kind == KIND_C2R;
    fftmod_precision own = precision_for(element_type(g));
    /* The load widens it, unless a later stage is to read the result in double precision. */
    bool suits =
        working_precision(request, own) == stage->precision && own >= precision_for(stage->type);
    if (!weighted && suits) {
        return (PyArrayObject *)Py_NewRef(g);
    }
    fftmod_precision precision = suits ? own : stage->precision;
    fftmod_type type =
        weighted || PyArray_ISCOMPLEX(g) ? complex_type(precision) : real_type(precision);
    PyArrayObject *copy = new_array(stage, g, PyArray_DIMS(g), type);
    if (copy != NULL && (weighted ? weigh(stage, &request->axes[request->count - 1], copy, g, -1)
                                  : operands_copy(stage->state, request->operands, copy, g)) < 0) {
        Py_CLEAR(copy);
    }
    return copy;
}

/* `out` may be NULL. */
static PyArrayObject *transform(const adjoint_stage *stage, PyArrayObject *g, PyArrayObject *out)
{
    fftmod_operands operands = *stage->request.operands;
    operands.in = source_for(stage, g);
    operands.out = (PyObject *)out;
    if (operands.in == NULL) {
        return NULL;
    }
    fftmod_request request = stage->request;
    request.operands = &operands;
    PyObject *result = transform_arrays(stage->state, &request);
    Py_DECREF(operands.in);
    return (PyArrayObject *)result;
}

/* Zeroes what lies outside the first `corner` elements along each axis, and returns their view. */
static PyArrayObject *zero_around(const adjoint_stage *stage, PyArrayObject *array,
                                  const npy_intp *corner)
{
    PyArrayObject *rest = (PyArrayObject *)Py_NewRef(array);
    for (int axis = 0; rest != NULL && axis < PyArray_NDIM(array); axis++) {
        if (corner[axis] < PyArray_DIM(array, axis)) {
            PyArrayObject *margin = slice_of(rest, axis, corner[axis], PyArray_DIM(array, axis));
            bool failed =
                margin == NULL || operands_zero(stage->state, stage->request.operands, margin) < 0;
            Py_XDECREF(margin);
            Py_SETREF(rest, failed ? NULL : slice_of(rest, axis, 0, corner[axis]));
        }
    }
    return rest;
}

/* Brings the stage's transform into `to`, which has its shape. Both may be the same array, and
 * `from` may be overwritten if it is a half spectrum. */
static int store(const adjoint_stage *stage, PyArrayObject *to, PyArrayObject *from)
{
    bool is_complex = type_is_complex(stage->type);
    if (stage->request.kind == KIND_R2C && !stage->request.convolves) {
        if (weigh(stage, &stage->axes[0], is_complex ? to : from, from, 1) < 0) {
            return -1;
        }
        from = is_complex ? to : from;
    }
    if (from == to) {
        return 0;
    }
    PyArrayObject *wanted = is_complex ? (PyArrayObject *)Py_NewRef(from) : real_part(from);
    int status =
        wanted == NULL ? -1 : operands_copy(stage->state, stage->request.operands, to, wanted);
    Py_XDECREF(wanted);
    return status;
}

/* The transform writes straight into `result`, unless it must be cropped or made real. */
static int fill(const adjoint_stage *stage, PyArrayObject *g, PyArrayObject *result)
{
    npy_intp corner[NPY_MAXDIMS];
    for (int axis = 0; axis < PyArray_NDIM(g); axis++) {
        corner[axis] = PyArray_DIM(g, axis);
    }
    shape_after_axes(&stage->request, stage->request.count, corner);
    bool direct = type_is_complex(stage->type) != request_has_real_result(&stage->request);
    for (int axis = 0; axis < PyArray_NDIM(g); axis++) {
        direct &= corner[axis] <= stage->shape[axis];
        corner[axis] = Py_MIN(corner[axis], stage->shape[axis]);
    }
    PyArrayObject *to = zero_around(stage, result, corner);
    PyArrayObject *whole = to == NULL ? NULL : transform(stage, g, direct ? to : NULL);
    PyArrayObject *from =
        whole == NULL || direct ? (PyArrayObject *)Py_XNewRef(whole) : view_of(whole, corner, 0);
    int status = from == NULL ? -1 : store(stage, to, from);
    Py_XDECREF(from);
    Py_XDECREF(whole);
    Py_XDECREF(to);
    return status;
}

/* Takes axes from before `end`, last first, until one repeats. Gives how many are left. */
static Py_ssize_t reverse_axes(const fftmod_request *forward, Py_ssize_t end, adjoint_stage *stage)
{
    fftmod_request *request = &stage->request;
    *request = *forward;
    request->kind = KIND_C2C;
    request->backward = !forward->backward;
    request->count = 0;
    request->axes = stage->axes;
    for (uint64_t seen = 0; end > 0 && !(seen >> forward->axes[end - 1].axis & 1); end--) {
        seen |= UINT64_C(1) << forward->axes[end - 1].axis;
        stage->axes[request->count++] = forward->axes[end - 1];
        if (axis_is_halved(forward, end - 1)) {
            request->kind = forward->kind == KIND_R2C ? KIND_C2R : KIND_R2C;
        }
    }
    return end;
}

static PyArrayObject *run_stage(const adjoint_stage *stage, PyArrayObject *g)
{
    PyArrayObject *result = new_array(stage, g, stage->shape, stage->type);
    if (result != NULL && PyArray_SIZE(result) > 0 && fill(stage, g, result) < 0) {
        Py_CLEAR(result);
    }
    return result;
}

static PyArrayObject *transform_adjoint(adjoint_stage stage, const fftmod_request *forward,
                                        PyArrayObject *g)
{
    Py_ssize_t left = forward->count;
    Py_INCREF(g);
    do {
        adjoint_stage next = stage;
        left = reverse_axes(forward, left, &next);
        shape_after_axes(forward, left, next.shape);
        next.type = left == 0 ? stage.type : complex_type(stage.precision);
        Py_SETREF(g, run_stage(&next, g));
    } while (g != NULL && left > 0);
    return g;
}

static PyArrayObject *conjugate_multiplier(core_state *state, fftmod_operands operands)
{
    PyArrayObject *multiplier = operands.multipliers[AT_SPECTRUM];
    if (!PyArray_ISCOMPLEX(multiplier)) {
        return (PyArrayObject *)Py_NewRef(multiplier);
    }
    PyArrayObject *conjugate = operands_allocate(
        state, &operands, multiplier, PyArray_DIMS(multiplier), PyArray_DESCR(multiplier));
    if (conjugate != NULL && operands.gpu == ON_HOST) {
        Py_SETREF(conjugate, (PyArrayObject *)PyArray_Conjugate(multiplier, conjugate));
        return conjugate;
    }
    operands.out = (PyObject *)conjugate;
    operands.out_conjugated = true;
    if (conjugate != NULL && operands_copy(state, &operands, conjugate, multiplier) < 0) {
        Py_CLEAR(conjugate);
    }
    return conjugate;
}

static PyArrayObject *filter_adjoint(adjoint_stage stage, const fftmod_request *forward,
                                     PyArrayObject *g)
{
    npy_intp unstretched[NPY_MAXDIMS];
    memcpy(unstretched, stage.shape, sizeof unstretched);
    shape_after_axes(forward, forward->count, unstretched);
    if (!PyArray_CompareLists(unstretched, PyArray_DIMS(g), PyArray_NDIM(g))) {
        PyErr_SetString(PyExc_ValueError,
                        "this filter has no adjoint, since its response stretches the input: plan "
                        "it for the broadcast input, and sum the adjoint over the stretched axes");
        return NULL;
    }
    fftmod_operands operands = *forward->operands;
    PyArrayObject *conjugate = conjugate_multiplier(stage.state, operands);
    if (conjugate == NULL) {
        return NULL;
    }
    operands.multipliers[AT_SPECTRUM] = conjugate;
    stage.request = *forward;
    stage.request.operands = &operands;
    PyArrayObject *result = run_stage(&stage, g);
    Py_DECREF(conjugate);
    return result;
}

PyObject *apply_adjoint(core_state *state, const fftmod_request *forward, const npy_intp *shape,
                        fftmod_type type)
{
    assert(forward->operands->multipliers[AT_LOAD] == NULL);
    assert(forward->operands->multipliers[AT_STORE] == NULL);
    PyArrayObject *g = forward->operands->in;
    adjoint_stage stage = {
        .state = state, .precision = working_precision(forward, precision_for(type)), .type = type};
    memcpy(stage.shape, shape, PyArray_NDIM(g) * sizeof *shape);
    g = request_has_real_result(forward) ? real_part(g) : (PyArrayObject *)Py_NewRef(g);
    if (g != NULL) {
        Py_SETREF(g, forward->convolves ? filter_adjoint(stage, forward, g)
                                        : transform_adjoint(stage, forward, g));
    }
    return (PyObject *)g;
}
