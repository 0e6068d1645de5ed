/* Merging two dimensions of strided arrays into one.
 *
 * Where outer stride = inner stride * inner length, index (i, j) lies at
 * (i * inner length + j) * inner stride, so one loop can do the work of two. That must hold for
 * every array that the loops visit. Which dimensions to try, and in what order, is the caller's
 * choice. */
#ifndef FFTMOD_COMMON_STRIDES_H
#define FFTMOD_COMMON_STRIDES_H

#include <stddef.h>

/* A view of one dimension of several arrays. */
typedef struct {
    size_t length;
    const ptrdiff_t *strides; /* one for each array, in any unit; may be negative or zero */
} strided_dimension;

/* The length of the one dimension, with the strides of `inner`, that visits the same elements of
 * all `arrays` in the same order as the two. 0 if there is none. Neither length may be 0. */
static inline size_t strides_merge(strided_dimension inner, strided_dimension outer, int arrays)
{
    for (int i = 0; i < arrays; i++) {
        /* An unsigned product, because a view's strides may be large enough to wrap. */
        if ((size_t)outer.strides[i] != (size_t)inner.strides[i] * inner.length) {
            return 0;
        }
    }
    return inner.length * outer.length;
}

#endif
