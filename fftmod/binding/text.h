/* What the layers below print, as a str. */
#ifndef FFTMOD_BINDING_TEXT_H
#define FFTMOD_BINDING_TEXT_H

#include "binding/binding.h"
#include "common/status.h"

/* `print` runs without the GIL, and more than once if the text is long. */
PyObject *printed_text(core_state *state, fftmod_status (*print)(FILE *, void *), void *context);

#endif
