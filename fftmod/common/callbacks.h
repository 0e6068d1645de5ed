/* The user's device functions that cuFFT calls to load and to store each element.
 *
 * A pair is immutable and counts its references. Its address is part of a problem, so a plan keeps
 * a reference: no other pair can then take that address while it is a key in the plan cache. */
#ifndef FFTMOD_COMMON_CALLBACKS_H
#define FFTMOD_COMMON_CALLBACKS_H

#include <stdatomic.h>
#include <stddef.h>

typedef struct {
    const char *name; /* of the function; NULL if there is no callback */
    const char *code; /* LTO-IR */
    size_t code_bytes;
    void *data; /* the address on the device that it is given, or NULL */
} fftmod_callback;

typedef struct fftmod_callbacks {
    atomic_size_t references;
    fftmod_callback load, store;
} fftmod_callbacks;

/* A callback to be compiled. */
typedef struct {
    const char *text;
    const char *header; /* stands in for each of cuFFT's headers */
    const char *const *options;
    int option_count;
} callback_source;

/* The caller frees `text`, whether or not compiling succeeded. */
typedef struct {
    char *text; /* the code, or after a failure the compiler's log or NULL */
    size_t bytes;
} compiler_output;

/* Copies the names and the code. NULL if memory ran out. */
fftmod_callbacks *callbacks_create(fftmod_callback load, fftmod_callback store);

/* Both accept NULL. */
void callbacks_retain(fftmod_callbacks *callbacks);
void callbacks_release(fftmod_callbacks *callbacks);

#endif
