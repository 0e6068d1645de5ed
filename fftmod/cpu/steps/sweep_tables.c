/* The tables of factors that sweeps multiply by, laid out in the order in which tiles use them. */
#include "cpu/steps/sweep_tables.h"

#include <string.h>

#include "cpu/steps/roots.h"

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
            size_t column = (size_t)cursor.offset[OFFSET_TABLE] + lane * shape->lane_stride;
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
        if (is_interrupted_at(self, tile, rows)) {
            return NULL;
        }
        for (size_t k = 0; k < rows; k++) {
            put_scalar(self->kernel, scalars, tile * rows + k,
                       root_at(roots, k * (size_t)cursor.offset[OFFSET_TABLE]));
        }
        cursor_advance(&cursor, &shape->columns);
    }
    return scalars;
}

static const void *fine_twiddles(planner *self, const table_shape *shape, size_t rows,
                                 const unit_roots *roots, size_t order)
{
    void *points = planner_allocate(self, rows, point_bytes(self->kernel));
    for (size_t lane = 0; points != NULL && lane < self->kernel->lanes; lane++) {
        for (size_t k = 0; k < rows; k++) {
            put_lane(self->kernel, points, k, lane,
                     fine_twiddle_at(roots, wrapped(k * lane * shape->lane_stride, order)));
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
    factors->rows = side->rows;
    bool lanes_differ = shape->lane_stride != 0 && self->kernel->lanes > 1;
    if (lanes_differ && order <= MAX_PLAIN_TWIDDLES) {
        factors->kind = FACTORS_POINTS;
        factors->points = plain_twiddles(self, shape, side->rows, &roots, order);
        return factors->points != NULL;
    }
    factors->kind = lanes_differ ? FACTORS_TWO_LEVEL : FACTORS_SCALARS;
    factors->scalars = first_lane_twiddles(self, shape, side->rows, &roots);
    if (lanes_differ) {
        factors->points = fine_twiddles(self, shape, side->rows, &roots, order);
    }
    return factors->scalars != NULL && (!lanes_differ || factors->points != NULL);
}

/* Copies the first `count` lanes of a point, and clears the others. `exact` would be far slower. */
static void spread_point(const cpu_kernel *kernel, void *point, const void *values, size_t stride,
                         size_t count)
{
    size_t lanes = kernel->lanes;
    if (count < lanes) {
        memset(point, 0, point_bytes(kernel));
    }
    const double *value = values;
    for (size_t lane = 0; lane < count; lane++, value += 2 * stride) {
        size_t place = kernel->places[lane];
        if (kernel->precision == PRECISION_FLOAT) {
            ((float *)point)[place] = (float)value[0];
            ((float *)point)[place + lanes] = (float)value[1];
        } else if (kernel->precision == PRECISION_DOUBLE) {
            ((double *)point)[place] = value[0];
            ((double *)point)[place + lanes] = value[1];
        } else {
            memcpy(point, values, point_bytes(kernel));
        }
    }
}

const void *spread_table(planner *self, const table_shape *shape, size_t rows, size_t row_stride,
                         const void *values, size_t count)
{
    const cpu_kernel kernel = *self->kernel;
    size_t value_bytes = larger(complex_bytes(&kernel), 2 * sizeof(double));
    size_t stride = shape->lane_stride;
    char *points =
        values == NULL ? NULL : planner_allocate(self, shape->tiles * rows, point_bytes(&kernel));
    nest_cursor cursor = cursor_at(&shape->columns, 0);
    for (size_t tile = 0; points != NULL && tile < shape->tiles; tile++) {
        if (is_interrupted_at(self, tile, rows * kernel.lanes)) {
            return NULL;
        }
        for (size_t k = 0; k < rows; k++) {
            size_t first = smaller(k * row_stride + (size_t)cursor.offset[OFFSET_TABLE], count);
            spread_point(&kernel, points + (tile * rows + k) * point_bytes(&kernel),
                         (const char *)values + first * value_bytes, stride,
                         count_below(count, first, stride, kernel.lanes));
        }
        cursor_advance(&cursor, &shape->columns);
    }
    return points;
}

static exact real_twiddle(const line_task *task, const unit_roots *roots, size_t bin,
                          long double scale)
{
    exact root = root_at(roots, wrapped(bin, task->length));
    return exact_scaled((exact){-root.im, root.re}, task->kind == KIND_R2C ? -scale : scale);
}

bool add_real_factors(planner *self, factor_tables *factors, const line_task *task, bin_rows bins,
                      long double scale)
{
    const cpu_kernel *kernel = self->kernel;
    bool plain = (bins.rows - 1) * kernel->lanes <= plain_twiddles_for(task) / 2;
    unit_roots roots = roots_of(self, task->length, task->backward);
    void *points = planner_allocate(self, plain ? bins.rows : 1, point_bytes(kernel));
    void *scalars = planner_allocate(self, plain ? 0 : bins.rows, complex_bytes(kernel));
    if (roots.table == NULL || points == NULL || scalars == NULL) {
        return false;
    }
    for (size_t row = 0; row < bins.rows; row++) {
        if (is_interrupted_at(self, row, 1)) {
            return false;
        }
        size_t bin = row + 1 < bins.rows ? bins.first + row * bins.width : bins.last;
        if (!plain) {
            put_scalar(kernel, scalars, row, real_twiddle(task, &roots, bin, scale));
        }
        for (size_t j = 0; (plain || row == 0) && j < bins.width; j++) {
            put_lanes(kernel, points, row, j, bins.width,
                      plain ? real_twiddle(task, &roots, bin + j, scale)
                            : fine_twiddle_at(&roots, j));
        }
    }
    *factors =
        (factor_tables){plain ? FACTORS_POINTS : FACTORS_TWO_LEVEL, points, scalars, bins.rows};
    return true;
}

const void *real_twiddles(planner *self, const line_task *task, long double scale)
{
    size_t count = task->length / 4 + 1;
    unit_roots roots = roots_of(self, task->length, task->backward);
    void *scalars =
        roots.table == NULL ? NULL : planner_allocate(self, count, complex_bytes(self->kernel));
    for (size_t bin = 0; scalars != NULL && bin < count; bin++) {
        put_scalar(self->kernel, scalars, bin, real_twiddle(task, &roots, bin, scale));
    }
    return scalars;
}
