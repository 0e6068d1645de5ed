/* Transposing squares in registers.
 *
 * Each round trades one bit of a row's number for one bit of the place within a vector. Taking even
 * and odd blocks apart, the cheapest shuffle, also rotates the bits of the place; but once every
 * bit of that kind has had its round, they are back in order. */
#ifndef FFTMOD_CPU_KERNEL_TRANSPOSE_H
#define FFTMOD_CPU_KERNEL_TRANSPOSE_H

#include "cpu/kernel/vector.h"

typedef enum { TRADE_SINGLES, TRADE_HALF_CHUNKS, UNZIP_IN_CHUNKS, UNZIP_CHUNKS } shuffle_round;

INLINE void shuffle_rows(vec *rows, int count, int apart, shuffle_round round)
{
    UNROLLED
    for (int i = 0; i < count; i++) {
        if ((i & apart) == 0) {
            vec a = rows[i];
            vec b = rows[i + apart];
            rows[i] = round == TRADE_SINGLES       ? SHUFFLE(a, b, EVEN_SINGLES)
                      : round == TRADE_HALF_CHUNKS ? SHUFFLE(a, b, EVEN_HALF_CHUNKS)
                      : round == UNZIP_IN_CHUNKS   ? SHUFFLE(a, b, REAL_PARTS)
                                                   : SHUFFLE(a, b, EVEN_CHUNKS);
            rows[i + apart] = round == TRADE_SINGLES       ? SHUFFLE(a, b, ODD_SINGLES)
                              : round == TRADE_HALF_CHUNKS ? SHUFFLE(a, b, ODD_HALF_CHUNKS)
                              : round == UNZIP_IN_CHUNKS   ? SHUFFLE(a, b, IMAGINARY_PARTS)
                                                           : SHUFFLE(a, b, ODD_CHUNKS);
        }
    }
}

/* A chunk holds one complex double, or two complex floats. */
#define PAIRS_IN_CHUNK (sizeof(real) == 4 ? 2 : 1)

INLINE void transpose_chunks(vec *rows, int count)
{
    UNROLLED
    for (int apart = PAIRS_IN_CHUNK; apart < PAIRS; apart *= 2) {
        shuffle_rows(rows, count, apart, UNZIP_CHUNKS);
    }
}

/* A square of interleaved complex values, one row to a vector. */
INLINE void transpose_pairs(vec rows[PAIRS])
{
    if (PAIRS_IN_CHUNK == 2) {
        shuffle_rows(rows, PAIRS, 1, TRADE_HALF_CHUNKS);
    }
    transpose_chunks(rows, PAIRS);
}

/* Parts of points: a square of LANES, or two squares of PAIRS that each have half of the lanes. */
INLINE void transpose_lanes(vec *rows, int count)
{
    if (PAIRS_IN_CHUNK == 2) {
        shuffle_rows(rows, count, 1, count == LANES ? UNZIP_IN_CHUNKS : TRADE_SINGLES);
    }
    if (count == LANES) {
        shuffle_rows(rows, count, PAIRS, UNZIP_IN_CHUNKS);
    }
    transpose_chunks(rows, count);
}

#endif
