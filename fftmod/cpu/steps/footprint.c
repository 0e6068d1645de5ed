/* Each path from the root to a leaf has at most one step that prefetches: the outermost whose items
 * are small enough for L2 to hold two of them. */
#include "cpu/steps/footprint.h"

#define MAX_ITEM_BYTES (L2_BYTES * 3 / 10)
/* Data beyond this size has left L2 by the time the next step or the next call wants it. */
#define COLD_BYTES (L2_BYTES * 7 / 10)

/* The memory that one side of a step touches: `touched` bytes of the `span` from `offset` on. */
typedef struct {
    ptrdiff_t offset;
    size_t span, touched;
} footprint;

static footprint repeated(footprint item, size_t count, ptrdiff_t step)
{
    size_t further = (larger(count, 1) - 1) * stride_magnitude(step);
    item.offset -= step < 0 ? (ptrdiff_t)further : 0;
    item.span += further;
    item.touched = smaller(item.touched * count, item.span);
    return item;
}

static footprint over_nest(footprint item, const loop_nest *nest, int first, nest_offset side)
{
    for (int i = first; i < nest->depth; i++) {
        item = repeated(item, nest->loops[i].count, nest->loops[i].stride[side]);
    }
    return item;
}

static footprint value_footprint(const value_format *format)
{
    footprint part = {0, type_size(format->type), type_size(format->type)};
    return repeated(part, format->has_imaginary ? 2 : 1, format->imaginary);
}

static footprint lanes_footprint(const sweep *work, nest_offset which, size_t lanes)
{
    const sweep_side *side = which == OFFSET_IN ? &work->in : &work->out;
    size_t rows = side->format.limit == NO_LIMIT
                      ? side->rows
                      : smaller(side->rows, divide_up(side->format.limit, side->row_position));
    footprint line = repeated(value_footprint(&side->format), rows, side->row_stride);
    return repeated(line, lanes, side->lane_stride);
}

static footprint footprint_of(const step *node, nest_offset side)
{
    if (node->kind == STEP_SWEEP) {
        const sweep *work = &node->sweep;
        return over_nest(lanes_footprint(work, side, work->lane_count), &work->groups, 1, side);
    }
    if (node->kind == STEP_LINES) {
        const line_work *work = &node->lines;
        size_t values = work->operation >= LINE_R2C_POST ? work->half + 1 : work->run.count;
        footprint line = repeated(value_footprint(side == OFFSET_IN ? &work->in : &work->out),
                                  values, work->run.stride[side]);
        for (int i = 0; i < work->pieces.depth; i++) {
            const nest_loop *loop = &work->pieces.loops[i];
            line = repeated(line, loop->stride[OFFSET_TABLE] == 0 ? loop->count : 1, loop->stride[side]);
        }
        return line;
    }
    if (node->kind == STEP_REPEAT) {
        return over_nest(footprint_of(node->repeat.body, side), &node->repeat.blocks, 0, side);
    }
    footprint largest = {0};
    for (int i = 0; i < node->sequence.count; i++) {
        const stage *part = &node->sequence.stages[i];
        if (side == OFFSET_IN ? part->from == BUFFER_IN : part->to == BUFFER_OUT) {
            footprint shape = footprint_of(part->step, side);
            shape.offset += side == OFFSET_IN ? part->from_offset : part->to_offset;
            largest = shape.touched > largest.touched ? shape : largest;
        }
    }
    return largest;
}

/* What the kernel reports to `advance_prefetch` for one tile, at the least. */
static size_t tile_points(const sweep *work)
{
    size_t passes = (size_t)work->plan->pass_count * (body_convolves(work->body) ? 2 : 1);
    bool odd = work->body == BODY_ODD_R2C || work->body == BODY_ODD_C2R;

    if (work->in.access == ACCESS_LINES) {
        return work->plan->length * (passes + 2 + (work->body != BODY_C2C));
    }
    return work->plan->length * passes / (odd ? 2 : 1) +
           (work->in.access == ACCESS_FUSED ? 0 : work->in.rows) +
           (work->out.access == ACCESS_FUSED ? 0 : work->out.rows);
}

static size_t points_of(const cpu_kernel *kernel, const step *node)
{
    if (node->kind == STEP_SWEEP) {
        const sweep *work = &node->sweep;
        return tile_points(work) * divide_up(work->lane_count, work->tile_lanes) *
               (node->items / work->groups.loops[0].count);
    }
    if (node->kind == STEP_LINES) {
        const line_work *work = &node->lines;
        return node->items * (smaller(work->piece_length, work->run.count) / kernel->lanes) *
               (work->operation >= LINE_R2C_POST ? 2 : 1);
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

/* Scattered rows are left to the kernel's own lookahead: fetched long before their use, they cost
 * a second TLB miss each, and at a power of two apart they drive each other out of the cache. */
static prefetch_range range_of(footprint item, size_t points)
{
    if (item.span > 2 * item.touched) {
        return (prefetch_range){0};
    }
    return (prefetch_range){item.offset, item.span,
                            divide_up(item.span * PREFETCH_INTERVAL, larger(points, 1))};
}

static void set_prefetch(prefetch_range next[2], footprint in, footprint out, size_t points,
                     bool in_place)
{
    next[OFFSET_IN] = range_of(in, points);
    next[OFFSET_OUT] = in_place ? (prefetch_range){0} : range_of(out, points);
    if (next[OFFSET_IN].bytes + next[OFFSET_OUT].bytes > MAX_ITEM_BYTES) {
        next[OFFSET_IN] = next[OFFSET_OUT] = (prefetch_range){0};
    }
}

/* `cold` is for a step that is small itself, but the first to touch its data. */
static void plan_step(const cpu_kernel *kernel, step *node, bool cold, bool in_place)
{
    size_t in_bytes = in_place ? 0 : footprint_of(node, OFFSET_IN).touched;
    cold |= in_bytes + footprint_of(node, OFFSET_OUT).touched > COLD_BYTES;
    if (node->kind == STEP_SEQUENCE) {
        for (int i = 0; i < node->sequence.count; i++) {
            const stage *part = &node->sequence.stages[i];
            plan_step(kernel, (step *)part->step, cold && i == 0,
                      part->from == part->to && part->from_offset == part->to_offset);
        }
    } else if (cold && node->kind == STEP_REPEAT) {
        step *body = (step *)node->repeat.body;
        set_prefetch(node->repeat.next, footprint_of(body, OFFSET_IN), footprint_of(body, OFFSET_OUT),
                 points_of(kernel, body), in_place);
        if (!wants_prefetch(node->repeat.next)) {
            plan_step(kernel, body, cold, in_place);
        }
    } else if (cold && node->kind == STEP_SWEEP) {
        sweep *work = &node->sweep;
        size_t lanes = smaller(work->group_lanes, work->lane_count);
        set_prefetch(work->next, lanes_footprint(work, OFFSET_IN, lanes),
                 lanes_footprint(work, OFFSET_OUT, lanes),
                 tile_points(work) * divide_up(lanes, work->tile_lanes), in_place);
    }
}

void plan_prefetching(const cpu_kernel *kernel, step *root)
{
    plan_step(kernel, root, false, false);
}
