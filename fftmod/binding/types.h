/* NumPy's dtypes as the element types of a problem, and back. */
#ifndef FFTMOD_BINDING_TYPES_H
#define FFTMOD_BINDING_TYPES_H

#include "binding/binding.h"
#include "common/problem.h"

enum { NOT_NUMERIC = -1 };

/* An fftmod_type, or NOT_NUMERIC. A longdouble of 8 bytes is TYPE_DOUBLE. */
int element_type(PyArrayObject *array);

/* The precision in which values of that type are transformed. */
fftmod_precision precision_for(fftmod_type type);

/* A new reference, for a type from TYPE_FLOAT up. */
PyArray_Descr *dtype_of(fftmod_type type);

/* The same, but a result of longdouble input keeps that name whatever its size. */
PyArray_Descr *result_dtype(fftmod_type type, PyArrayObject *in);

#endif
