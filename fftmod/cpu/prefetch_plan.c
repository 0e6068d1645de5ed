/* Each path from the root to a leaf has at most one step that prefetches: the outermost whose items
 * are small enough for L2 to hold two of them. */
#include "prefetch_plan.h"

#define MAX_ITEM_BYTES ((size_t)knob("ITEM", 300) << 10)
/* Data beyond this size has left L2 by the time the next step or the next call wants it. */
#define COLD_BYTES ((size_t)knob("COLD", 700) << 10)

/* The footprint of `inner` repeated `count` times. Rows of rows are too irregular to follow. */
static footprint repeated(footprint inner, size_t count, ptrdiff_t step)
{
    size_t stride = stride_magnitude(step);
    if (count < 2 || inner.rows == 0) {
        return inner;
    }
    inner.offset += step < 0 ? (ptrdiff_t)(count - 1) * step : 0;
    if (stride < inner.row_bytes + CACHE_LINE) {
        inner.row_bytes += (count - 1) * stride;
    } else if (inner.rows == 1) {
        inner.rows = count;
        inner.row_stride = stride;
    } else if (stride == inner.rows * inner.row_stride) {
        inner.rows *= count;
    } else if (inner.row_stride == count * stride) {
        inner.rows *= count;
        inner.row_stride = stride;
    } else {
        inner.rows = 0;
    }
    if (inner.rows > 1 && inner.row_stride < inner.row_bytes + CACHE_LINE) {
        inner.row_bytes += (inner.rows - 1) * inner.row_stride;
        inner.rows = 1;
    }
    return inner;
}

static footprint over_nest(footprint item, const loop_nest *nest, int first, nest_track side)
{
    for (int i = first; i < nest->depth; i++) {
        item = repeated(item, nest->loops[i].count, nest->loops[i].step[side]);
    }
    return item;
}

static footprint value_footprint(const value_format *format)
{
    footprint part = {.rows = 1, .row_bytes = type_size(format->type)};
    return repeated(part, format->has_imaginary ? 2 : 1, format->imaginary);
}

static footprint lanes_footprint(const sweep *work, nest_track track, size_t lanes)
{
    const sweep_side *side = track == TRACK_IN ? &work->in : &work->out;
    size_t rows = side->format.limit == NO_LIMIT
                      ? side->rows
                      : smaller(side->rows, divide_up(side->format.limit, side->row_position));
    footprint value = value_footprint(&side->format);
    return stride_magnitude(side->lane_stride) < stride_magnitude(side->row_stride)
               ? repeated(repeated(value, lanes, side->lane_stride), rows, side->row_stride)
               : repeated(repeated(value, rows, side->row_stride), lanes, side->lane_stride);
}

static size_t bytes_of(footprint shape)
{
    return shape.rows * shape.row_bytes;
}

static footprint footprint_of(const step *node, nest_track side)
{
    if (node->kind == STEP_SWEEP) {
        const sweep *work = &node->sweep;
        return over_nest(lanes_footprint(work, side, work->lane_count), &work->panels, 1, side);
    }
    if (node->kind == STEP_LINES) {
        const line_work *work = &node->lines;
        size_t values = work->operation >= LINE_UNTANGLE ? work->half + 1 : work->run.count;
        footprint line = repeated(value_footprint(side == TRACK_IN ? &work->in : &work->out),
                                  values, work->run.step[side]);
        for (int i = 0; i < work->pieces.depth; i++) {
            const nest_loop *loop = &work->pieces.loops[i];
            line = repeated(line, loop->step[TRACK_TABLE] == 0 ? loop->count : 1, loop->step[side]);
        }
        return line;
    }
    if (node->kind == STEP_REPEAT) {
        return over_nest(footprint_of(node->repeat.body, side), &node->repeat.blocks, 0, side);
    }
    footprint largest = {0};
    for (int i = 0; i < node->sequence.count; i++) {
        const stage *part = &node->sequence.stages[i];
        if (side == TRACK_IN ? part->from == BUFFER_IN : part->to == BUFFER_OUT) {
            footprint shape = footprint_of(part->step, side);
            shape.offset += side == TRACK_IN ? part->from_offset : part->to_offset;
            largest = bytes_of(shape) > bytes_of(largest) ? shape : largest;
        }
    }
    return largest;
}

/* What the kernel reports to `pace` for one tile, at the least. */
static size_t tile_points(const sweep *work)
{
    size_t passes = (size_t)work->plan->pass_count * (work->body == BODY_CONVOLVE ? 2 : 1);
    bool odd = work->body == BODY_ODD_TO_HALF || work->body == BODY_HALF_TO_ODD;
    bool even = work->body == BODY_EVEN_TO_HALF || work->body == BODY_HALF_TO_EVEN;
    return work->plan->length * (passes + even) / (odd ? 2 : 1) +
           (work->in.access == ACCESS_FUSED ? 0 : work->in.rows) +
           (work->out.access == ACCESS_FUSED ? 0 : work->out.rows);
}

static size_t points_of(const cpu_kernel *kernel, const step *node)
{
    if (node->kind == STEP_SWEEP) {
        const sweep *work = &node->sweep;
        return tile_points(work) * divide_up(work->lane_count, kernel->lanes) *
               (node->items / work->panels.loops[0].count);
    }
    if (node->kind == STEP_LINES) {
        const line_work *work = &node->lines;
        return node->items * (smaller(work->piece_length, work->run.count) / kernel->lanes) *
               (work->operation >= LINE_UNTANGLE ? 2 : 1);
    }
    if (node->kind == STEP_REPEAT) {
        return node->items * points_of(kernel, node->repeat.body);
    }
    size_t points = 0;
    for (int i = 0; i < node->sequence.count; i++) {
        points += points_of(kernel, node->sequence.stages[i].step);
    }
    return points;
}

/* Sets the pace for items of those footprints, or clears them and fails if they are too large. */
static bool set_pace(footprint sides[2], size_t points)
{
    bool fits = bytes_of(sides[TRACK_IN]) + bytes_of(sides[TRACK_OUT]) <= MAX_ITEM_BYTES;
    for (int side = TRACK_IN; side <= TRACK_OUT; side++) {
        footprint *shape = &sides[side];
        shape->rows = fits ? shape->rows : 0;
        size_t lines = shape->rows * (divide_up(shape->row_bytes, CACHE_LINE) + (shape->rows > 1));
        shape->lines_per_beat = divide_up(lines * BEAT_POINTS, larger(points, 1));
    }
    return wants_prefetch(sides);
}

/* `cold` is for a step that is small itself, but the first to touch its data. */
static void plan_step(const cpu_kernel *kernel, step *node, bool cold, bool in_place)
{
    size_t in_bytes = in_place ? 0 : bytes_of(footprint_of(node, TRACK_IN));
    size_t out_bytes = bytes_of(footprint_of(node, TRACK_OUT));
    cold |= out_bytes == 0 || in_bytes + out_bytes > COLD_BYTES;
    if (node->kind == STEP_SEQUENCE) {
        for (int i = 0; i < node->sequence.count; i++) {
            const stage *part = &node->sequence.stages[i];
            plan_step(kernel, (step *)part->step, cold && i == 0, part->from == part->to);
        }
    } else if (cold && node->kind == STEP_REPEAT) {
        step *body = (step *)node->repeat.body;
        node->repeat.next[TRACK_IN] = footprint_of(body, TRACK_IN);
        node->repeat.next[TRACK_OUT] = footprint_of(body, TRACK_OUT);
        if (!set_pace(node->repeat.next, points_of(kernel, body))) {
            plan_step(kernel, body, cold, in_place);
        }
    } else if (cold && node->kind == STEP_SWEEP && knob("SWEEP", 1)) {
        sweep *work = &node->sweep;
        size_t lanes = smaller(work->panel_lanes, work->lane_count);
        work->next[TRACK_IN] = lanes_footprint(work, TRACK_IN, lanes);
        work->next[TRACK_OUT] = lanes_footprint(work, TRACK_OUT, lanes);
        set_pace(work->next, tile_points(work) * divide_up(lanes, kernel->lanes));
    }
}

void plan_prefetching(const cpu_kernel *kernel, step *root)
{
    plan_step(kernel, root, false, false);
}
