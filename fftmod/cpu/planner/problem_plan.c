/* What lies between a problem and a task in the kernel's own types: input of another type, and a
 * result that is rounded to single precision. */
#include "cpu/planner/problem_plan.h"

#include <assert.h>
#include <string.h>

#include "cpu/planner/array_plan.h"
#include "cpu/planner/slabs.h"
#include "cpu/steps/rounding.h"
#include "cpu/steps/sequence.h"

/* The result goes to a dense temporary in the kernel's precision, and is rounded from there. */
static step *plan_rounded_slab(planner *self, const array_task *task)
{
    array_task wide = copy_task(self, task);
    if (wide.dims == NULL) {
        return NULL;
    }
    wide.in_place = false;
    fftmod_type type = result_type(self->kernel, task);
    size_t bytes = type_size(type);
    for (int i = task->rank - 1; i >= 0; i--) {
        wide.dims[i].out_stride = (ptrdiff_t)bytes;
        bytes *= task->dims[i].out_length;
    }
    stage stages[] = {
        {plan_array(self, &wide), BUFFER_IN, BUFFER_TEMP, 0, 0},
        {plan_rounding(self, type_is_complex(type), task->rank, task->dims), BUFFER_TEMP,
         BUFFER_OUT, 0, 0},
    };
    return plan_sequence(self, bytes, 2, stages);
}

/* For a result in single precision from a kernel in double. Only a slab is ever held in double. */
static step *plan_rounded(planner *self, const array_task *task)
{
    size_t bytes = type_size(result_type(self->kernel, task));
    for (int i = 0; i < task->rank; i++) {
        bytes *= task->dims[i].role == ROLE_BATCH ? 1 : task->dims[i].out_length;
    }
    for (int i = task->rank - 1; i >= 0; i--) {
        const fftmod_dimension *dim = &task->dims[i];
        if (dim->role != ROLE_BATCH) {
            continue;
        }
        /* Lines that are neighbours in memory stay together by whole cache lines. */
        size_t together = divide_up(CACHE_LINE, stride_magnitude(dim->out_stride));
        size_t size = larger(1, SLAB_BYTES / bytes);
        size = round_up(size, size < self->kernel->lanes ? together
                                                         : larger(together, self->kernel->lanes));
        if (size < dim->length) {
            return plan_slabs(self, task, i, size, plan_rounded_slab);
        }
        bytes *= dim->length;
    }
    return plan_rounded_slab(self, task);
}

const step *plan_problem(planner *self, const fftmod_problem *problem)
{
    assert(problem->convolves == (problem->multiplier_types[AT_SPECTRUM] != NO_MULTIPLIER));
    fftmod_type in_type = problem->in_type;
    array_task task = {
        .kind = problem->kind,
        .convolves = problem->convolves,
        .backward = problem->backward,
        .in_place = problem->in_place,
        .r2r = problem->r2r,
        .scaling = problem->scaling,
        .in_type = type_is_complex(in_type) ? complex_type(problem->precision)
                                            : real_type(problem->precision),
        .rank = (int)problem->rank,
        .dims = planner_copy(self, problem->dims, problem->rank * sizeof *problem->dims),
    };
    if (task.dims == NULL) {
        return NULL;
    }
    memcpy(task.multiplier_types, problem->multiplier_types, sizeof task.multiplier_types);
    /* Other types are planned for as if they had been converted, so they give the same bits. */
    ptrdiff_t widening = (ptrdiff_t)(type_size(task.in_type) / type_size(in_type));
    for (int i = 0; i < task.rank; i++) {
        task.dims[i].in_stride *= widening;
    }
    step *root =
        problem_rounds_result(problem) ? plan_rounded(self, &task) : plan_array(self, &task);
    if (root != NULL) {
        if (task.in_type != in_type) {
            root->type->narrow_input(root, part_type(in_type), widening);
        }
        plan_prefetching(root, self->kernel, false, false);
    }
    return root;
}
