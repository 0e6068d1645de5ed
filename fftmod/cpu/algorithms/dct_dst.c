/* The weights of a mixing, and the temporaries between which a lone line's FFT runs. */
#include "cpu/algorithms/dct_dst.h"

#include "cpu/steps/line_work.h"
#include "cpu/steps/roots.h"

/* Cycles for each real that is mixed along a line. */
#define R2R_VALUE_COST 2.0

static r2r_reduction reduction_of(const line_task *task)
{
    return r2r_reduce(task->r2r, task->length, task->scaling);
}

line_task fourier_part(const line_task *task)
{
    line_task part = *task;
    if (task->kind == KIND_R2R) {
        r2r_reduction reduction = reduction_of(task);
        part.kind = reduction.kind;
        part.backward = reduction.kind == KIND_C2R;
        part.in_place = false;
        part.scale = 1;
        part.length = reduction.length;
    }
    return part;
}

static const r2r_table *plan_r2r_table(planner *self, const r2r_processing *shape, size_t period)
{
    r2r_table table = {.shape = *shape};
    for (int i = 0; i < shape->count; i++) {
        const r2r_run *run = &shape->runs[i];
        size_t count = run->terms == 2 ? run->count : 1;
        unit_roots roots = roots_of(self, run->terms == 2 ? period : 1, true);
        void *weights = planner_allocate(self, count, complex_bytes(self->kernel));
        if (weights == NULL || roots.table == NULL) {
            return NULL;
        }
        for (size_t k = 0; k < count; k++) {
            if (is_interrupted_at(self, k, 1)) {
                return NULL;
            }
            exact root = root_at(&roots, (size_t)run->phase.first + k * (size_t)run->phase.step);
            put_scalar(self->kernel, weights, k, exact_scaled(root, run->amplitude));
        }
        table.weights[i] = weights;
    }
    return planner_copy(self, &table, sizeof table);
}

bool add_r2r_tables(planner *self, sweep *work, const line_task *task)
{
    r2r_reduction reduction = reduction_of(task);
    work->before = plan_r2r_table(self, &reduction.before, reduction.period);
    work->after = plan_r2r_table(self, &reduction.after, reduction.period);
    work->fft_reversal = work->in_reversal;
    uint32_t *in_order = planner_allocate(self, work->in.rows, sizeof *in_order);
    for (uint32_t row = 0; in_order != NULL && row < work->in.rows; row++) {
        in_order[row] = row;
    }
    work->in_reversal = in_order;
    return work->before != NULL && work->after != NULL && in_order != NULL;
}

/* The FFT between two temporaries of contiguous lines, which each take `*bytes`. */
static line_task contiguous_part(const cpu_kernel *kernel, const line_task *task, size_t *bytes)
{
    line_task part = fourier_part(task);
    ptrdiff_t real_size = (ptrdiff_t)real_bytes(kernel);
    line_layout reals = layout_of(real_type(kernel->precision), real_size, part.length);
    line_layout bins = native_layout(kernel, 2 * real_size);
    part.in = part.kind == KIND_R2C ? reals : bins;
    part.out = part.kind == KIND_R2C ? bins : reals;
    *bytes = round_up((part.length + 2) * (size_t)real_size, CACHE_LINE);
    for (int i = 0; i < part.batch.depth; i++) {
        nest_loop *loop = &part.batch.loops[i];
        loop->stride[OFFSET_IN] = loop->stride[OFFSET_OUT] = (ptrdiff_t)*bytes;
        *bytes *= loop->count;
    }
    return part;
}

static const step *build_dct_dst(planner *self, const line_task *task, const recipe *chosen)
{
    (void)chosen;
    r2r_reduction reduction = reduction_of(task);
    size_t bytes = 0;
    line_task part = contiguous_part(self->kernel, task, &bytes);
    line_layout copy = layout_of(real_type(self->kernel->precision),
                                 (ptrdiff_t)real_bytes(self->kernel), NO_LIMIT);

    line_task into = *task;
    into.in.format.limit = task->in.format.limit < task->length ? task->in.format.limit : NO_LIMIT;
    into.out = copy;
    into.batch = batch_between(&task->batch, OFFSET_IN, &part.batch, OFFSET_IN);
    line_task out_of = *task;
    out_of.in = copy;
    out_of.batch = batch_between(&part.batch, OFFSET_OUT, &task->batch, OFFSET_OUT);

    /* The FFT is planned first, as it knows soonest whether the length is hopeless. */
    const step *transform = plan_line_task(self, &part);
    if (transform == NULL) {
        return NULL;
    }
    stage stages[] = {
        {plan_r2r_processing(self, &into, plan_r2r_table(self, &reduction.before, reduction.period)), BUFFER_IN,
         BUFFER_TEMP, 0, 0},
        {transform, BUFFER_TEMP, BUFFER_TEMP, 0, (ptrdiff_t)bytes},
        {plan_r2r_processing(self, &out_of, plan_r2r_table(self, &reduction.after, reduction.period)), BUFFER_TEMP,
         BUFFER_OUT, (ptrdiff_t)bytes, 0},
    };
    return plan_sequence(self, 2 * bytes, 3, stages);
}

recipe trig_line_recipe(const cpu_kernel *kernel, const line_task *task)
{
    size_t bytes = 0;
    line_task part = contiguous_part(kernel, task, &bytes);
    double reals = (double)(part.length + task->length) * (double)nest_items(&task->batch);
    double processing_cost = R2R_VALUE_COST * reals + 2 * trip_cost(bytes) * (double)bytes;
    return (recipe){.cost = choose_recipe(kernel, &part).cost + processing_cost,
                    .build = build_dct_dst};
}
