/* The choice among algorithms for one axis, and the blocking of its batch. */
#include "cpu/planner/line_plan.h"

#include <math.h>

#include "cpu/algorithms/bluestein.h"
#include "cpu/algorithms/crop.h"
#include "cpu/algorithms/convolution.h"
#include "cpu/algorithms/gather.h"
#include "cpu/algorithms/lane_split.h"
#include "cpu/algorithms/real.h"
#include "cpu/algorithms/four_step.h"
#include "cpu/steps/sweep_plan.h"
#include "cpu/algorithms/dct_dst.h"

/* A block of short lines stays in L1. The excess is for the last bin of each half spectrum. */
#define BLOCK_BYTES (L1_BYTES / 2 + L1_BYTES / 32)
/* Lines that are neighbours in memory stay together, up to this many bytes of each row ... */
#define BLOCK_ROW_BYTES ((size_t)512)
/* ... or fewer, down to a cache line, if the block's temporary would be larger than this. */
#define MAX_BLOCK_BYTES ((size_t)8 << 20)

static const step *build_sweep(planner *self, const line_task *task, const recipe *chosen)
{
    (void)chosen;
    table_shape unused;
    return plan_sweep(self, task, 0, &unused);
}

static recipe sweep_recipe(const cpu_kernel *kernel, const line_task *task)
{
    recipe best = {.cost = sweep_cost(kernel, task, 0), .build = build_sweep};
    keep_cheaper(&best, lane_split_recipe(kernel, task));
    return best;
}

recipe choose_recipe(const cpu_kernel *kernel, const line_task *task)
{
    recipe best = sweep_recipe(kernel, task);
    if (kind_is_filter(task->kind)) {
        keep_cheaper(&best, filter_recipe(kernel, task));
    } else if (task->kind == KIND_R2R) {
        keep_cheaper(&best, trig_line_recipe(kernel, task));
    } else if (is_cropped(task)) {
        keep_cheaper(&best, crop_recipe(kernel, task));
    } else if (task->kind != KIND_C2C && task->length % 2 == 0) {
        keep_cheaper(&best, even_real_recipe(kernel, task));
        keep_cheaper(&best, gather_recipe(kernel, task));
    } else {
        keep_cheaper(&best, task->kind == KIND_C2C ? split_recipe(kernel, task)
                                                   : odd_real_recipe(kernel, task));
        keep_cheaper(&best, chirp_recipe(kernel, task, best.cost));
        keep_cheaper(&best, gather_recipe(kernel, task));
    }
    return best;
}

static const step *build(planner *self, const line_task *task, recipe chosen)
{
    return chosen.cost == INFINITY ? NULL : chosen.build(self, task, &chosen);
}

/* Moves to `blocks` the batch loops that do not fit a block, the innermost of them cut in parts.
 * Returns the count that the last part has in place of a full one, or 0 if it is full too. */
static size_t divide_into_blocks(const cpu_kernel *kernel, line_task *block, loop_nest *blocks)
{
    loop_nest batch = block->batch;
    block->batch.depth = 0;
    size_t rest = 0;
    for (int i = 0; i < batch.depth; i++) {
        nest_loop loop = batch.loops[i];
        size_t bytes = task_bytes(kernel, block);
        size_t size = larger(1, BLOCK_BYTES / bytes);
        size -= size > 1 ? size % 2 : 0; /* two lines may share a tile */
        size_t stride =
            smaller(stride_magnitude(loop.stride[OFFSET_IN]), stride_magnitude(loop.stride[OFFSET_OUT]));
        if (stride > 0 &&
            (stride_magnitude(loop.stride[OFFSET_IN]) < stride_magnitude(block->in.stride) ||
             stride_magnitude(loop.stride[OFFSET_OUT]) < stride_magnitude(block->out.stride))) {
            size_t row = BLOCK_ROW_BYTES;
            while (row > CACHE_LINE && row / stride * bytes > MAX_BLOCK_BYTES) {
                row /= 2;
            }
            size = larger(size, row / stride);
        }
        if (blocks->depth > 0) {
            nest_add(blocks, loop);
        } else if (loop.count <= size) {
            nest_add(&block->batch, loop);
        } else {
            nest_add(blocks, in_blocks_of(loop, size));
            rest = loop.count % size;
            loop.count = size;
            nest_add(&block->batch, loop);
        }
    }
    return rest;
}

const step *plan_line_task(planner *self, const line_task *task)
{
    const cpu_kernel *kernel = self->kernel;
    line_task block = *task;
    loop_nest blocks = {0};
    size_t rest = divide_into_blocks(kernel, &block, &blocks);
    recipe for_block = choose_recipe(kernel, &block);
    if (blocks.depth == 0) {
        return build(self, task, for_block);
    }

    size_t bytes = task_bytes(kernel, task);
    size_t block_bytes = task_bytes(kernel, &block);
    double blocked_cost = for_block.cost * (double)bytes / (double)block_bytes +
                          (trip_cost(bytes) - trip_cost(block_bytes)) * (double)bytes;
    recipe whole = sweep_recipe(kernel, task);
    /* Blocks are of no use to a single sweep. */
    if (whole.cost <= blocked_cost || sweep_recipe(kernel, &block).cost <= for_block.cost) {
        return build(self, task, whole);
    }
    const step *body = build(self, &block, for_block);
    const step *last_body = body;
    if (rest != 0 && body != NULL) {
        nest_loop cut = nest_take(&block.batch, block.batch.depth - 1);
        cut.count = rest;
        nest_add(&block.batch, cut);
        last_body = build(self, &block, choose_recipe(kernel, &block));
    }
    return plan_repeat(self, &blocks, body, last_body);
}

bool transform_table(const planner *self, void *table, size_t length, long double scale)
{
    const cpu_kernel *kernel = self->kernel;
    line_layout line = native_layout(kernel, (ptrdiff_t)complex_bytes(kernel));
    line_task task = {
        .kind = KIND_C2C,
        .in_place = true,
        .scale = scale / (long double)length,
        .length = length,
        .in = line,
        .out = line,
    };
    planner scratch_planner = {.kernel = kernel, .call = self->call};
    const step *root = plan_line_task(&scratch_planner, &task);
    fftmod_call call = *self->call;
    call.in = call.out = table;
    bool done = root != NULL && execute_step(kernel, root, &call) == FFTMOD_OK;
    planner_free(&scratch_planner);
    return done;
}
