/* Printing into a buffer that grows until the text fits. */
#include "binding/text.h"

#include "binding/run.h"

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

PyObject *printed_text(core_state *state, fftmod_status (*print)(FILE *, void *), void *context)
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
    PyObject *result = raise_status(state, BACKEND_CPU, status) < 0
                           ? NULL
                           : PyUnicode_DecodeUTF8(buffer, length, "replace");
    free(buffer);
    return result;
}
