/* The type of the public transforms and shifts. */
#ifndef FFTMOD_BINDING_FUNCTION_H
#define FFTMOD_BINDING_FUNCTION_H

#include "binding/binding.h"

extern PyType_Spec function_spec;

#endif
