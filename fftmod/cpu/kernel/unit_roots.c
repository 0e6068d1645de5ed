/* A root is the nearest of the circle's points, turned by the small angle d that is left:
 *
 *     root = head + (tail + point (cos d - 1 + i sin d)),  point = head + tail
 *
 * The angle comes from an exact remainder. The bracket is about a hundredth of the root, so its
 * rounding in double adds nothing to that of the last sum. The long double kernel's roots are
 * formed in steps/roots.c. */
#include "cpu/kernel/unit_roots.h"

#include "cpu/kernel/variant.h"

#if LANES > 1

#include "cpu/kernel/vector.h"

#define DOUBLES (sizeof(vec) / sizeof(double))
#define ROUNDER 0x1.8p52 /* a sum with this is an integer, which its low bits hold */

typedef double doubles __attribute__((vector_size(sizeof(vec))));
typedef uint64_t words __attribute__((vector_size(sizeof(vec))));
typedef real rounded __attribute__((vector_size(DOUBLES * sizeof(real))));

typedef struct {
    rounded re, im;
} root_vector;

INLINE rounded finish(const root_formula *how, doubles head, doubles tail)
{
    doubles small = tail * how->scale.head + (head + tail) * how->scale.tail;
    return __builtin_convertvector(head * how->scale.head + small, rounded);
}

INLINE root_vector roots_at(const root_formula *how, doubles k)
{
    double points_per_step = CIRCLE_POINTS / how->order;
    doubles shifted = k * points_per_step + ROUNDER;
    doubles rest = k * CIRCLE_POINTS - (shifted - ROUNDER) * how->order;
    doubles d = rest * (points_per_step * (double)(TURN / CIRCLE_POINTS / CIRCLE_POINTS));
    doubles z = d * d;
    doubles cosine = COSINE_LESS_ONE(z);
    doubles sine = SINE(d, z);

    words index = ((words)shifted + how->first_point) % CIRCLE_POINTS;
    doubles re_head = {0};
    doubles re_tail = {0};
    doubles im_head = {0};
    doubles im_tail = {0};
    UNROLLED
    for (size_t i = 0; i < DOUBLES; i++) {
        const circle_point *point = &how->circle[index[i]];
        re_head[i] = point->re.head;
        re_tail[i] = point->re.tail;
        im_head[i] = point->im.head;
        im_tail[i] = point->im.tail;
    }
    doubles re = re_head + re_tail;
    doubles im = im_head + im_tail;
    return (root_vector){finish(how, re_head - how->one, re_tail + re * cosine - im * sine),
                         finish(how, im_head, im_tail + im * cosine + re * sine)};
}

INLINE double as_double(size_t exponent)
{
    return (double)(int64_t)exponent; /* one instruction, which an unsigned one is not */
}

static void put_scalars(const root_formula *shared, exponents k, void *table, size_t stride,
                        size_t count)
{
    const root_formula how = *shared;
    for (size_t first = 0; first < count; first += DOUBLES) {
        doubles terms = {0};
        UNROLLED
        for (size_t i = 0; i < DOUBLES; i++) {
            terms[i] =
                k.listed == NULL ? (double)i : as_double(k.listed[smaller(first + i, count - 1)]);
        }
        if (k.listed == NULL) {
            terms = as_double(k.first + first * k.step) + terms * as_double(k.step);
        }
        root_vector roots = roots_at(&how, terms);
        for (size_t i = 0; i < smaller(DOUBLES, count - first); i++) {
            ((scalar *)table)[(first + i) * stride] = (scalar){roots.re[i], roots.im[i]};
        }
    }
}

static void put_point(const root_formula *how, exponents k, void *point, size_t group)
{
    UNROLLED
    for (size_t first = 0; first < LANES; first += DOUBLES) {
        words lanes = {0};
        UNROLLED
        for (size_t i = 0; i < DOUBLES; i++) {
            lanes[i] = LANE_AT((int)(first + i));
        }
        doubles rounder = ROUNDER - (doubles){0};
        doubles terms = (doubles)((lanes & (group - 1)) | (words)rounder) - rounder;
        root_vector roots = roots_at(how, as_double(k.first) + terms * as_double(k.step));
        memcpy((real *)point + first, &roots.re, sizeof roots.re);
        memcpy((real *)point + first + LANES, &roots.im, sizeof roots.im);
    }
}

const root_kernel OF_KERNEL(roots) = {put_scalars, put_point};

#else

const root_kernel OF_KERNEL(roots) = {0};

#endif
