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

int element_type(PyArrayObject *array)
{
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

int numpy_type_of(fftmod_type type)
{
    assert(type >= TYPE_FLOAT);
    return numpy_types[type];
}

PyArray_Descr *dtype_of(fftmod_type type)
{
    return PyArray_DescrFromType(numpy_type_of(type));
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
