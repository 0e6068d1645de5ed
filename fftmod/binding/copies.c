/* Zeroing, copying, rolling and scaling arrays that lie beside a call's operands: by NumPy on the
 * host, and by the copy kernel on a GPU. */
#include "binding/copies.h"

#include <math.h>

#include "_backends.h"
#include "binding/buffers.h"
#include "binding/operands.h"
#include "binding/run.h"
#include "binding/types.h"

/* A bit-for-bit copy, which broadcasts `from`. Without one, it writes zeros. */
static void describe_copy(PyArrayObject *to, PyArrayObject *from, gpu_copy_request *copy)
{
    *copy = (gpu_copy_request){
        .item_size = PyArray_ITEMSIZE(to),
        .rank = PyArray_NDIM(to),
    };
    for (int axis = 0; axis < copy->rank; axis++) {
        bool moves = from != NULL && PyArray_DIM(from, axis) > 1;
        copy->dims[axis] = (gpu_copy_dimension){
            .length = PyArray_DIM(to, axis),
            .in_stride = moves ? PyArray_STRIDE(from, axis) : 0,
            .out_stride = PyArray_STRIDE(to, axis),
        };
    }
}

static int queue_copy(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                      PyArrayObject *from, gpu_copy_request *copy)
{
    if (find_buffer(state, operands, PyArray_DATA(to), &copy->out) < 0 ||
        (from != NULL && find_buffer(state, operands, PyArray_DATA(from), &copy->in) < 0)) {
        return -1;
    }
    device_target target = backend_target(operands->backend, operands->gpu, operands->stream);
    PyThreadState *thread = PyEval_SaveThread();
    fftmod_status status = target.backend->operations->copy(target, copy);
    PyEval_RestoreThread(thread);
    return raise_status(state, operands->backend, status);
}

int operands_zero(core_state *state, const fftmod_operands *operands, PyArrayObject *array)
{
    if (operands->gpu == ON_HOST) {
        return PyArray_FillWithScalar(array, Py_False);
    }
    gpu_copy_request copy;
    describe_copy(array, NULL, &copy);
    return queue_copy(state, operands, array, NULL, &copy);
}

int operands_copy(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                  PyArrayObject *from)
{
    if (operands->gpu == ON_HOST) {
        return PyArray_CopyInto(to, from);
    }
    gpu_copy_request copy;
    describe_copy(to, from, &copy);
    if ((PyObject *)to == operands->out) {
        copy.conjugate = operands->out_conjugated;
        copy.negate = operands->out_negated;
    }
    if (copy.conjugate || copy.negate || !PyArray_EquivArrTypes(to, from)) {
        if (element_type(from) == NOT_NUMERIC || element_type(to) < TYPE_HALF) {
            PyErr_Format(PyExc_TypeError, "cannot cast from %S to %S on a GPU", PyArray_DESCR(from),
                         PyArray_DESCR(to));
            return -1;
        }
        copy.item_size = 0;
        copy.in_type = element_type(from);
        copy.out_type = element_type(to);
    }
    return queue_copy(state, operands, to, from, &copy);
}

PyArrayObject *copy_as(core_state *state, const fftmod_request *request, PyArrayObject *array,
                       PyArray_Descr *dtype)
{
    PyArrayObject *copy =
        operands_allocate(state, request->operands, array, PyArray_DIMS(array), dtype);
    if (copy != NULL && !request_is_dry_run(request) &&
        operands_copy(state, request->operands, copy, array) < 0) {
        Py_CLEAR(copy);
    }
    Py_DECREF(array);
    return copy;
}

PyArrayObject *operands_roll(core_state *state, const fftmod_operands *operands,
                             const size_t *rolls)
{
    PyArrayObject *in = operands->in;
    PyArrayObject *result =
        operands_allocate(state, operands, in, PyArray_DIMS(in), PyArray_DESCR(in));
    if (result == NULL) {
        return NULL;
    }
    gpu_copy_request copy;
    describe_copy(result, in, &copy);
    for (int axis = 0; axis < copy.rank; axis++) {
        copy.dims[axis].roll = rolls[axis];
    }
    if (queue_copy(state, operands, result, in, &copy) < 0) {
        Py_CLEAR(result);
    }
    return result;
}

/* Multiplies both parts of `count` complex numbers, which need not be aligned. */
#define SCALE_LINE(real)                                                                           \
    for (npy_intp i = 0; i < count; i++) {                                                         \
        real parts[2];                                                                             \
        memcpy(parts, from + i * from_stride, sizeof parts);                                       \
        parts[0] *= factor;                                                                        \
        parts[1] *= factor;                                                                        \
        memcpy(to + i * to_stride, parts, sizeof parts);                                           \
    }

static void scale_line(int type, char *to, npy_intp to_stride, const char *from,
                       npy_intp from_stride, npy_intp count, float factor)
{
    if (type == TYPE_COMPLEX_FLOAT) {
        SCALE_LINE(float)
    } else if (type == TYPE_COMPLEX_DOUBLE) {
        SCALE_LINE(double)
    } else {
        SCALE_LINE(long double)
    }
}

static int scale_on_host(PyArrayObject *to, PyArrayObject *from, float factor)
{
    bool casts = !PyArray_EquivArrTypes(to, from);
    if (casts && PyArray_CopyInto(to, from) < 0) {
        return -1;
    }
    PyArrayObject *arrays[] = {to, casts ? to : from};
    npy_uint32 flags[] = {NPY_ITER_WRITEONLY, NPY_ITER_READONLY};
    NpyIter *lines = NpyIter_MultiNew(2, arrays, NPY_ITER_EXTERNAL_LOOP, NPY_KEEPORDER,
                                      NPY_NO_CASTING, flags, NULL);
    if (lines == NULL) {
        return -1;
    }
    NpyIter_IterNextFunc *next = NpyIter_GetIterNext(lines, NULL);
    if (next != NULL) {
        char **data = NpyIter_GetDataPtrArray(lines);
        const npy_intp *strides = NpyIter_GetInnerStrideArray(lines);
        npy_intp count = *NpyIter_GetInnerLoopSizePtr(lines);
        int type = element_type(to);
        NPY_BEGIN_THREADS_DEF
        NPY_BEGIN_THREADS_THRESHOLDED(PyArray_SIZE(to))
        do {
            scale_line(type, data[0], strides[0], data[1], strides[1], count, factor);
        } while (next(lines));
        NPY_END_THREADS
    }
    return NpyIter_Deallocate(lines) == NPY_SUCCEED && next != NULL ? 0 : -1;
}

int operands_scale(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                   PyArrayObject *from, int exponent)
{
    if (operands->gpu == ON_HOST) {
        return scale_on_host(to, from, ldexpf(1, exponent));
    }
    gpu_copy_request copy;
    describe_copy(to, from, &copy);
    copy.item_size = 0;
    copy.in_type = element_type(from);
    copy.out_type = element_type(to);
    copy.exponent = (int8_t)exponent;
    return queue_copy(state, operands, to, from, &copy);
}
