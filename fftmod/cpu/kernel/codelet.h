/* The butterflies of butterflies.h, on values that are in registers before and after. */
#ifndef FFTMOD_CPU_KERNEL_CODELET_H
#define FFTMOD_CPU_KERNEL_CODELET_H

#include "cpu/kernel/butterflies.h"

INLINE void dft_in_order(cvec *x, int radix)
{
    int first = first_factor(radix);
    int second = radix / first;
    cvec y[MAX_INLINE_RADIX];
    UNROLLED
    for (int i = 0; i < radix; i++) {
        y[i] = x[input_index(radix, i / first, i % first)];
    }
    UNROLLED
    for (int group = 0; group < second; group++) {
        simple_dft(y + group * first, 1, first);
    }
    if (!has_coprime_factors(radix)) {
        UNROLLED
        for (int i = first; i < radix; i++) {
            y[i] = turn(y[i], i / first * (i % first), radix);
        }
    }
    UNROLLED
    for (int group = 0; group < first; group++) {
        simple_dft(y + group, first, second);
    }
    UNROLLED
    for (int i = 0; i < radix; i++) {
        x[output_index(radix, i % first, i / first)] = y[i];
    }
}

#endif
