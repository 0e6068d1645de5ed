/* Which back end a problem goes to, and running it there through the plan cache. */
#ifndef FFTMOD_ROUTE_H
#define FFTMOD_ROUTE_H

#include "_plan_cache.h"

/* The `backend` option; fftmod/config.py lists the names in this order. */
typedef enum { CHOICE_AUTO, CHOICE_CPU, CHOICE_CUDA } backend_choice;

typedef struct {
    backend_choice backend;
    int threads;
    uint64_t devices; /* bit i allows the GPU with ordinal i; never 0 */
} fftmod_options;

#define KEEPER_PLACES 16

/* What stands behind an explicit plan: it holds the plans of its calls, beyond the cache's reach.
 * Any thread may fill an empty place, and only keeper_release empties one. */
typedef struct {
    fftmod_options options; /* that decide the back end, as they were when it was made */
    bool rehearsing;        /* plans are made but not executed; only until it is first shared */
    char reason[256];       /* for the back end of the rehearsal */
    _Atomic(cached_plan *) plans[KEEPER_PLACES];
} plan_keeper;

void keeper_release(plan_keeper *keeper);

/* What to do about a call that failed on the GPU. */
typedef enum { FALLBACK_NONE, FALLBACK_SILENT, FALLBACK_WITH_WARNING } route_fallback;

/* Sets the problem's back end and devices. Makes no CUDA call. */
void route_choose(fftmod_problem *problem, const fftmod_options *options);

/* Says why route_choose chooses as it does. */
void route_explain(const fftmod_problem *problem, const fftmod_options *options, char *text,
                   size_t size);

/* Given how a GPU attempt failed, sends the problem to the CPU if the options allow. Once the GPU
 * has proved absent or broken, `auto` stops choosing it, and only one caller is told to warn. */
route_fallback route_fall_back(fftmod_problem *problem, const fftmod_options *options,
                               fftmod_status failure);

/* Runs a problem that is over in microseconds and has a cached plan, and says whether it did.
 * Such a call does not repay releasing the GIL. */
bool route_run_if_brief(const fftmod_problem *problem, const fftmod_call *call,
                        plan_keeper *keeper);

/* Plans if need be, and executes. Out of memory, it empties the cache and tries once more.
 * Here and above, `keeper` may be NULL. */
fftmod_status route_run(const fftmod_problem *problem, const fftmod_call *call,
                        plan_keeper *keeper);

/* For a stream that is being captured, during which nothing may be planned or evicted. */
fftmod_status route_run_captured(const fftmod_problem *problem, const fftmod_call *call,
                                 plan_keeper *keeper);

/* The name of the back end that last gave this thread a result, or NULL. */
const char *route_last_backend(void);

#endif
