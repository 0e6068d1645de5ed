/* The tables of factors that sweeps multiply by, laid out in the order in which tiles use them. */
#include "cpu/steps/sweep_tables.h"

#include <string.h>

static const void *plain_twiddles(planner *self, const table_shape *shape, size_t rows,
                                  const unit_roots *roots)
{
    const cpu_kernel *kernel = self->kernel;
    void *points = planner_allocate(self, shape->tiles * rows, point_bytes(kernel));
    nest_cursor cursor = cursor_at(&shape->columns, 0);
    for (size_t tile = 0; points != NULL && tile < shape->tiles; tile++) {
        size_t column = (size_t)cursor.offset[OFFSET_TABLE];
        exponent_grid grid = {.growth = progression(column, shape->lane_stride),
                              .group = kernel->lanes};
        put_root_points(roots, &grid, points, tile * rows, rows);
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
        put_roots(roots, progression(0, (size_t)cursor.offset[OFFSET_TABLE]), scalars, tile * rows,
                  1, rows);
        cursor_advance(&cursor, &shape->columns);
    }
    return scalars;
}

const void *lane_twiddles(planner *self, unit_roots roots, size_t rows, size_t lane_stride)
{
    void *points = planner_allocate(self, rows, point_bytes(self->kernel));
    if (points != NULL) {
        exponent_grid grid = {.growth = progression(0, lane_stride), .group = self->kernel->lanes};
        put_root_points(&roots, &grid, points, 0, rows);
    }
    return points;
}

bool add_twiddles(planner *self, sweep_side *side, const table_shape *shape, size_t order,
                  bool backward)
{
    factor_tables *factors = &side->factors;
    unit_roots roots = roots_of(self, order, backward);
    factors->rows = side->rows;
    bool lanes_differ = shape->lane_stride != 0 && self->kernel->lanes > 1;
    if (lanes_differ && order <= MAX_PLAIN_TWIDDLES) {
        factors->kind = FACTORS_POINTS;
        factors->points = plain_twiddles(self, shape, side->rows, &roots);
        return factors->points != NULL;
    }
    factors->kind = lanes_differ ? FACTORS_TWO_LEVEL : FACTORS_SCALARS;
    factors->scalars = first_lane_twiddles(self, shape, side->rows, &roots);
    if (lanes_differ) {
        factors->points = lane_twiddles(self, fine_roots(roots), side->rows, shape->lane_stride);
    }
    return factors->scalars != NULL && (!lanes_differ || factors->points != NULL);
}

/* Copies the first `count` lanes of a point, and clears the others. */
static void spread_point(const cpu_kernel *kernel, void *point, const void *values, size_t stride,
                         size_t count)
{
    size_t lanes = kernel->lanes;
    if (count < lanes) {
        memset(point, 0, point_bytes(kernel));
    }
    const double *value = values;
    if (kernel->precision == PRECISION_FLOAT) {
        for (size_t lane = 0; lane < count; lane++, value += 2 * stride) {
            ((float *)point)[kernel->places[lane]] = (float)value[0];
            ((float *)point)[kernel->places[lane] + lanes] = (float)value[1];
        }
    } else if (kernel->precision == PRECISION_DOUBLE) {
        for (size_t lane = 0; lane < count; lane++, value += 2 * stride) {
            ((double *)point)[kernel->places[lane]] = value[0];
            ((double *)point)[kernel->places[lane] + lanes] = value[1];
        }
    } else if (count > 0) {
        memcpy(point, values, point_bytes(kernel));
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

/* i times the roots for C2R, and -i times them for R2C. */
static unit_roots real_roots(const planner *self, const line_task *task, exact_scale scale)
{
    unit_roots roots = scaled_roots(roots_of(self, task->length, task->backward), scale);
    roots.quarters = task->kind == KIND_R2C ? 3 : 1;
    return roots;
}

bool add_real_factors(planner *self, factor_tables *factors, const line_task *task, bin_rows bins,
                      exact_scale scale)
{
    const cpu_kernel *kernel = self->kernel;
    bool plain = (bins.rows - 1) * kernel->lanes <= plain_twiddles_for(task) / 2;
    unit_roots roots = real_roots(self, task, scale);
    void *points = planner_allocate(self, plain ? bins.rows : 1, point_bytes(kernel));
    void *scalars =
        root_table(self, &roots, progression(bins.first, bins.width), plain ? 0 : bins.rows);
    if (points == NULL || scalars == NULL) {
        return false;
    }
    exponent_grid grid = {progression(0, 1), progression(bins.width, 0), bins.width};
    if (plain) {
        grid.start.first = bins.first;
        put_root_points(&roots, &grid, points, 0, bins.rows - 1);
        grid.start.first = bins.last;
        put_root_points(&roots, &grid, points, bins.rows - 1, 1);
    } else {
        put_roots(&roots, progression(bins.last, 0), scalars, bins.rows - 1, 1, 1);
        roots = fine_roots(roots);
        put_root_points(&roots, &grid, points, 0, 1);
    }
    *factors =
        (factor_tables){plain ? FACTORS_POINTS : FACTORS_TWO_LEVEL, points, scalars, bins.rows};
    return true;
}

const void *real_twiddles(planner *self, const line_task *task, exact_scale scale)
{
    unit_roots roots = real_roots(self, task, scale);
    return root_table(self, &roots, progression(0, 1), task->length / 4 + 1);
}
