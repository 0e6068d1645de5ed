/* The tables behind root_at. */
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
