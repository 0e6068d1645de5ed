/* The extension module fftmod._core: its state, its table, and the small functions behind
 * fftmod.config and `python -m fftmod`. _core.pyi documents each of them. */
#define FFTMOD_IMPORTS_NUMPY
#include "binding/binding.h"

#include "_plan_cache.h"
#include "common/pool.h"

static PyObject *core_set_process_options(PyObject *module, PyObject *settings)
{
    core_state *state = PyModule_GetState(module);
    for (int option = 0; option < OPTION_COUNT; option++) {
        uint64_t value = 0;
        int given = read_setting(settings, option, &value);
        if (given < 0) {
            return NULL;
        }
        if (given) {
            atomic_store_explicit(&state->process_options[option], value, memory_order_relaxed);
        }
    }
    Py_RETURN_NONE;
}

static PyObject *core_process_options(PyObject *module, PyObject *Py_UNUSED(ignored))
{
    core_state *state = PyModule_GetState(module);
    unsigned long long values[OPTION_COUNT];
    for (int option = 0; option < OPTION_COUNT; option++) {
        values[option] =
            atomic_load_explicit(&state->process_options[option], memory_order_relaxed);
    }
    return Py_BuildValue("KKK", values[OPTION_BACKEND], values[OPTION_THREADS],
                         values[OPTION_DEVICES]);
}

static PyObject *core_empty(PyObject *module, PyObject *args)
{
    PyObject *lengths = NULL;
    PyArray_Descr *dtype = NULL;
    PyArray_Dims shape = {0};
    if (!PyArg_ParseTuple(args, "OO!", &lengths, &PyArrayDescr_Type, &dtype) ||
        !PyArray_IntpConverter(lengths, &shape)) {
        return NULL;
    }
    PyArrayObject *array =
        new_host_result(PyModule_GetState(module), shape.len, shape.ptr, NULL, false, dtype);
    PyDimMem_FREE(shape.ptr);
    return (PyObject *)array;
}

static PyObject *core_last_backend(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return Py_BuildValue("z", route_last_backend());
}

/* PLAN_CACHE_UNLIMITED is -1 as a Py_ssize_t, in both directions. */
static PyObject *core_cache_statistics(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    plan_cache_statistics now = plan_cache_read_statistics();
    return Py_BuildValue("{snsnsnsnsnsn}", "count", (Py_ssize_t)now.count, "count_limit",
                         (Py_ssize_t)now.count_limit, "bytes", (Py_ssize_t)now.bytes, "byte_limit",
                         (Py_ssize_t)now.byte_limit, "hits", (Py_ssize_t)now.hits, "misses",
                         (Py_ssize_t)now.misses);
}

/* Whatever may destroy a plan runs without the GIL, since that can wait for a GPU. */
static PyObject *apply_limit(void (*limit_cache)(size_t), PyObject *argument)
{
    Py_ssize_t limit = PyNumber_AsSsize_t(argument, NULL);
    if (limit == -1 && PyErr_Occurred()) {
        return NULL;
    }
    if (limit < -1) {
        return PyErr_Format(PyExc_ValueError,
                            "a cache limit must be 0 or more, or -1 for no limit, not %R",
                            argument);
    }
    PyThreadState *thread = PyEval_SaveThread();
    limit_cache((size_t)limit);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static PyObject *core_limit_cache_count(PyObject *Py_UNUSED(module), PyObject *limit)
{
    return apply_limit(plan_cache_limit_count, limit);
}

static PyObject *core_limit_cache_bytes(PyObject *Py_UNUSED(module), PyObject *limit)
{
    return apply_limit(plan_cache_limit_bytes, limit);
}

static PyObject *core_clear_cache(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    clear_cache_without_gil();
    plan_cache_reset_counters();
    Py_RETURN_NONE;
}

/* Sets *length to -1 if the text does not fit. The buffer is ours because glibc's open_memstream
 * silently drops text when it cannot grow. */
static fftmod_status print_into(char *buffer, long capacity, fftmod_status (*print)(FILE *, void *),
                                void *context, long *length)
{
    FILE *text = buffer == NULL ? NULL : fmemopen(buffer, capacity, "w");
    if (text == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_status status = print(text, context);
    long end = ferror(text) ? -1 : ftell(text);
    *length = fclose(text) == 0 && end < capacity - 1 ? end : -1;
    return status;
}

PyObject *capture(core_state *state, fftmod_status (*print)(FILE *, void *), void *context)
{
    char *buffer = NULL;
    long length = -1;
    fftmod_status status = FFTMOD_OK;
    PyThreadState *thread = PyEval_SaveThread();
    for (long capacity = BUFSIZ; status == FFTMOD_OK && length < 0; capacity *= 2) {
        free(buffer);
        buffer = malloc(capacity);
        status = print_into(buffer, capacity, print, context, &length);
    }
    PyEval_RestoreThread(thread);
    PyObject *result =
        raise_status(state, status) < 0 ? NULL : PyUnicode_DecodeUTF8(buffer, length, "replace");
    free(buffer);
    return result;
}

static fftmod_status print_cache(FILE *text, void *Py_UNUSED(context))
{
    return plan_cache_describe(text);
}

static PyObject *core_describe_cache(PyObject *module, PyObject *Py_UNUSED(ignored))
{
    return capture(PyModule_GetState(module), print_cache, NULL);
}

static fftmod_status print_cuda_report(FILE *text, void *Py_UNUSED(context))
{
    backend_report(BACKEND_CUDA, text);
    return FFTMOD_OK;
}

static PyObject *core_cuda_report(PyObject *module, PyObject *Py_UNUSED(ignored))
{
    core_state *state = PyModule_GetState(module);
    fftmod_status status = FFTMOD_OK; /* a failure is for the report to explain */
    return start_cuda(state, &status) < 0 ? NULL : capture(state, print_cuda_report, NULL);
}

static PyObject *core_cuda_start_was_tried(PyObject *Py_UNUSED(module),
                                           PyObject *Py_UNUSED(ignored))
{
    return PyBool_FromLong(backend_start_was_tried(BACKEND_CUDA));
}

static PyObject *core_isa_supported(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return PyUnicode_FromString(backend_isa_name(backend_isa_supported()));
}

static PyObject *core_isa_in_use(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(ignored))
{
    return PyUnicode_FromString(backend_isa_name(backend_isa_in_use()));
}

static PyObject *core_cap_isa(PyObject *module, PyObject *name)
{
    for (int isa = 0; PyUnicode_Check(name) && isa < backend_isa_count(); isa++) {
        if (PyUnicode_CompareWithASCIIString(name, backend_isa_name(isa)) == 0) {
            backend_cap_isa(isa);
            return core_clear_cache(module, NULL);
        }
    }
    return PyErr_Format(PyExc_ValueError, "unknown instruction set %R", name);
}

static PyObject *isa_names(void)
{
    PyObject *names = PyTuple_New(backend_isa_count());
    for (int isa = 0; names != NULL && isa < backend_isa_count(); isa++) {
        PyObject *name = PyUnicode_FromString(backend_isa_name(isa));
        if (name == NULL) {
            Py_CLEAR(names);
        } else {
            PyTuple_SET_ITEM(names, isa, name);
        }
    }
    return names;
}

static int import_into(PyObject **slot, const char *module_name, const char *name)
{
    PyObject *module = PyImport_ImportModule(module_name);
    if (module == NULL) {
        return -1;
    }
    *slot = PyObject_GetAttrString(module, name);
    Py_DECREF(module);
    return *slot == NULL ? -1 : 0;
}

/* Takes over `value`, which may be a failed constructor's NULL. The state keeps it if `slot`. */
static int publish(PyObject *module, const char *name, PyObject *value, PyObject **slot)
{
    int result = PyModule_AddObjectRef(module, name, value);
    if (slot != NULL) {
        *slot = value;
    } else {
        Py_XDECREF(value);
    }
    return result;
}

static PyObject *new_cuda_error(void)
{
    return PyErr_NewExceptionWithDoc("fftmod.CudaError",
                                     "The GPU was asked for and is missing, or a CUDA call failed.",
                                     PyExc_RuntimeError, NULL);
}

static int core_exec(PyObject *module)
{
    core_state *state = PyModule_GetState(module);
    state->module = module;
    atomic_init(&state->process_options[OPTION_THREADS], 1);
    atomic_init(&state->process_options[OPTION_DEVICES], 1);
    state->empty_name = PyUnicode_InternFromString("empty");
    state->finish_name = PyUnicode_InternFromString("finish");
    bool failed =
        state->empty_name == NULL || state->finish_name == NULL ||
        PyModule_AddFunctions(module, gpu_methods) < 0 ||
        PyModule_AddFunctions(module, dlpack_methods) < 0 || PyArray_ImportNumPyAPI() < 0 ||
        run_prepare() < 0 || import_into(&state->axis_error, "numpy.exceptions", "AxisError") < 0 ||
        import_into(&state->find_cuda_libraries, "fftmod._interop.machine", "find_cuda_libraries") < 0 ||
        publish(module, "CudaError", new_cuda_error(), &state->cuda_error) < 0 ||
        publish(module, "local_options", PyContextVar_New("fftmod.options", NULL),
                &state->local_options) < 0 ||
        publish(module, "Plan", PyType_FromSpec(&plan_spec), &state->plan_type) < 0 ||
        publish(module, "Function", PyType_FromSpec(&function_spec), NULL) < 0 ||
        publish(module, "ISA_NAMES", isa_names(), NULL) < 0 ||
        PyModule_AddIntConstant(module, "MAX_THREADS", POOL_MAX_THREADS) < 0 ||
        PyModule_AddIntConstant(module, "SCIPY_RESULT", SCIPY_RESULT) < 0 ||
        PyModule_AddIntConstant(module, "C2C", KIND_C2C) < 0 ||
        PyModule_AddIntConstant(module, "R2R", KIND_R2R) < 0 ||
        PyModule_AddIntConstant(module, "R2R_TYPE_UNIT", 1 << 8) < 0 ||
        PyModule_AddIntConstant(module, "R2R_SINE", R2R_SINE << 8) < 0 ||
        PyModule_AddIntConstant(module, "R2R_ORTHOGONAL", R2R_ORTHOGONAL << 8) < 0 ||
        PyModule_AddIntConstant(module, "R2C", KIND_R2C) < 0 ||
        PyModule_AddIntConstant(module, "C2R", KIND_C2R) < 0;
    state->result_context = failed ? NULL : new_result_context();
    return state->result_context == NULL ? -1 : 0;
}

static int core_traverse(PyObject *module, visitproc visit, void *arg)
{
    core_state *state = PyModule_GetState(module);
    Py_VISIT(state->plan_type);
    Py_VISIT(state->cuda_error);
    Py_VISIT(state->axis_error);
    Py_VISIT(state->find_cuda_libraries);
    Py_VISIT(state->borrow);
    Py_VISIT(state->local_options);
    Py_VISIT(state->result_context);
    return 0;
}

/* There is no m_clear, so that a transform called from a finaliser still finds the state whole. */
static void core_free(void *module)
{
    core_state *state = PyModule_GetState(module);
    Py_CLEAR(state->plan_type);
    Py_CLEAR(state->cuda_error);
    Py_CLEAR(state->axis_error);
    Py_CLEAR(state->find_cuda_libraries);
    Py_CLEAR(state->borrow);
    Py_CLEAR(state->empty_name);
    Py_CLEAR(state->finish_name);
    Py_CLEAR(state->local_options);
    Py_CLEAR(state->result_context);
}

static PyMethodDef core_methods[] = {
    {"transform_axis", (PyCFunction)(void (*)(void))core_transform_axis, METH_FASTCALL, NULL},
    {"transform_axes", (PyCFunction)(void (*)(void))core_transform_axes, METH_FASTCALL, NULL},
    {"filter", core_filter, METH_VARARGS, NULL},
    {"filter_cropped", core_filter_cropped, METH_VARARGS, NULL},
    {"empty", core_empty, METH_VARARGS, NULL},
    {"shift_on_device", core_shift_on_device, METH_VARARGS, NULL},
    {"set_process_options", core_set_process_options, METH_O, NULL},
    {"process_options", core_process_options, METH_NOARGS, NULL},
    {"last_backend", core_last_backend, METH_NOARGS, NULL},
    {"cache_statistics", core_cache_statistics, METH_NOARGS, NULL},
    {"limit_cache_count", core_limit_cache_count, METH_O, NULL},
    {"limit_cache_bytes", core_limit_cache_bytes, METH_O, NULL},
    {"clear_cache", core_clear_cache, METH_NOARGS, NULL},
    {"describe_cache", core_describe_cache, METH_NOARGS, NULL},
    {"cuda_report", core_cuda_report, METH_NOARGS, NULL},
    {"cuda_start_was_tried", core_cuda_start_was_tried, METH_NOARGS, NULL},
    {"isa_supported", core_isa_supported, METH_NOARGS, NULL},
    {"isa_in_use", core_isa_in_use, METH_NOARGS, NULL},
    {"cap_isa", core_cap_isa, METH_O, NULL},
    {0},
};

static PyModuleDef_Slot core_slots[] = {
    {Py_mod_exec, core_exec},
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0},
};

static PyModuleDef core_module = {
    PyModuleDef_HEAD_INIT,
    .m_name = "fftmod._core",
    .m_doc = "The compiled part of fftmod. Private.",
    .m_size = sizeof(core_state),
    .m_methods = core_methods,
    .m_slots = core_slots,
    .m_traverse = core_traverse,
    .m_free = core_free,
};

/* threadpoolctl tells this library from others named _core by this symbol. */
Py_EXPORTED_SYMBOL const char fftmod_marker = 0;

PyMODINIT_FUNC PyInit__core(void)
{
    return PyModuleDef_Init(&core_module);
}
