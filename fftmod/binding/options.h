/* The options in force: the process's, overridden by those of the current context. */
#ifndef FFTMOD_BINDING_OPTIONS_H
#define FFTMOD_BINDING_OPTIONS_H

#include "binding/binding.h"
#include "route/pinned_plans.h"

extern PyMethodDef options_methods[];

/* Sets the defaults, and gives the module `local_options`. */
int options_prepare(PyObject *module);

int read_options(core_state *state, fftmod_options *options);

/* The `precision` option, in the order of config.py. */
typedef enum { CHOICE_INPUT = 1, CHOICE_DOUBLE } precision_choice;

/* 1 if half and single precision are to be computed in double, and 0 if not. */
int wants_double(core_state *state);

/* What the option `backend` calls a backend_choice. */
const char *choice_name(int choice);

#endif
