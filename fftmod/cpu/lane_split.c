/* The planner's half of kernel/tile_split.h: n = radix m, where the radix is the number of lanes, or
 * half of it with two lines to a tile. */
#include "lane_split.h"

#include <math.h>

#include "factoring.h"
#include "roots.h"
#include "sweep_plan.h"
#include "tile_plan.h"

/* Beyond this a tile's trips through L2 cost more than a second sweep. */
#define MAX_SPLIT_TILE_BYTES ((size_t)knob("MAXS", 256) << 10)

/* Cycles per point, beyond those of the butterflies. */
#define MOVING_COST 3.5
#define NUDGING_COST 3.0
#define BEYOND_L1_COST 1.5 /* for each doubling of the tile, from a quarter of L1 on */

static bool is_contiguous(const cpu_kernel *kernel, const line_layout *line)
{
    return line->format.has_imaginary && line->format.imaginary == (ptrdiff_t)real_bytes(kernel) &&
           line->stride == (ptrdiff_t)complex_bytes(kernel);
}

static bool has_plain_twiddles(const line_task *task, size_t tile_lanes)
{
    return task->length * tile_lanes <= (nest_items(&task->batch) < 4 ? 1 : 2) * MAX_PLAIN_TWIDDLES;
}

/* Row k - 1 of a square is for output k of the first pass, and a lane is one of its columns. */
static bool add_square_twiddles(planner *self, sweep *work, const line_task *task, size_t radix)
{
    const cpu_kernel *kernel = self->kernel;
    size_t m = task->length / radix;
    size_t squares = divide_up(m, radix);
    bool plain = has_plain_twiddles(task, work->tile_lanes);
    unit_roots roots = roots_of(self, task->length, task->backward);
    void *points = planner_allocate(self, (plain ? squares : 1) * (radix - 1), point_bytes(kernel));
    void *scalars = planner_allocate(self, plain ? 0 : squares * (radix - 1), complex_bytes(kernel));
    if (roots.table == NULL || points == NULL || scalars == NULL) {
        return false;
    }
    for (size_t square = 0, entry = 0; square < squares; square++) {
        size_t column = smaller(square * radix, m - radix);
        for (size_t k = 1; k < radix; k++, entry++) {
            if (!plain) {
                put_scalar(kernel, scalars, entry, root_at(&roots, k * column));
            }
            for (size_t j = 0; (plain || square == 0) && j < radix; j++) {
                exact value = plain ? root_at(&roots, k * (column + j)) : nudge_at(&roots, k * j);
                for (size_t lane = j; lane < kernel->lanes; lane += radix) {
                    put_lane(kernel, points, entry, lane, value);
                }
            }
        }
    }
    work->in.factors = (factor_tables){plain ? FACTORS_POINTS : FACTORS_NUDGED, points, scalars};
    return true;
}

static sweep_side side_of(const line_task *task, const line_layout *line, ptrdiff_t line_stride)
{
    sweep_side side = {
        .format = line->format,
        .access = ACCESS_LINES,
        .rows = task->length,
        .row_stride = line->stride,
        .lane_stride = line_stride,
        .row_position = line->position_step,
    };
    if (side.format.limit >= task->length * line->position_step) {
        side.format.limit = NO_LIMIT;
    }
    return side;
}

static const step *build_lane_split(planner *self, const line_task *task, const recipe *chosen)
{
    const cpu_kernel *kernel = self->kernel;
    size_t radix = chosen->factors[0];
    size_t m = chosen->factors[1];
    loop_nest outer = task->batch;
    nest_tidy(&outer);
    nest_loop lines = outer.depth == 0 ? (nest_loop){.count = 1} : nest_take(&outer, 0);
    sweep work = {
        .lane_count = lines.count,
        .tile_lanes = kernel->lanes / radix,
        .tile_pitch = m,
        .in = side_of(task, &task->in, lines.step[TRACK_IN]),
        .out = side_of(task, &task->out, lines.step[TRACK_OUT]),
        .body = BODY_SPLIT,
        .scale = task->scale,
    };
    work.job_tiles = smaller(tiles_per_job(kernel, m), divide_up(lines.count, work.tile_lanes));
    work.panel_lanes = work.job_tiles * work.tile_lanes;
    work.panels = (loop_nest){1, {in_blocks_of(lines, work.panel_lanes)}};
    for (int i = 0; i < outer.depth; i++) {
        nest_add(&work.panels, outer.loops[i]);
    }
    if (!add_square_twiddles(self, &work, task, radix)) {
        return NULL;
    }
    work.plan = plan_tile(self, m, task->backward, task->scale, work.job_tiles);
    return leaf_for_sweep(self, &work, chosen->cost, 2 * work.job_tiles * m);
}

static recipe recipe_with(const cpu_kernel *kernel, const line_task *task, size_t tile_lanes)
{
    size_t radix = kernel->lanes / tile_lanes;
    size_t m = radix < 2 ? 0 : task->length / radix;
    size_t tile_bytes = m * point_bytes(kernel);
    if (m < radix || m * radix != task->length || tile_bytes > MAX_SPLIT_TILE_BYTES) {
        return (recipe){.cost = INFINITY};
    }
    tile_estimate tile = estimate_tile(kernel, m);
    if (tile.last_radix > MAX_INLINE_RADIX) {
        return (recipe){.cost = INFINITY};
    }
    double per_point = pass_cost(kernel, radix) + __builtin_ctzll(radix) + MOVING_COST +
                       (has_plain_twiddles(task, tile_lanes) ? 0 : NUDGING_COST) +
                       BEYOND_L1_COST * fmax(0, log2((double)tile_bytes / (double)(L1_BYTES / 4)));
    loop_nest batch = task->batch;
    nest_tidy(&batch);
    size_t lines = batch.depth == 0 ? 1 : nest_take(&batch, 0).count;
    size_t tiles = divide_up(lines, tile_lanes) * nest_items(&batch);
    size_t bytes = task_bytes(kernel, task);
    double cost = SWEEP_COST + trip_cost(bytes) * (double)bytes +
                  (double)tiles * (tile.cost + (per_point + (tile_lanes == 2 ? 0.7 : 0)) * (double)round_up(m, radix));
    return (recipe){cost * knob(tile_lanes == 1 ? "KS1" : "KS2", 1), build_lane_split, .factors = {radix, m, 1}};
}

recipe lane_split_recipe(const cpu_kernel *kernel, const line_task *task)
{
    recipe best = {.cost = INFINITY};
    if (task->kind == KIND_COMPLEX && is_contiguous(kernel, &task->in) &&
        is_contiguous(kernel, &task->out)) {
        keep_cheaper(&best, recipe_with(kernel, task, 1));
        keep_cheaper(&best, recipe_with(kernel, task, 2));
    }
    return best;
}
