/* The CPU engine as a back end. */
#include "cpu/planner/array_plan.h"
#include "common/spare_memory.h"

typedef struct {
    fftmod_plan base;
    planner memory; /* holds everything, this struct included */
    const step *root;
} cpu_plan;

static fftmod_status make_plan(const fftmod_problem *problem, const fftmod_call *call,
                               fftmod_plan **result)
{
    planner self = {.kernel = kernel_for(problem->precision), .call = call};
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

static void describe(const fftmod_plan *base, FILE *text)
{
    describe_step(((const cpu_plan *)base)->root, 0, text);
}

const fftmod_backend cpu_backend = {
    .name = "cpu",
    .make_plan = make_plan,
    .execute = execute,
    .destroy = destroy,
    .describe = describe,
    .release_memory = spare_free_all,
};
