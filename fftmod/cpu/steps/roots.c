/* The tables behind root_at, and the chirp. */
#include "cpu/steps/roots.h"

#include <math.h>

#define EIGHTH_TURN 0.785398163397448309615660845819875721L

static const root_table *make_table(planner *self, size_t n)
{
    root_table table = {.length = n, .unit_shift = __builtin_ctzll(n | 8)};
    size_t last_angle = n >> table.unit_shift;
    while (last_angle >> (2 * table.fine_bits + 2) != 0) {
        table.fine_bits++;
    }
    size_t fine_count = (size_t)1 << table.fine_bits;
    size_t coarse_count = last_angle / fine_count + 1;
    exact *fine = planner_allocate(self, fine_count + coarse_count, sizeof *fine);
    if (fine == NULL) {
        return NULL;
    }
    exact *coarse = fine + fine_count;
    for (size_t i = 0; i < fine_count; i++) {
        long double sine = sinl(EIGHTH_TURN * (long double)i / (long double)last_angle);
        fine[i] = (exact){-sine * sine / (1 + sqrtl(1 - sine * sine)), sine};
    }
    for (size_t i = 0; i < coarse_count; i++) {
        long double angle = EIGHTH_TURN * (long double)(i * fine_count) / (long double)last_angle;
        coarse[i] = (exact){cosl(angle), sinl(angle)};
    }
    table.fine = fine;
    table.coarse = coarse;
    return planner_copy(self, &table, sizeof table);
}

unit_roots roots_of(planner *self, size_t n, bool backward)
{
    if (self->roots == NULL || self->roots->length % n != 0) {
        self->roots = make_table(self, n);
    }
    return (unit_roots){self->roots, self->roots == NULL ? 0 : self->roots->length / n, backward};
}

void *chirp_table(planner *self, size_t n, bool backward)
{
    void *chirp = planner_allocate(self, n, complex_bytes(self->kernel));
    unit_roots roots = roots_of(self, 2 * n, backward);
    if (chirp == NULL || roots.table == NULL) {
        return NULL;
    }
    size_t square = 0; /* j^2 modulo 2n, kept exact */
    for (size_t j = 0; 2 * j <= n; j++) {
        if (is_interrupted_at(self, j, 1)) {
            return NULL;
        }
        exact value = root_at(&roots, square);
        put_scalar(self->kernel, chirp, j, value);
        if (j > 0) {
            put_scalar(self->kernel, chirp, n - j, exact_scaled(value, n % 2 == 0 ? 1 : -1));
        }
        square += 2 * j + 1;
        square -= square >= 2 * n ? 2 * n : 0;
    }
    return chirp;
}
