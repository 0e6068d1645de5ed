/* Function(implementation, dispatch, exempt): the type of the public transforms and shifts.
 *
 * An __array_function__ override must get the arguments exactly as they were passed, which a Python
 * function cannot see without a second frame. This object sees them for free. It calls
 * `implementation` when none could carry an override, and otherwise `dispatch`. `exempt` is a
 * set of further types whose overrides are never consulted. */
#include "binding/function.h"

#include <structmember.h>

typedef struct {
    PyObject ob_base;
    vectorcallfunc vectorcall;
    PyObject *implementation;
    PyObject *dispatch;
    PyObject *exempt;
    PyObject *dict; /* for functools.update_wrapper */
} function_object;

static bool cannot_override(PyObject *argument)
{
    return PyArray_CheckExact(argument) || argument == Py_None || PyLong_CheckExact(argument) ||
           PyUnicode_CheckExact(argument) || PyTuple_CheckExact(argument) ||
           PyList_CheckExact(argument) || PyArray_CheckAnyScalarExact(argument);
}

static PyObject *function_call(PyObject *self, PyObject *const *args, size_t nargsf,
                               PyObject *keywords)
{
    function_object *function = (function_object *)self;
    Py_ssize_t count = PyVectorcall_NARGS(nargsf);
    if (keywords != NULL) {
        count += PyTuple_GET_SIZE(keywords);
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        int direct = cannot_override(args[i])
                         ? 1
                         : PySet_Contains(function->exempt, (PyObject *)Py_TYPE(args[i]));
        if (direct <= 0) {
            return direct < 0 ? NULL
                              : PyObject_Vectorcall(function->dispatch, args, nargsf, keywords);
        }
    }
    return PyObject_Vectorcall(function->implementation, args, nargsf, keywords);
}

static PyObject *function_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"implementation", "dispatch", "exempt", NULL};
    PyObject *implementation = NULL;
    PyObject *dispatch = NULL;
    PyObject *exempt = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OOO!", names, &implementation, &dispatch,
                                     &PySet_Type, &exempt)) {
        return NULL;
    }
    function_object *function = (function_object *)type->tp_alloc(type, 0);
    if (function == NULL) {
        return NULL;
    }
    function->vectorcall = function_call;
    function->implementation = Py_NewRef(implementation);
    function->dispatch = Py_NewRef(dispatch);
    function->exempt = Py_NewRef(exempt);
    return (PyObject *)function;
}

/* There is no tp_clear, so the object stays callable to the end: any cycle through it also passes
 * through a dictionary or a Python function, which the collector can clear. */
static int function_traverse(PyObject *self, visitproc visit, void *arg)
{
    function_object *function = (function_object *)self;
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(function->implementation);
    Py_VISIT(function->dispatch);
    Py_VISIT(function->exempt);
    Py_VISIT(function->dict);
    return 0;
}

static void function_dealloc(PyObject *self)
{
    function_object *function = (function_object *)self;
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Py_XDECREF(function->implementation);
    Py_XDECREF(function->dispatch);
    Py_XDECREF(function->exempt);
    Py_XDECREF(function->dict);
    type->tp_free(self);
    Py_DECREF(type);
}

/* Binding like a Python function is also what makes `inspect` and `help` treat it as one. */
static PyObject *function_get(PyObject *self, PyObject *instance, PyObject *Py_UNUSED(owner))
{
    return instance == NULL ? Py_NewRef(self) : PyMethod_New(self, instance);
}

static PyObject *function_repr(PyObject *self)
{
    return PyObject_Repr(((function_object *)self)->implementation);
}

/* A string tells pickle to store the object by name. */
static PyObject *function_reduce(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    return PyObject_GetAttrString(self, "__qualname__");
}

static PyMethodDef function_methods[] = {
    {"__reduce__", function_reduce, METH_NOARGS, NULL},
    {0},
};

static PyMemberDef function_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(function_object, vectorcall), READONLY, NULL},
    {"__dictoffset__", T_PYSSIZET, offsetof(function_object, dict), READONLY, NULL},
    {0},
};

static PyGetSetDef function_attributes[] = {
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL},
    {0},
};

static PyType_Slot function_slots[] = {
    {Py_tp_new, function_new},           {Py_tp_dealloc, function_dealloc},
    {Py_tp_traverse, function_traverse}, {Py_tp_call, PyVectorcall_Call},
    {Py_tp_descr_get, function_get},     {Py_tp_repr, function_repr},
    {Py_tp_methods, function_methods},   {Py_tp_members, function_members},
    {Py_tp_getset, function_attributes}, {0},
};

PyType_Spec function_spec = {
    .name = "fftmod._core.Function",
    .basicsize = sizeof(function_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
             Py_TPFLAGS_IMMUTABLETYPE,
    .slots = function_slots,
};
