/* NumPy's dtypes as the element types of a problem, and back. */
#ifndef FFTMOD_BINDING_TYPES_H
#define FFTMOD_BINDING_TYPES_H

#include "binding/binding.h"
#include "common/problem.h"

enum { NOT_NUMERIC = -1 };

/* An fftmod_type, or NOT_NUMERIC. */
int element_type(PyArrayObject *array);

/* The precision in which values of that type are transformed. */
fftmod_precision precision_for(fftmod_type type);

/* NumPy's number for a type from TYPE_FLOAT up. */
int numpy_type_of(fftmod_type type);

/* A new reference, likewise. */
PyArray_Descr *dtype_of(fftmod_type type);

#endif
