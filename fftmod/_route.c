/* The choice of back end, a function of the problem, the options and the machine. */
#include "_route.h"

#include <stdatomic.h>

#include "_cost_model.h"

/* Up to here a transform is over far sooner than another thread would hand the GIL back. */
#define BRIEF_MAX_POINTS 4096.0

/* Set once, by whichever thread first learns that the GPU is absent or broken. */
static atomic_bool gpu_abandoned;

static _Thread_local const char *last_backend;

static bool wants_gpu(const fftmod_problem *problem, const fftmod_options *options)
{
    if (options->backend == CHOICE_CPU || problem->precision == PRECISION_LONG_DOUBLE) {
        return false;
    }
    return options->backend == CHOICE_CUDA ||
           (!atomic_load_explicit(&gpu_abandoned, memory_order_relaxed) &&
            gpu_repays_transfers(problem, options->threads,
                                 __builtin_popcountll(options->devices)));
}

static void send_to_cpu(fftmod_problem *problem)
{
    problem->backend = BACKEND_CPU;
    problem->device = 0;
    problem->devices = 0;
}

void route_choose(fftmod_problem *problem, const fftmod_options *options)
{
    if (wants_gpu(problem, options)) {
        problem->backend = BACKEND_CUDA;
        problem->device = __builtin_ctzll(options->devices);
        problem->devices = options->devices;
    } else {
        send_to_cpu(problem);
    }
}

void route_explain(const fftmod_problem *problem, const fftmod_options *options, char *text,
                   size_t size)
{
    int gpus = __builtin_popcountll(options->devices);
    time_estimate estimate = estimate_times(problem, options->threads, gpus);
    if (problem->precision == PRECISION_LONG_DOUBLE) {
        snprintf(text, size, "only the CPU has long double");
    } else if (options->backend != CHOICE_AUTO) {
        snprintf(text, size, "the backend option asks for it");
    } else if (estimate.cpu_seconds < MIN_SECONDS_FOR_GPU) {
        snprintf(text, size, "the array is too small to be worth a GPU");
    } else if (atomic_load_explicit(&gpu_abandoned, memory_order_relaxed)) {
        snprintf(text, size, "there is no usable GPU");
    } else {
        snprintf(text, size,
                 "it is estimated at %.3g ms on %d CPU thread(s), and %.3g ms on %d GPU(s)",
                 1e3 * estimate.cpu_seconds, options->threads, 1e3 * estimate.gpu_seconds, gpus);
    }
}

route_fallback route_fall_back(fftmod_problem *problem, const fftmod_options *options,
                               fftmod_status failure)
{
    if (options->backend != CHOICE_AUTO || failure == FFTMOD_INTERRUPTED) {
        return FALLBACK_NONE;
    }
    send_to_cpu(problem);
    if (failure != FFTMOD_NO_GPU && failure != FFTMOD_GPU_FAILED) {
        return FALLBACK_SILENT; /* this problem is too much for the GPU; the next may suit it */
    }
    bool known = atomic_exchange_explicit(&gpu_abandoned, true, memory_order_relaxed);
    return failure == FFTMOD_GPU_FAILED && !known ? FALLBACK_WITH_WARNING : FALLBACK_SILENT;
}

static cached_plan *find_kept(plan_keeper *keeper, const fftmod_problem *problem)
{
    for (int place = 0; keeper != NULL && place < KEEPER_PLACES; place++) {
        cached_plan *kept = atomic_load_explicit(&keeper->plans[place], memory_order_acquire);
        if (kept == NULL || cached_plan_solves(kept, problem)) {
            return kept;
        }
    }
    return NULL;
}

/* Hands a reference to the keeper, or releases it if there is no room. */
static void keep_or_release(plan_keeper *keeper, cached_plan *held)
{
    for (int place = 0; keeper != NULL && place < KEEPER_PLACES; place++) {
        cached_plan *vacant = NULL;
        if (atomic_compare_exchange_strong(&keeper->plans[place], &vacant, held)) {
            return;
        }
    }
    plan_cache_release(held);
}

void keeper_release(plan_keeper *keeper)
{
    for (int place = 0; place < KEEPER_PLACES; place++) {
        cached_plan *kept = atomic_exchange(&keeper->plans[place], NULL);
        if (kept != NULL) {
            plan_cache_release(kept);
        }
    }
}

static fftmod_status execute(const cached_plan *held, const fftmod_call *call,
                             const plan_keeper *keeper)
{
    if (keeper != NULL && keeper->rehearsing) {
        return FFTMOD_OK;
    }
    TRY(held->backend->execute(held->plan, call));
    last_backend = held->backend->name;
    return FFTMOD_OK;
}

bool route_run_if_brief(const fftmod_problem *problem, const fftmod_call *call, plan_keeper *keeper)
{
    if (problem->backend != BACKEND_CPU || problem_points(problem) > BRIEF_MAX_POINTS) {
        return false;
    }
    cached_plan *held = keeper != NULL ? find_kept(keeper, problem) : plan_cache_find(problem);
    bool done = held != NULL && execute(held, call, keeper) == FFTMOD_OK;
    if (held != NULL && keeper == NULL) {
        plan_cache_release(held);
    }
    return done;
}

static fftmod_status run_once(const fftmod_problem *problem, const fftmod_call *call,
                              plan_keeper *keeper)
{
    status_take_message(); /* an earlier failure's message must not explain a new one */
    cached_plan *held = find_kept(keeper, problem);
    if (held != NULL) {
        return execute(held, call, keeper);
    }
    TRY(plan_cache_acquire(problem, call, &held));
    fftmod_status status = execute(held, call, keeper);
    keep_or_release(keeper, held);
    return status;
}

fftmod_status route_run(const fftmod_problem *problem, const fftmod_call *call, plan_keeper *keeper)
{
    fftmod_status status = run_once(problem, call, keeper);
    if (status == FFTMOD_NO_MEMORY) {
        /* Safe in place too: a back end that runs out of memory leaves the input intact. */
        plan_cache_clear();
        status = run_once(problem, call, keeper);
    }
    return status;
}

fftmod_status route_run_captured(const fftmod_problem *problem, const fftmod_call *call,
                                 plan_keeper *keeper)
{
    cached_plan *held = find_kept(keeper, problem);
    if (held != NULL) {
        return execute(held, call, keeper);
    }
    held = plan_cache_find(problem);
    if (held == NULL) {
        return status_fail(FFTMOD_GPU_FAILED, "a transform cannot be planned during graph capture: "
                                              "make the same call once before the capture");
    }
    fftmod_status status = execute(held, call, keeper);
    keep_or_release(keeper, held);
    return status;
}

const char *route_last_backend(void)
{
    return last_backend;
}
