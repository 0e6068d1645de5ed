/* Between dtypes and element types. */
#include "binding/types.h"

static const int numpy_types[] = {
    [TYPE_FLOAT] = NPY_FLOAT,
    [TYPE_DOUBLE] = NPY_DOUBLE,
    [TYPE_LONG_DOUBLE] = NPY_LONGDOUBLE,
    [TYPE_COMPLEX_FLOAT] = NPY_CFLOAT,
    [TYPE_COMPLEX_DOUBLE] = NPY_CDOUBLE,
    [TYPE_COMPLEX_LONG_DOUBLE] = NPY_CLONGDOUBLE,
};

/* NumPy's size decides, since this compiler's long double may be wider, as MinGW's is. */
static bool is_long_in_name_only(PyArrayObject *array)
{
    int type = PyArray_TYPE(array);
    return (type == NPY_LONGDOUBLE && PyArray_ITEMSIZE(array) == sizeof(double)) ||
           (type == NPY_CLONGDOUBLE && PyArray_ITEMSIZE(array) == 2 * sizeof(double));
}

int element_type(PyArrayObject *array)
{
    if (is_long_in_name_only(array)) {
        return PyArray_ISCOMPLEX(array) ? TYPE_COMPLEX_DOUBLE : TYPE_DOUBLE;
    }
    int type = PyArray_TYPE(array);
    for (int candidate = TYPE_FLOAT; candidate <= TYPE_COMPLEX_LONG_DOUBLE; candidate++) {
        if (numpy_types[candidate] == type) {
            return candidate;
        }
    }
    if (PyTypeNum_ISINTEGER(type)) {
        int size_log2 = __builtin_ctz((unsigned)PyArray_ITEMSIZE(array));
        return TYPE_INT8 + 2 * size_log2 + PyTypeNum_ISUNSIGNED(type);
    }
    return type == NPY_BOOL ? TYPE_BOOL : type == NPY_HALF ? TYPE_HALF : NOT_NUMERIC;
}

PyArray_Descr *dtype_of(fftmod_type type)
{
    assert(type >= TYPE_FLOAT);
    return PyArray_DescrFromType(numpy_types[type]);
}

PyArray_Descr *result_dtype(fftmod_type type, PyArrayObject *in)
{
    if (is_long_in_name_only(in) && precision_for(type) == PRECISION_DOUBLE) {
        return dtype_of(type_is_complex(type) ? TYPE_COMPLEX_LONG_DOUBLE : TYPE_LONG_DOUBLE);
    }
    return dtype_of(type);
}

fftmod_precision precision_for(fftmod_type type)
{
    if (type < TYPE_HALF) {
        return PRECISION_DOUBLE;
    }
    if (type == TYPE_HALF) {
        return PRECISION_FLOAT;
    }
    return (fftmod_precision)(type - (type_is_complex(type) ? TYPE_COMPLEX_FLOAT : TYPE_FLOAT));
}
