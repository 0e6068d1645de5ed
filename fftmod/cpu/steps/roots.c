/* Has kernel/unit_roots.c form roots from the points of common/circle.h. The same method is here in
 * long double for long double plans. No other plan's roots use that type. */
#include "cpu/steps/roots.h"

#include <float.h>
#include <math.h>

#include "system/system.h"

#define QUARTER (CIRCLE_POINTS / 4)

static root_formula formula_of(const unit_roots *roots)
{
    double order = (double)(int64_t)roots->order;
    return (root_formula){
        .circle = unit_circle,
        .order = roots->backward ? order : -order,
        .first_point = (size_t)roots->quarters * QUARTER,
        .one = roots->less_one,
        .scale = roots->scale,
    };
}

/* Filled on first use, and constant from then on. */
static long double wide_circle[CIRCLE_POINTS][2];

static void fill_wide_circle(void)
{
    for (int j = 0; j < QUARTER; j++) {
        bool steep = 2 * j > QUARTER;
        long double angle = TURN / CIRCLE_POINTS * (steep ? QUARTER - j : j);
        long double re = steep ? sinl(angle) : cosl(angle);
        long double im = steep ? cosl(angle) : sinl(angle);
        for (int point = j; point < CIRCLE_POINTS; point += QUARTER) {
            wide_circle[point][0] = re;
            wide_circle[point][1] = im;
            re = -im;
            im = wide_circle[point][0];
        }
    }
}

static void put_in_long_double(const unit_roots *roots, long double scale, size_t k,
                               long double *root)
{
    static system_once once = ONCE_INITIALIZER;
    run_once(&once, fill_wide_circle);
    size_t order = roots->order;
    size_t nearest = (k * CIRCLE_POINTS + order / 2) / order;
    int64_t rest = (int64_t)(k * CIRCLE_POINTS - nearest * order);
    size_t index = (size_t)roots->quarters * QUARTER + (roots->backward ? nearest : -nearest);
    const long double *point = wide_circle[index % CIRCLE_POINTS];
    long double d = TURN / CIRCLE_POINTS * (roots->backward ? rest : -rest) / order;
    long double sine = 1;
    long double cosine = 0; /* less 1 */
    for (int power = LDBL_MANT_DIG > 64 ? 14 : 8; power > 0; power -= 2) {
        sine = 1 - d * d / (power * (power + 1)) * sine;
        cosine = -d * d / (power * (power - 1)) * (1 + cosine);
    }
    sine *= d;
    root[0] = (point[0] - roots->less_one + (point[0] * cosine - point[1] * sine)) * scale;
    root[1] = (point[1] + (point[1] * cosine + point[0] * sine)) * scale;
}

void put_roots(const unit_roots *roots, exponents k, void *table, size_t index, size_t stride,
               size_t count)
{
    const cpu_kernel *kernel = roots->kernel;
    if (kernel->precision != PRECISION_LONG_DOUBLE) {
        root_formula how = formula_of(roots);
        kernel->roots->put_scalars(&how, k, (char *)table + index * complex_bytes(kernel), stride,
                                   count);
        return;
    }
    long double scale = scale_in_long_double(roots->wide_scale);
    for (size_t j = 0; j < count; j++, index += stride) {
        put_in_long_double(roots, scale, k.listed != NULL ? k.listed[j] : k.first + j * k.step,
                           (long double *)table + 2 * index);
    }
}

void put_root_points(const unit_roots *roots, const exponent_grid *k, void *table, size_t index,
                     size_t count)
{
    const cpu_kernel *kernel = roots->kernel;
    if (kernel->precision == PRECISION_LONG_DOUBLE) {
        /* It has one lane. */
        put_roots(roots, progression(k->start.first, k->growth.first), table, index, 1, count);
        return;
    }
    root_formula how = formula_of(roots);
    kernel->roots->put_points(&how, k, (char *)table + index * point_bytes(kernel), count);
}

void *root_table(planner *self, const unit_roots *roots, exponents k, size_t count)
{
    void *table = planner_allocate(self, count, complex_bytes(self->kernel));
    for (size_t done = 0; table != NULL && done < count; done += ENTRIES_PER_LOOK) {
        if (done > 0 && call_is_interrupted(self->call)) {
            return NULL;
        }
        put_roots(roots, progression(k.first + done * k.step, k.step), table, done, 1,
                  smaller(count - done, ENTRIES_PER_LOOK));
    }
    return table;
}
