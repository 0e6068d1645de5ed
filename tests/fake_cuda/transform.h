/* One cuFFT execution as plain data. Every transform has four dimensions here: the batch, then
 * three axes, of which the leading ones have length 1 when the rank is lower. */
#ifndef FAKE_CUDA_TRANSFORM_H
#define FAKE_CUDA_TRANSFORM_H

#include "gpu.h"

enum { DIMENSIONS = 4, LAST = DIMENSIONS - 1 };

typedef struct {
    uintptr_t address;
    bool real;
    size_t element_bytes;
    size_t length[DIMENSIONS];
    size_t stride[DIMENSIONS]; /* in bytes */
} side;

typedef struct {
    side in, out;
    bool single;
    int sign;
} transform;

size_t side_bytes(const side *data); /* without the gaps */
footprint side_footprint(const side *data, bool writes);

/* The memory of both sides must be open. Fails on C2R input that is not Hermitian. */
CUresult transform_run(const transform *job);

#endif
