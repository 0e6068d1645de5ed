/* A problem that `convolves`, as a kind of its own, for the binding's requests and the CPU's tasks. */
#ifndef FFTMOD_COMMON_FILTER_KINDS_H
#define FFTMOD_COMMON_FILTER_KINDS_H

#include "common/problem.h"

#define KIND_FILTER_COMPLEX ((fftmod_kind)4)
#define KIND_FILTER_REAL ((fftmod_kind)5)

static inline bool kind_has_real_result(fftmod_kind kind)
{
    return kind == KIND_C2R || kind == KIND_R2R || kind == KIND_FILTER_REAL;
}

static inline bool kind_is_filter(fftmod_kind kind)
{
    return kind == KIND_FILTER_COMPLEX || kind == KIND_FILTER_REAL;
}

#endif
