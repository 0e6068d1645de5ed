/* What the files of the binding (_core*.c) share. Only they see Python.h.
 * As in CPython, failure is NULL or -1 with an exception set. */
#ifndef FFTMOD_BINDING_BINDING_H
#define FFTMOD_BINDING_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL fftmod_numpy_api
#ifndef FFTMOD_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <stdatomic.h>

#include "common/filter_kinds.h"
#include "route/route.h"

/* The fields of fftmod_options, in the order in which config.py passes them. */
enum { OPTION_BACKEND, OPTION_THREADS, OPTION_DEVICES, OPTION_COUNT };

typedef struct {
    PyObject *module; /* borrowed: the one whose state this is */
    PyObject *plan_type;
    PyObject *cuda_error;
    PyObject *axis_error;
    PyObject *find_cuda_libraries;      /* () -> (cuFFT's path or None, NVRTC's path or None) */
    PyObject *borrow;                   /* _exchange.borrow */
    PyObject *empty_name, *finish_name; /* the methods of an _exchange.Exchange */
    /* A ContextVar of settings: OPTION_COUNT integers, where None defers to the process's. */
    PyObject *local_options;
    PyObject *result_context;                       /* in which NumPy allocates with our handler */
    _Atomic uint64_t process_options[OPTION_COUNT]; /* any thread may set any one */
} core_state;

enum { ON_HOST = -1 };
enum { SCIPY_RESULT = 1 << 16 }; /* added to a kind of transform, it sets `scipy_result` */

/* The arrays of a call, from operands_open to operands_close. Where they are on a GPU, `in` and
 * `out` are headers: ndarrays for their shape, strides and dtype, whose data only the GPU reads. */
typedef struct {
    PyArrayObject *in;
    PyArrayObject *response;  /* a filter's, where `in` is; otherwise NULL */
    PyObject *given_response; /* borrowed: the argument that it was made from */
    PyObject *out;            /* NULL if there is none; on the host, not yet known to be an array */
    bool scipy_result; /* in C order and never in half precision, where NumPy's follows `in` */
    int gpu;           /* an ordinal, or ON_HOST, and then the rest is zero */
    void *stream;
    int capturing;                   /* whether the stream is being captured into a graph */
    int out_conjugated, out_negated; /* what to do to the result before `out` stores it */
    PyObject *exchange;
} fftmod_operands;

/* One axis of a call. Unlike a problem's dimensions, two steps may share an axis. */
typedef struct {
    int axis;
    npy_intp length; /* of the transform; the real length on a halved axis */
    npy_intp kept;   /* how many of a filter's first results are stored */
} request_step;

/* A call, its arguments checked against the input's shape. */
typedef struct {
    fftmod_kind kind; /* the halved axis is the last step if half to real, else the first */
    bool backward;
    bool crops_to_out; /* whether a filter keeps only as much of each axis as `out` holds */
    unsigned r2r;      /* as in a problem */
    fftmod_scaling scaling;
    Py_ssize_t count;
    const request_step *steps; /* in the order in which they apply */
    const fftmod_operands *operands;
    pinned_plans *pinned; /* of the explicit plan that is being made or called, or NULL */
    PyObject *blank_plan; /* borrowed; if not NULL, the request is recorded there and not run */
} fftmod_request;

/* Whether step `index` is on the axis that holds a half spectrum. */
static inline bool step_is_halved(const fftmod_request *request, Py_ssize_t index)
{
    return request->kind == KIND_R2C || request->kind == KIND_FILTER_REAL
               ? index == 0
               : request->kind == KIND_C2R && index == request->count - 1;
}

/* The length of its axis after step `index`. */
static inline npy_intp step_out_length(const fftmod_request *request, Py_ssize_t index)
{
    if (kind_is_filter(request->kind)) {
        return request->steps[index].kept;
    }
    npy_intp length = request->steps[index].length;
    return request->kind == KIND_R2C && index == 0 ? length / 2 + 1 : length;
}

/* _core.c: what `print` writes, as a str. It runs without the GIL. */
PyObject *capture(core_state *state, fftmod_status (*print)(FILE *, void *), void *context);

/* binding/plan.c: explicit plans. plan_record fills in the request's blank plan, and gives None. */
extern PyType_Spec plan_spec;
bool is_blank_plan(core_state *state, PyObject *object);
PyObject *plan_record(core_state *state, const fftmod_request *request);

/* binding/adjoint.c. Applies the adjoint of a request to its operand, which is numeric and has the
 * shape of the request's result. The answer has `shape` and `type`, and is for operands_close. */
PyObject *apply_adjoint(core_state *state, const fftmod_request *forward, const npy_intp *shape,
                        fftmod_type type);

/* binding/function.c: the type of the public functions. */
extern PyType_Spec function_spec;

/* binding/request.c: arguments to a request. Both take (kind, backward, a, n or s, axis or axes,
 * norm, out). Above its lowest byte, `kind` says which cosine or sine transform. */
PyObject *core_transform_axis(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *core_transform_axes(PyObject *module, PyObject *const *args, Py_ssize_t count);
/* Both take (a, response, s, axes, out). */
PyObject *core_filter_cropped(PyObject *module, PyObject *args);
PyObject *core_filter(PyObject *module, PyObject *args);
/* (x, axes or None, sign) for a device array. */
PyObject *core_shift_on_device(PyObject *module, PyObject *args);

/* binding/operands.c. Takes any `a` and `out` (which may be None) that a transform accepts. */
int operands_open(core_state *state, PyObject *a, PyObject *out, fftmod_operands *operands);
/* The same with a filter's response, which may be NULL. */
int operands_open_with(core_state *state, PyObject *a, PyObject *response, PyObject *out,
                       fftmod_operands *operands);
/* Takes over `result`, which is NULL if the call failed, and gives what Python is to receive: for
 * a header its real array, and anything but an ndarray as it is. */
PyObject *operands_close(core_state *state, fftmod_operands *operands, PyObject *result);
/* A dense array beside the operands, its axes in the same order in memory as those of `like`. */
PyArrayObject *operands_allocate(core_state *state, const fftmod_operands *operands,
                                 PyArrayObject *like, const npy_intp *shape, PyArray_Descr *dtype);

/* binding/copies.c: work on arrays beside the operands. */
int operands_zero(core_state *state, const fftmod_operands *operands, PyArrayObject *array);
/* Casts and broadcasts. On a GPU the two must not overlap. */
int operands_copy(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                  PyArrayObject *from);
/* Casts to the complex `to`, times 2^exponent. The two have one shape, are not empty, and are the
 * same elements or lie apart. */
int operands_scale(core_state *state, const fftmod_operands *operands, PyArrayObject *to,
                   PyArrayObject *from, int exponent);
/* A copy of the input, which is on a GPU, with each axis rolled by less than its length. */
PyArrayObject *operands_roll(core_state *state, const fftmod_operands *operands,
                             const size_t *rolls);

/* binding/results.c. `strides` may be NULL, for the order that `fortran` says. */
PyObject *new_result_context(void);
PyArrayObject *new_host_result(core_state *state, int ndim, const npy_intp *shape,
                               const npy_intp *strides, bool fortran, PyArray_Descr *dtype);

/* binding/gpu.c and binding/dlpack.c: what the Python side of device arrays is built from. */
extern PyMethodDef gpu_methods[], dlpack_methods[];
/* An "O&" converter from an integer to a pointer. */
int read_handle(PyObject *integer, void *handle);

/* binding/arrays.c: a request and its operands to problems. The result is for operands_close. */
PyObject *transform_arrays(core_state *state, const fftmod_request *request);
enum { NOT_NUMERIC = -1 };
/* An fftmod_type, or NOT_NUMERIC. */
int element_type(PyArrayObject *array);
fftmod_precision precision_for(fftmod_type type);
/* A new reference, for a type from TYPE_FLOAT up. */
PyArray_Descr *dtype_of(fftmod_type type);
/* Takes over `array`, and gives a copy of it with that dtype. */
PyArrayObject *copy_as(core_state *state, const fftmod_request *request, PyArrayObject *array,
                       PyArray_Descr *dtype);

/* binding/filter.c: the request's operands as a back end needs them, the response in the spectrum's
 * full shape. On success the caller owns the new `in` and `response`. */
int filter_prepare(core_state *state, const fftmod_request *request, fftmod_operands *prepared);

/* binding/run.c: options, the GIL, signals, starting CUDA, and statuses to exceptions. */
int run_prepare(void);
int read_options(core_state *state, fftmod_options *options);
int run_problem(core_state *state, fftmod_problem *problem, const void *in, void *out,
                const fftmod_request *request);
/* 1 if `settings` gives that option, 0 if it leaves *value alone. config.py checks the values. */
int read_setting(PyObject *settings, int option, uint64_t *value);
int start_cuda(core_state *state, fftmod_status *status);
int raise_status(core_state *state, fftmod_status status);
void clear_cache_without_gil(void);

#endif
