/* The CPU engine as a back end. */
#include "common/spare_memory.h"
#include "cpu/execute.h"
#include "cpu/isa.h"
#include "cpu/plan.h"
#include "cpu/planner/line_plan.h"
#include "cpu/planner/problem_plan.h"

static bool run_on_table(const planner *self, const step *root, void *table)
{
    fftmod_call call = *self->call;
    call.in = call.out = table;
    return root != NULL && execute_step(self->kernel, root, &call) == FFTMOD_OK;
}

static bool transform_table(const planner *self, void *table, size_t length, exact_scale scale)
{
    const cpu_kernel *kernel = self->kernel;
    line_layout line = native_layout(kernel, (ptrdiff_t)complex_bytes(kernel));
    line_task task = {
        .kind = KIND_C2C,
        .in_place = true,
        .scale = scale,
        .length = length,
        .in = line,
        .out = line,
    };
    planner scratch_planner = planner_for_scratch(self, kernel);
    bool done = run_on_table(self, plan_line_task(&scratch_planner, &task), table);
    planner_free(&scratch_planner);
    return done;
}

static const planner_recursion RECURSION = {choose_recipe, plan_line_task, transform_table,
                                            run_on_table};

static fftmod_status make_plan(const fftmod_problem *problem, const fftmod_call *call,
                               fftmod_plan **result)
{
    const cpu_kernel *kernel = kernel_for(problem->precision);
    planner self = {
        .kernel = kernel,
        .wide_kernel =
            problem->precision == PRECISION_FLOAT ? kernel_for(PRECISION_DOUBLE) : kernel,
        .recursion = &RECURSION,
        .call = call,
    };
    cpu_plan *plan = planner_allocate(&self, 1, sizeof *plan);
    const step *root = plan == NULL ? NULL : plan_problem(&self, problem);
    if (root == NULL) {
        planner_free(&self);
        return call_is_interrupted(call) ? FFTMOD_INTERRUPTED : FFTMOD_NO_MEMORY;
    }
    self.call = NULL;
    *plan = (cpu_plan){.base.bytes = self.bytes, .memory = self, .root = root};
    *result = &plan->base;
    return FFTMOD_OK;
}

static fftmod_status execute(const fftmod_plan *base, const fftmod_call *call)
{
    const cpu_plan *plan = (const cpu_plan *)base;
    return execute_step(plan->memory.kernel, plan->root, call);
}

static void destroy(fftmod_plan *base)
{
    planner_free(&((cpu_plan *)base)->memory);
}

static void describe(const fftmod_plan *base, text_buffer *text)
{
    const step *root = ((const cpu_plan *)base)->root;
    root->type->describe(root, 0, text);
}

const fftmod_backend cpu_backend = {
    .name = "cpu",
    .make_plan = make_plan,
    .execute = execute,
    .destroy = destroy,
    .describe = describe,
    .release_memory = spare_free_all,
};
