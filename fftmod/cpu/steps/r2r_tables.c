/* The weights of DCT/DST pre- and post-processing. */
#include "cpu/steps/r2r_tables.h"

#include "cpu/steps/roots.h"

r2r_reduction reduction_of(const line_task *task)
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
        part.scale = UNIT_SCALE;
        part.length = reduction.length;
    }
    return part;
}

/* Those of every `spacing`-th turn. */
static const void *weights_of(planner *self, const r2r_run *run, const unit_roots *roots,
                              size_t spacing)
{
    size_t count = run->terms == 2 ? divide_up(run->count, spacing) : 1;
    unit_roots scaled = scaled_roots(*roots, run->amplitude);
    exponents phases = progression((size_t)run->phase.first, spacing * (size_t)run->phase.step);
    return root_table(self, &scaled, phases, count);
}

static const void *fine_weights_of(planner *self, const r2r_run *run, const unit_roots *roots)
{
    unit_roots fine = fine_roots(*roots);
    return root_table(self, &fine, progression(0, (size_t)run->phase.step), R2R_FINE_TURNS);
}

const r2r_table *plan_r2r_table(planner *self, const r2r_processing *shape, size_t period,
                                size_t most_plain)
{
    r2r_table table = {.shape = *shape};
    for (int i = 0; i < shape->count; i++) {
        const r2r_run *run = &shape->runs[i];
        unit_roots roots = roots_of(self, run->terms == 2 ? period : 1, true);
        bool two_level = run->terms == 2 && run->count > most_plain;
        table.weights[i] = weights_of(self, run, &roots, two_level ? R2R_FINE_TURNS : 1);
        table.fine[i] = two_level ? fine_weights_of(self, run, &roots) : NULL;
        if (table.weights[i] == NULL || (two_level && table.fine[i] == NULL)) {
            return NULL;
        }
    }
    return planner_copy(self, &table, sizeof table);
}

bool add_r2r_tables(planner *self, sweep *work, const line_task *task)
{
    r2r_reduction reduction = reduction_of(task);
    work->before = plan_r2r_table(self, &reduction.before, reduction.period, SIZE_MAX);
    work->after = plan_r2r_table(self, &reduction.after, reduction.period, SIZE_MAX);
    work->fft_reversal = work->in_reversal;
    uint32_t *in_order = planner_allocate(self, work->in.rows, sizeof *in_order);
    for (uint32_t row = 0; in_order != NULL && row < work->in.rows; row++) {
        in_order[row] = row;
    }
    work->in_reversal = in_order;
    return work->before != NULL && work->after != NULL && in_order != NULL;
}
