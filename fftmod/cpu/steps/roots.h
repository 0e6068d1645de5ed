/* Roots of unity, accurate to long double, at the price of one complex product each. */
#ifndef FFTMOD_CPU_STEPS_ROOTS_H
#define FFTMOD_CPU_STEPS_ROOTS_H

#include "cpu/steps/planning.h"

/* Angles are reduced to the first octant in integers, and then split into a coarse and a fine part
 * that each index a table of about the square root of the length. */
struct root_table {
    size_t length;
    int unit_shift; /* reduced angles are all multiples of 2 to this power */
    int fine_bits;
    const exact *coarse; /* cos + i sin */
    const exact *fine;   /* cos - 1 + i sin, which keeps the low bits of a small turn */
};

/* The n-th roots of unity for one direction of transform. `table` is NULL if memory ran out. */
typedef struct {
    const root_table *table;
    size_t stride;
    bool backward;
} unit_roots;

unit_roots roots_of(planner *self, size_t n, bool backward);

/* exp(-2 pi i k / n), or its conjugate for backward roots; k < n. */
static inline exact root_at(const unit_roots *roots, size_t k)
{
    const root_table *table = roots->table;
    size_t eighth = table->length;
    size_t angle = 8 * k * roots->stride;
    bool below = angle > 4 * eighth;
    angle = below ? 8 * eighth - angle : angle;
    bool left = angle > 2 * eighth;
    angle = left ? 4 * eighth - angle : angle;
    bool steep = angle > eighth;
    angle = (steep ? 2 * eighth - angle : angle) >> table->unit_shift;

    exact coarse = table->coarse[angle >> table->fine_bits];
    exact fine = table->fine[angle & (((size_t)1 << table->fine_bits) - 1)];
    long double cosine = coarse.re + (coarse.re * fine.re - coarse.im * fine.im);
    long double sine = coarse.im + (coarse.re * fine.im + coarse.im * fine.re);
    exact root = steep ? (exact){sine, cosine} : (exact){cosine, sine};
    return (exact){left ? -root.re : root.re, below == roots->backward ? -root.im : root.im};
}

/* The root less 1, which is the second factor of a two-level twiddle. */
static inline exact fine_twiddle_at(const unit_roots *roots, size_t k)
{
    exact root = root_at(roots, k);
    return (exact){root.re - 1, root.im};
}

#endif
