/* Choosing a sweep's lanes, its ways of loading and storing, and the width of its panels. */
#include "cpu/steps/sweep_plan.h"

#include <math.h>

#include "cpu/steps/factoring.h"
#include "cpu/steps/tile_plan.h"
#include "cpu/algorithms/dct_dst.h"

/* Cycles per point. */
#define FUSED_COST 1.0
#define COLUMNS_COST 2.5
#define PARTS_COST 7.0
#define SCATTER_COST_PER_LANE 1.3
#define SCATTER_COST 12.0
#define FACTOR_COST 2.5
#define TANGLE_COST 4.0
#define MIXING_COST 10.0
#define BEYOND_L1_COST 5.0
#define BEYOND_L2_COST 40.0
/* Cycles per byte where rows are far apart: for each doubling of a tile beyond L1, and for a panel
 * a quarter as wide as it should be. */
#define LONG_TILE_COST 0.04
#define NARROW_ROW_COST 0.06
/* Cycles per tile, and per job of tiles. */
#define TILE_COST 15.0
#define JOB_COST 60.0

/* Where rows are far apart, a panel takes this much of each, so as to use whole cache lines and
 * visit each page less often; but it has to stay in L2. */
#define PANEL_ROW_BYTES ((size_t)1024)
#define PANEL_BYTES (L2_BYTES * 3 / 4)
#define LOOKAHEAD_BYTES ((size_t)2048)

typedef struct {
    sweep work; /* without its plan and tables */
    loop_nest outer;
    nest_loop lanes;
    size_t bytes; /* of the task */
    bool mixes;
    size_t tile_length;
    tile_estimate tile;
    double cost;
} sweep_draft;

sweep_body body_of(const line_task *task, int extras)
{
    bool even = task->length % 2 == 0;
    if (task->kind == KIND_R2C) {
        return even ? BODY_EVEN_TO_HALF : BODY_ODD_TO_HALF;
    }
    if (task->kind == KIND_C2R) {
        return even ? BODY_HALF_TO_EVEN : BODY_HALF_TO_ODD;
    }
    if (task->kind == KIND_FILTER_COMPLEX) {
        return BODY_FILTER;
    }
    return (extras & SWEEP_CONVOLVES) != 0 ? BODY_CONVOLVE : BODY_COMPLEX;
}

static bool is_even_body(sweep_body body)
{
    return body == BODY_EVEN_TO_HALF || body == BODY_HALF_TO_EVEN;
}

/* `values` is the length of the whole line, which is of reals if `paired`. */
static sweep_side draft_side(line_layout line, size_t values, bool paired, const loop_nest *batch)
{
    size_t last_position = (values - 1) * line.position_step + line.format.imaginary_position;
    for (int i = 0; i < batch->depth; i++) {
        last_position += (batch->loops[i].count - 1) * (size_t)batch->loops[i].step[TRACK_POSITION];
    }
    if (paired && values % 2 == 1) {
        /* The last pair has no second half. */
        line.format.limit = smaller(line.format.limit, values * line.position_step);
    } else if (last_position < line.format.limit) {
        line.format.limit = NO_LIMIT;
    }
    line = paired ? as_pairs(line) : line;
    return (sweep_side){
        .format = line.format,
        .rows = paired ? divide_up(values, 2) : values,
        .row_stride = line.stride,
        .row_position = line.position_step,
    };
}

static size_t reach_of(const sweep_side *side)
{
    return side->rows * stride_magnitude(side->row_stride);
}

static bool has_near_lanes(const sweep_side *side)
{
    return side->access != ACCESS_ROWS &&
           stride_magnitude(side->lane_stride) < stride_magnitude(side->row_stride);
}

/* Sets the side's access and returns its cost per point. */
static double choose_access(const cpu_kernel *kernel, sweep_side *side, const nest_loop *lanes,
                            nest_track track, bool can_fuse)
{
    const value_format *format = &side->format;
    ptrdiff_t part = (ptrdiff_t)real_bytes(kernel);
    bool interleaved = format->has_imaginary && format->imaginary == part;
    bool one_lane = lanes->count == 1 || kernel->lanes == 1;
    side->lane_stride = lanes->step[track];
    if (interleaved && (one_lane || side->lane_stride == 2 * part)) {
        can_fuse &= format->limit == NO_LIMIT;
        side->access = can_fuse ? ACCESS_FUSED : ACCESS_COLUMNS;
        return can_fuse ? FUSED_COST : COLUMNS_COST;
    }
    if (interleaved && side->row_stride == 2 * part) {
        side->access = ACCESS_ROWS;
        return COLUMNS_COST + 1.5 * __builtin_ctzll(kernel->lanes);
    }
    side->access = ACCESS_ANY;
    if (one_lane || side->lane_stride == part) {
        return PARTS_COST;
    }
    double parts = format->has_imaginary && !interleaved ? 2 : 1;
    return parts * (SCATTER_COST + SCATTER_COST_PER_LANE * (double)kernel->lanes);
}

static double body_cost(const sweep_draft *draft)
{
    double points = (double)draft->tile_length;
    if (is_even_body(draft->work.body)) {
        return draft->tile.cost + TANGLE_COST * points;
    }
    if (body_convolves(draft->work.body)) {
        return 2 * draft->tile.cost + FACTOR_COST * points;
    }
    if (draft->work.body == BODY_COMPLEX) {
        return draft->tile.cost;
    }
    double share = draft->tile.pass_count < 2 ? 1 : 0.5 + 0.5 / (double)draft->tile.last_radix;
    return draft->tile.cost * share + TANGLE_COST * points;
}

/* Returns what rows far apart add to the cost of a point. */
static double choose_panel(const cpu_kernel *kernel, sweep *work, size_t task_size)
{
    size_t tile_bytes = work->tile_pitch * point_bytes(kernel);
    size_t fitting = larger(1, PANEL_BYTES / tile_bytes);
    size_t tiles = work->job_tiles = tiles_per_job(kernel, work->tile_pitch - 1);
    sweep_side *far[2];
    int far_count = 0;
    sweep_side *sides[] = {&work->in, &work->out};
    for (int i = 0; i < 2; i++) {
        if (has_near_lanes(sides[i]) && sides[i]->lane_stride > 0 &&
            reach_of(sides[i]) > L2_BYTES) {
            size_t tile_row = kernel->lanes * (size_t)sides[i]->lane_stride;
            tiles = larger(tiles, smaller(fitting, PANEL_ROW_BYTES / tile_row));
            far[far_count++] = sides[i];
        }
    }
    work->panel_lanes = smaller(tiles, divide_up(work->lane_count, kernel->lanes)) * kernel->lanes;

    if (far_count == 0) {
        return 0;
    }
    /* In cycles per byte. Rows far apart are slow even if there are few of them. */
    double waste = trip_cost(SIZE_MAX) - trip_cost(task_size);
    waste += LONG_TILE_COST * fmax(0, log2((double)tile_bytes / (double)L1_BYTES));
    for (int i = 0; i < far_count; i++) {
        work->job_tiles = far[i]->access == ACCESS_FUSED ? tiles : work->job_tiles;
        size_t row = smaller(work->panel_lanes, work->lane_count) * (size_t)far[i]->lane_stride;
        if (row + CACHE_LINE < stride_magnitude(far[i]->row_stride)) {
            far[i]->lookahead = divide_up(LOOKAHEAD_BYTES, larger(row, CACHE_LINE));
            waste += NARROW_ROW_COST * (sqrt((double)PANEL_ROW_BYTES / (double)row) - 1);
        }
    }
    return waste * (double)point_bytes(kernel);
}

/* Returns the cost of fetching a point of the response, if there is one. */
static double choose_response(const cpu_kernel *kernel, sweep *work, const nest_loop *lanes)
{
    response_side *side = &work->response;
    side->lane_stride = lanes->step[TRACK_RESPONSE];
    side->lookahead = 2 * work->in.lookahead; /* its rows go by faster */
    size_t stride =
        stride_magnitude(side->lane_stride + lanes->step[TRACK_POSITION] * side->stride);
    return stride <= complex_bytes(kernel)
               ? 0
               : SCATTER_COST + SCATTER_COST_PER_LANE * (double)kernel->lanes;
}

static void cost_lanes(const cpu_kernel *kernel, sweep_draft *draft, int extras)
{
    sweep *work = &draft->work;
    bool complex_body = work->body == BODY_COMPLEX || body_convolves(work->body);
    bool fuse_in = !draft->mixes && (complex_body || work->body == BODY_EVEN_TO_HALF) &&
                   (extras & SWEEP_FACTORS_IN) == 0 && draft->tile.pass_count > 0 &&
                   draft->tile.first_radix <= MAX_INLINE_RADIX;
    bool fuse_out = !draft->mixes && (complex_body || work->body == BODY_HALF_TO_EVEN) &&
                    (extras & SWEEP_FACTORS_OUT) == 0 && draft->tile.pass_count > 0 &&
                    draft->tile.last_radix <= MAX_INLINE_RADIX;
    work->lane_count = draft->lanes.count;
    double in_cost = choose_access(kernel, &work->in, &draft->lanes, TRACK_IN, fuse_in);
    /* A lone pass can load or store, not both. */
    fuse_out &=
        draft->tile.pass_count > 1 || work->in.access != ACCESS_FUSED || body_convolves(work->body);
    double out_cost = choose_access(kernel, &work->out, &draft->lanes, TRACK_OUT, fuse_out);
    double moving = 0;
    for (int i = 0; i < 2; i++) {
        const sweep_side *side = i == 0 ? &work->in : &work->out;
        size_t rows =
            side->access == ACCESS_ROWS ? round_up(side->rows, kernel->lanes / 2) : side->rows;
        moving += (double)rows * (i == 0 ? in_cost : out_cost);
    }

    /* A response is a third array with rows as far apart. */
    double per_point =
        choose_panel(kernel, work, draft->bytes) * (work->body == BODY_FILTER ? 2 : 1);
    per_point += (extras & (SWEEP_FACTORS_IN | SWEEP_FACTORS_OUT)) != 0 ? FACTOR_COST : 0;
    per_point += choose_response(kernel, work, &draft->lanes);
    per_point += draft->mixes ? MIXING_COST : 0;
    size_t tile_bytes = (work->tile_pitch + draft->tile.spare_points) * point_bytes(kernel);
    if (tile_bytes > L1_BYTES + 4 * point_bytes(kernel)) {
        per_point += BEYOND_L1_COST * (1 + (work->in.access != ACCESS_FUSED) / 2.0 +
                                       (work->out.access != ACCESS_FUSED) / 2.0);
    }
    if (tile_bytes > L2_BYTES / 2 + 4 * point_bytes(kernel)) {
        per_point += BEYOND_L2_COST * log2((double)tile_bytes / (double)L2_BYTES * 2);
    }
    size_t tiles = divide_up(work->lane_count, kernel->lanes) * nest_items(&draft->outer);
    size_t jobs = divide_up(work->lane_count, work->job_tiles * kernel->lanes) +
                  (work->lane_count > kernel->lanes && work->lane_count % kernel->lanes != 0);
    draft->cost = SWEEP_COST + trip_cost(draft->bytes) * (double)draft->bytes +
                  JOB_COST * (double)(jobs * nest_items(&draft->outer)) +
                  (double)tiles * (TILE_COST + moving + body_cost(draft) +
                                   per_point * (double)draft->tile_length);
}

static sweep_draft draft_sweep(const cpu_kernel *kernel, const line_task *task, int extras)
{
    bool mixes = task->kind == KIND_R2R;
    line_task fourier = fourier_part(task);
    sweep_draft common = {.mixes = mixes,
                          .work.body = body_of(&fourier, extras),
                          .work.tile_lanes = kernel->lanes,
                          .outer = task->batch};
    common.tile_length = is_even_body(common.work.body) ? fourier.length / 2 : fourier.length;
    if (common.tile_length > MAX_TILE_LENGTH || task->kind == KIND_FILTER_REAL) {
        return (sweep_draft){.cost = INFINITY};
    }
    common.bytes = task_bytes(kernel, task);
    common.tile = estimate_tile(kernel, common.tile_length);
    /* Room for bin n/2; and an odd pitch keeps the tiles of a panel in different cache sets. */
    size_t beside = mixes                              ? divide_up(task->length, 2)
                    : body_convolves(common.work.body) ? common.tile_length
                                                       : 0;
    common.work.tile_pitch = (beside + common.tile_length + 1) | 1;

    size_t bins = task->length / 2 + 1;
    bool real_in = task->kind == KIND_R2C;
    bool real_out = task->kind == KIND_C2R;
    sweep_side *in = &common.work.in;
    sweep_side *out = &common.work.out;
    *in = draft_side(task->in, real_out ? bins : task->length, real_in || mixes, &task->batch);
    *out = draft_side(task->out, real_in ? bins : task->length, real_out || mixes, &task->batch);
    if (out->format.limit != NO_LIMIT) {
        out->rows = smaller(out->rows, divide_up(out->format.limit, out->row_position));
    } else if (in->format.limit == NO_LIMIT && common.work.body != BODY_FILTER) {
        for (int i = 0; i < common.outer.depth; i++) {
            common.outer.loops[i].step[TRACK_POSITION] = 0; /* lets more loops merge */
        }
    }
    if (common.work.body == BODY_FILTER) {
        common.work.response = (response_side){
            .format = task->response.format,
            .stride = task->response.stride,
            .row_bins = task->response.position_step,
            .rising_rows = task->folded ? divide_up(task->length, 2) : task->length,
            .length = task->length * task->response.position_step,
        };
    }
    nest_tidy(&common.outer);
    if (common.outer.depth == 0) {
        common.outer = (loop_nest){1, {{.count = 1}}};
    }

    sweep_draft best = common;
    best.lanes = nest_take(&best.outer, 0);
    cost_lanes(kernel, &best, extras);
    for (int i = 1; i < common.outer.depth; i++) {
        sweep_draft draft = common;
        draft.lanes = nest_take(&draft.outer, i);
        cost_lanes(kernel, &draft, extras);
        if (draft.cost < best.cost) {
            best = draft;
        }
    }
    return best;
}

double sweep_cost(const cpu_kernel *kernel, const line_task *task, int extras)
{
    return draft_sweep(kernel, task, extras).cost;
}

/* Lays out the nest of panels, and numbers the tiles that differ in their table entries. */
static table_shape arrange_panels(const cpu_kernel *kernel, sweep_draft *draft)
{
    sweep *work = &draft->work;
    table_shape shape = {.tiles = 1, .lane_step = (size_t)draft->lanes.step[TRACK_TABLE]};
    work->lane_position = (size_t)draft->lanes.step[TRACK_POSITION];
    work->panels = (loop_nest){1, {in_blocks_of(draft->lanes, work->panel_lanes)}};
    if (shape.lane_step != 0) {
        nest_loop tiles = in_blocks_of(draft->lanes, kernel->lanes);
        nest_add(&shape.columns, tiles);
        shape.tiles = tiles.count;
        work->tile_table = 1;
        work->panels.loops[0].step[TRACK_TABLE] = (ptrdiff_t)(work->panel_lanes / kernel->lanes);
    }
    for (int i = 0; i < draft->outer.depth; i++) {
        nest_loop loop = draft->outer.loops[i];
        if (loop.step[TRACK_TABLE] != 0) {
            nest_add(&shape.columns, loop);
            loop.step[TRACK_TABLE] = (ptrdiff_t)shape.tiles;
            shape.tiles *= loop.count;
        }
        nest_add(&work->panels, loop);
    }
    return shape;
}

static const uint32_t *input_slots(planner *self, const sweep *work)
{
    const tile_plan *plan = work->plan;
    if (work->body != BODY_ODD_TO_HALF && !body_convolves(work->body)) {
        return plan->slots;
    }
    uint32_t *slots = planner_allocate(self, work->in.rows, sizeof *slots);
    for (size_t row = 0; slots != NULL && row < work->in.rows; row++) {
        slots[row] = body_convolves(work->body) ? plan->slots[row] + (uint32_t)plan->length
                                                : plan->slots[2 * row];
    }
    return slots;
}

step *plan_sweep(planner *self, const line_task *task, int extras, table_shape *shape)
{
    const cpu_kernel *kernel = self->kernel;
    sweep_draft draft = draft_sweep(kernel, task, extras);
    if (draft.cost == INFINITY) {
        return NULL;
    }
    *shape = arrange_panels(kernel, &draft);
    sweep *work = &draft.work;
    line_task fourier = fourier_part(task);
    work->scale = work->body == BODY_EVEN_TO_HALF ? fourier.scale / 2 : fourier.scale;
    long double store_scale = work->scale;
    if (is_even_body(work->body)) {
        store_scale = 1;
        work->body_table = tangle_twiddles(self, &fourier, work->scale);
        if (work->body_table == NULL) {
            return NULL;
        }
    }
    work->out.factors.kind = store_scale == 1 ? FACTORS_NONE : FACTORS_SCALE;
    work->plan = plan_tile(self, draft.tile_length, fourier.backward,
                           work->out.access == ACCESS_FUSED ? store_scale : 1, work->job_tiles);
    work->in_slots = work->plan == NULL ? NULL : input_slots(self, work);
    if (work->in_slots == NULL || (draft.mixes && !add_tile_mixing(self, work, task))) {
        return NULL;
    }
    return leaf_for_sweep(self, work, draft.cost,
                          work->panel_lanes / kernel->lanes * work->tile_pitch);
}

step *leaf_for_sweep(planner *self, const sweep *work, double cost, size_t points)
{
    if (work->plan == NULL) {
        return NULL;
    }
    points += work->plan->spare_points;
    step leaf = {
        .kind = STEP_SWEEP,
        .cost = cost,
        .items = nest_items(&work->panels),
        .scratch_bytes = round_up(points * point_bytes(self->kernel), CACHE_LINE),
        .sweep = *work,
    };
    return planner_copy(self, &leaf, sizeof leaf);
}
