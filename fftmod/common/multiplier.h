/* The shape of a problem's multipliers, for whatever moves or counts them. */
#ifndef FFTMOD_COMMON_MULTIPLIER_H
#define FFTMOD_COMMON_MULTIPLIER_H

#include "common/problem.h"

/* How many values there are to multiply along a dimension, whether or not one factor serves all. */
static inline size_t multiplier_extent(const fftmod_dimension *dim, multiplier_site site)
{
    if (site == AT_SPECTRUM) {
        return dim->role == ROLE_HALVED ? dim->length / 2 + 1 : dim->length;
    }
    return site == AT_LOAD ? dim->in_length : dim->out_length;
}

#endif
