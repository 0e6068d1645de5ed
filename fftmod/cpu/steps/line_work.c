/* Element-wise steps: which loop gets the vectors, and in what pieces. */
#include "cpu/steps/line_work.h"

#include "cpu/steps/roots.h"
#include "cpu/steps/sweep_plan.h"

/* A piece of a run. The more lines share its cache lines and want them next, the shorter it is. */
#define LONG_PIECE ((size_t)4096)
#define MIDDLE_PIECE ((size_t)256)
#define SHORT_PIECE ((size_t)32)

/* Cycles. */
#define VECTOR_COST 6.0
#define SCATTERED_VALUE_COST 3.5
#define PIECE_COST 70.0

static double run_cost(const cpu_kernel *kernel, size_t values, ptrdiff_t stride)
{
    bool contiguous = stride_magnitude(stride) == complex_bytes(kernel);
    return PIECE_COST + (double)values * (contiguous ? VECTOR_COST / (double)kernel->lanes
                                                     : SCATTERED_VALUE_COST);
}

double line_work_cost(const cpu_kernel *kernel, const line_task *task, ptrdiff_t stride)
{
    size_t bytes = task_bytes(kernel, task);
    return run_cost(kernel, task->length / 2, stride) * (double)nest_items(&task->batch) +
           trip_cost(bytes) * (double)bytes;
}

static const step *plan_pieces(planner *self, line_work *work, loop_nest others)
{
    nest_tidy(&others);
    bool shared = false;
    for (int side = OFFSET_IN; side <= OFFSET_OUT && others.depth > 0; side++) {
        size_t stride = stride_magnitude(others.loops[0].stride[side]);
        shared |= stride != 0 && stride < stride_magnitude(work->run.stride[side]);
    }
    work->piece_length = !shared                             ? LONG_PIECE
                         : others.loops[0].count < MAX_LANES ? MIDDLE_PIECE
                                                             : SHORT_PIECE;
    nest_loop pieces = work->run;
    pieces.count = larger(1, pieces.count);
    pieces.stride[OFFSET_TABLE] = 1;
    work->pieces = others;
    nest_add(&work->pieces, in_blocks_of(pieces, work->piece_length));
    for (int i = work->pieces.depth - 1; !shared && i > 0 && work->pieces.depth > others.depth;
         i--) {
        nest_loop outer = work->pieces.loops[i - 1];
        work->pieces.loops[i - 1] = work->pieces.loops[i];
        work->pieces.loops[i] = outer;
    }

    size_t values = work->run.count * (work->operation >= LINE_R2C_POST ? 2 : 1);
    size_t bytes = values * nest_items(&others) * complex_bytes(self->kernel);
    step leaf = {
        .kind = STEP_LINES,
        .cost = run_cost(self->kernel, values, work->run.stride[OFFSET_OUT]) *
                    (double)nest_items(&others) +
                trip_cost(bytes) * (double)bytes,
        .items = nest_items(&work->pieces),
        .lines = *work,
    };
    return planner_copy(self, &leaf, sizeof leaf);
}

const step *plan_copy(planner *self, line_operation operation, const value_format *from,
                      const loop_nest *values)
{
    line_work work = {
        .operation = operation,
        .run.count = 1,
        .in = *from,
        .out = native_layout(self->kernel, 0).format,
    };
    loop_nest others = *values;
    nest_tidy(&others);
    if (others.depth > 0) {
        bool too_short = others.depth > 1 && 2 * others.loops[0].count <= self->kernel->lanes;
        work.run = nest_take(&others, too_short ? 1 : 0);
    }
    return plan_pieces(self, &work, others);
}

const step *plan_copy_along(planner *self, const value_format *from, const value_format *to,
                            nest_loop run, const loop_nest *batch)
{
    line_work work = {.operation = LINE_COPY, .run = run, .in = *from, .out = *to};
    return plan_pieces(self, &work, *batch);
}

const step *plan_product(planner *self, const value_format *response, const loop_nest *values)
{
    line_work work = {
        .operation = LINE_MULTIPLY,
        .run.count = 1,
        .in = *response,
        .out = native_layout(self->kernel, 0).format,
    };
    loop_nest others = *values;
    int nearest = 0;
    for (int i = 1; i < others.depth; i++) {
        nearest =
            others.loops[i].stride[OFFSET_OUT] < others.loops[nearest].stride[OFFSET_OUT] ? i : nearest;
    }
    if (others.depth > 0) {
        work.run = nest_take(&others, nearest);
    }
    return plan_pieces(self, &work, others);
}

const step *plan_r2r_processing(planner *self, const line_task *task, const r2r_table *table)
{
    if (table == NULL) {
        return NULL;
    }
    line_work work = {
        .operation = LINE_R2R,
        .run = {0, {task->in.stride, task->out.stride}},
        .in = task->in.format,
        .out = task->out.format,
        .table = table,
    };
    for (int i = 0; i < table->shape.count; i++) {
        work.run.count = larger(work.run.count, table->shape.runs[i].count);
    }
    return plan_pieces(self, &work, task->batch);
}

const step *plan_real_origin(planner *self, const line_layout *line, const loop_nest *batch)
{
    loop_nest origins = batch_between(batch, OFFSET_OUT, batch, OFFSET_OUT);
    return plan_copy(self, LINE_CLEAR_IMAGINARY, &line->format, &origins);
}

const step *plan_real_processing(planner *self, const line_task *task)
{
    const cpu_kernel *kernel = self->kernel;
    bool r2c = task->kind == KIND_R2C;
    line_work work = {
        .operation = r2c ? LINE_R2C_POST : LINE_C2R_PRE,
        .run = {task->length / 4, {task->in.stride, task->out.stride}},
        .in = task->in.format,
        .out = task->out.format,
        .half = task->length / 2,
        .scale = r2c ? task->scale / 2 : task->scale,
    };
    size_t count = work.run.count;
    bin_rows bins = {1, kernel->lanes, divide_up(count, kernel->lanes) + 1,
                        1 + count - smaller(count, kernel->lanes)};
    return add_real_factors(self, &work.factors, task, bins, work.scale)
               ? plan_pieces(self, &work, task->batch)
               : NULL;
}
