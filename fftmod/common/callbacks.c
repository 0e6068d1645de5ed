/* The lifetime of a pair of callbacks. */
#include "common/callbacks.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool copy_callback(fftmod_callback *to, fftmod_callback from)
{
    if (from.name == NULL) {
        return true;
    }
    char *code = malloc(from.code_bytes);
    *to = (fftmod_callback){strdup(from.name), code, from.code_bytes, from.data};
    if (code != NULL) {
        memcpy(code, from.code, from.code_bytes);
    }
    return to->name != NULL && code != NULL;
}

fftmod_callbacks *callbacks_create(fftmod_callback load, fftmod_callback store)
{
    fftmod_callbacks *made = calloc(1, sizeof *made);
    if (made == NULL) {
        return NULL;
    }
    atomic_init(&made->references, 1);
    if (!copy_callback(&made->load, load) || !copy_callback(&made->store, store)) {
        callbacks_release(made);
        return NULL;
    }
    return made;
}

void callbacks_retain(fftmod_callbacks *callbacks)
{
    if (callbacks != NULL) {
        atomic_fetch_add_explicit(&callbacks->references, 1, memory_order_relaxed);
    }
}

void callbacks_release(fftmod_callbacks *callbacks)
{
    if (callbacks != NULL &&
        atomic_fetch_sub_explicit(&callbacks->references, 1, memory_order_acq_rel) == 1) {
        free((void *)callbacks->load.name);
        free((void *)callbacks->load.code);
        free((void *)callbacks->store.name);
        free((void *)callbacks->store.code);
        free(callbacks);
    }
}
