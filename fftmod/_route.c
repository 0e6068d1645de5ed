/* The choice of back end, a function of the problem, the options and the machine. */
#include "_route.h"

#include <stdatomic.h>

#include "_plan_cache.h"

/* Under `auto`, host arrays of this many points go to the GPU. An estimate from published PCIe
 * rates, not a measurement: below it the data fits a CPU's last cache and the transfers dominate.
 */
#define GPU_MIN_POINTS 4194304.0

/* Up to here a transform is over far sooner than another thread would hand the GIL back. */
#define BRIEF_MAX_POINTS 4096.0

/* Set once, by whichever thread first learns that the GPU is absent or broken. */
static atomic_bool gpu_abandoned;

static _Thread_local const char *last_backend;

static bool wants_gpu(const fftmod_problem *problem, backend_choice choice)
{
    if (choice == CHOICE_CPU || problem->precision == PRECISION_LONG_DOUBLE) {
        return false;
    }
    return choice == CHOICE_CUDA || (problem_points(problem) >= GPU_MIN_POINTS &&
                                     !atomic_load_explicit(&gpu_abandoned, memory_order_relaxed));
}

void route_choose(fftmod_problem *problem, const fftmod_options *options)
{
    bool gpu = wants_gpu(problem, options->backend);
    problem->backend = gpu ? BACKEND_CUDA : BACKEND_CPU;
    problem->device = gpu ? __builtin_ctzll(options->devices) : 0;
}

route_fallback route_fall_back(fftmod_problem *problem, const fftmod_options *options,
                               fftmod_status failure)
{
    if (options->backend != CHOICE_AUTO || failure == FFTMOD_INTERRUPTED) {
        return FALLBACK_NONE;
    }
    problem->backend = BACKEND_CPU;
    problem->device = 0;
    if (failure != FFTMOD_NO_GPU && failure != FFTMOD_GPU_FAILED) {
        return FALLBACK_SILENT; /* this problem is too much for the GPU; the next may suit it */
    }
    bool known = atomic_exchange_explicit(&gpu_abandoned, true, memory_order_relaxed);
    return failure == FFTMOD_GPU_FAILED && !known ? FALLBACK_WITH_WARNING : FALLBACK_SILENT;
}

static fftmod_status execute_and_release(cached_plan *held, const fftmod_call *call)
{
    fftmod_status status = held->backend->execute(held->plan, call);
    if (status == FFTMOD_OK) {
        last_backend = held->backend->name;
    }
    plan_cache_release(held);
    return status;
}

bool route_run_if_brief(const fftmod_problem *problem, const fftmod_call *call)
{
    if (problem->backend != BACKEND_CPU || problem_points(problem) > BRIEF_MAX_POINTS) {
        return false;
    }
    cached_plan *held = plan_cache_find(problem);
    return held != NULL && execute_and_release(held, call) == FFTMOD_OK;
}

static fftmod_status run_once(const fftmod_problem *problem, const fftmod_call *call)
{
    status_take_message(); /* an earlier failure's message must not explain a new one */
    cached_plan *held = NULL;
    TRY(plan_cache_acquire(problem, &held));
    return execute_and_release(held, call);
}

fftmod_status route_run(const fftmod_problem *problem, const fftmod_call *call)
{
    fftmod_status status = run_once(problem, call);
    if (status == FFTMOD_NO_MEMORY) {
        /* Safe in place too: a back end that runs out of memory leaves the input intact. */
        plan_cache_clear();
        status = run_once(problem, call);
    }
    return status;
}

const char *route_last_backend(void)
{
    return last_backend;
}
