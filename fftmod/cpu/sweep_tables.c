/* The tables of factors that sweeps multiply by, laid out in the order in which tiles use them. */
#include "roots.h"
#include "sweep_plan.h"

/* Unused lanes run past the last column, so an exponent may pass the order. */
static size_t wrapped(size_t exponent, size_t order)
{
    return exponent < order ? exponent : exponent % larger(order, 1);
}

static const void *plain_twiddles(planner *self, const table_shape *shape, size_t rows,
                                  const unit_roots *roots, size_t order)
{
    const cpu_kernel *kernel = self->kernel;
    void *points = planner_allocate(self, shape->tiles * rows, point_bytes(kernel));
    nest_cursor cursor = cursor_at(&shape->columns, 0);
    for (size_t tile = 0; points != NULL && tile < shape->tiles; tile++) {
        for (size_t lane = 0; lane < kernel->lanes; lane++) {
            size_t column = (size_t)cursor.offset[TRACK_TABLE] + lane * shape->lane_step;
            for (size_t k = 0; k < rows; k++) {
                put_lane(kernel, points, tile * rows + k, lane,
                         root_at(roots, wrapped(k * column, order)));
            }
        }
        cursor_advance(&cursor, &shape->columns);
    }
    return points;
}

static const void *first_lane_twiddles(planner *self, const table_shape *shape, size_t rows,
                                       const unit_roots *roots)
{
    void *scalars = planner_allocate(self, shape->tiles * rows, complex_bytes(self->kernel));
    nest_cursor cursor = cursor_at(&shape->columns, 0);
    for (size_t tile = 0; scalars != NULL && tile < shape->tiles; tile++) {
        for (size_t k = 0; k < rows; k++) {
            put_scalar(self->kernel, scalars, tile * rows + k,
                       root_at(roots, k * (size_t)cursor.offset[TRACK_TABLE]));
        }
        cursor_advance(&cursor, &shape->columns);
    }
    return scalars;
}

static const void *lane_nudges(planner *self, const table_shape *shape, size_t rows,
                               const unit_roots *roots, size_t order)
{
    void *points = planner_allocate(self, rows, point_bytes(self->kernel));
    for (size_t lane = 0; points != NULL && lane < self->kernel->lanes; lane++) {
        for (size_t k = 0; k < rows; k++) {
            put_lane(self->kernel, points, k, lane,
                     nudge_at(roots, wrapped(k * lane * shape->lane_step, order)));
        }
    }
    return points;
}

bool add_twiddles(planner *self, sweep_side *side, const table_shape *shape, size_t order,
                  bool backward)
{
    factor_tables *factors = &side->factors;
    unit_roots roots = roots_of(self, order, backward);
    if (roots.table == NULL) {
        return false;
    }
    bool lanes_differ = shape->lane_step != 0 && self->kernel->lanes > 1;
    if (lanes_differ && order <= MAX_PLAIN_TWIDDLES) {
        factors->kind = FACTORS_POINTS;
        factors->points = plain_twiddles(self, shape, side->rows, &roots, order);
        return factors->points != NULL;
    }
    factors->kind = lanes_differ ? FACTORS_NUDGED : FACTORS_SCALARS;
    factors->scalars = first_lane_twiddles(self, shape, side->rows, &roots);
    if (lanes_differ) {
        factors->points = lane_nudges(self, shape, side->rows, &roots, order);
    }
    return factors->scalars != NULL && (!lanes_differ || factors->points != NULL);
}

/* Copies one point's values. Only long double goes through `exact`, which is slow. */
static void spread_point(const cpu_kernel *kernel, void *points, size_t point, const void *values,
                         size_t first, size_t step, size_t count)
{
    for (size_t lane = 0, index = first; lane < kernel->lanes; lane++, index += step) {
        if (kernel->precision == PRECISION_LONG_DOUBLE) {
            put_lane(kernel, points, point, lane, index < count ? get_scalar(kernel, values, index) : (exact){0});
            continue;
        }
        for (size_t part = 0; part < 2; part++) {
            double value = index < count ? ((const double *)values)[2 * index + part] : 0;
            size_t place = (2 * point + part) * kernel->lanes + kernel->places[lane];
            if (kernel->precision == PRECISION_FLOAT) {
                ((float *)points)[place] = (float)value;
            } else {
                ((double *)points)[place] = value;
            }
        }
    }
}

const void *spread_table(planner *self, const table_shape *shape, size_t rows, size_t row_step,
                         const void *values, size_t count)
{
    const cpu_kernel kernel = *self->kernel;
    void *points =
        values == NULL ? NULL : planner_allocate(self, shape->tiles * rows, point_bytes(&kernel));
    nest_cursor cursor = cursor_at(&shape->columns, 0);
    for (size_t tile = 0; points != NULL && tile < shape->tiles; tile++) {
        for (size_t k = 0; k < rows; k++) {
            size_t first = k * row_step + (size_t)cursor.offset[TRACK_TABLE];
            spread_point(&kernel, points, tile * rows + k, values, first, shape->lane_step, count);
        }
        cursor_advance(&cursor, &shape->columns);
    }
    return points;
}

const void *tangle_twiddles(planner *self, const line_task *task, long double scale)
{
    size_t count = task->length / 4 + 1;
    unit_roots roots = roots_of(self, task->length, task->backward);
    void *scalars =
        roots.table == NULL ? NULL : planner_allocate(self, count, complex_bytes(self->kernel));
    for (size_t bin = 0; scalars != NULL && bin < count; bin++) {
        put_scalar(self->kernel, scalars, bin, tangle_twiddle(task, &roots, bin, scale));
    }
    return scalars;
}
