/* A DCT or DST as a real FFT between pre- and post-processing (common/r2r.h):
 *
 *     y = after(FFT(before(x)))
 *
 * where each value of `before` and `after` is a weighted sum of at most two others. The FFT runs
 * between two temporaries of contiguous lines.
 *
 * Chosen for a single or long line; a batch of short ones does the same within a sweep's tiles.
 * Costs the FFT and two trips along the line. */
#include "cpu/algorithms/algorithm.h"
#include "cpu/steps/line_work.h"
#include "cpu/steps/r2r_tables.h"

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

static step *build_dct_dst(planner *self, const line_task *task, const recipe *chosen)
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
    step *transform = self->recursion->plan(self, &part);
    if (transform == NULL) {
        return NULL;
    }
    stage stages[] = {
        {plan_r2r_processing(self, &into,
                             plan_r2r_table(self, &reduction.before, reduction.period)),
         BUFFER_IN, BUFFER_TEMP, 0, 0},
        {transform, BUFFER_TEMP, BUFFER_TEMP, 0, (ptrdiff_t)bytes},
        {plan_r2r_processing(self, &out_of,
                             plan_r2r_table(self, &reduction.after, reduction.period)),
         BUFFER_TEMP, BUFFER_OUT, (ptrdiff_t)bytes, 0},
    };
    return plan_sequence(self, 2 * bytes, 3, stages);
}

static void offer_dct_dst(const planner *self, const line_task *task, recipe *best)
{
    const cpu_kernel *kernel = self->kernel;
    size_t bytes = 0;
    line_task part = contiguous_part(kernel, task, &bytes);
    double reals = (double)(part.length + task->length) * (double)nest_items(&task->batch);
    double processing_cost = R2R_VALUE_COST * reals + 2 * trip_cost(bytes) * (double)bytes;
    keep_cheaper(best,
                 (recipe){.cost = cost_of(self, &part) + processing_cost, .build = build_dct_dst});
}

const algorithm dct_dst_algorithm = {.forms = FORM_R2R, .offer = offer_dct_dst};
