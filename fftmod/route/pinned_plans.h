/* What stands behind an explicit plan: it holds the plans of its calls, beyond the cache's reach,
 * and knows where the latest one ran. Threads may share a keeper, and a child may inherit one. */
#ifndef FFTMOD_ROUTE_PINNED_PLANS_H
#define FFTMOD_ROUTE_PINNED_PLANS_H

#include <stdatomic.h>

#include "_plan_cache.h"

#define KEEPER_PLACES 16

/* The `backend` option; fftmod/config.py lists the names in this order. */
typedef enum { CHOICE_AUTO, CHOICE_CPU, CHOICE_CUDA } backend_choice;

typedef struct {
    backend_choice backend;
    int threads;
    uint64_t devices; /* bit i allows the GPU with ordinal i; never 0 */
} fftmod_options;

/* Why a call has its back end, as a clause that follows "because". */
typedef struct {
    char text[256];
} backend_reason;

/* It starts zeroed. */
typedef struct {
    /* Constant once the keeper is shared. */
    fftmod_options options; /* that decide the back end, as they were when it was made */
    bool rehearsing;        /* plans are made but not executed */
    int rehearsed;          /* how many places the rehearsal filled */

    /* Written under the lock of route/pinned_plans.c. */
    _Atomic fftmod_backend_id backend;
    backend_reason reason;
    int count;
    cached_plan *plans[KEEPER_PLACES]; /* one for each problem, wherever it last ran */
} plan_keeper;

/* A reference to the kept plan for `problem`, or NULL. */
cached_plan *keeper_find(plan_keeper *keeper, const fftmod_problem *problem);

/* Keeps `plan`, the one for `problem`, with a reference of its own. It takes the place of any that
 * solves the problem on any back end, or else an empty place if there is one. */
void keeper_keep(plan_keeper *keeper, const fftmod_problem *problem, cached_plan *plan);

void keeper_set_backend(plan_keeper *keeper, fftmod_backend_id backend, const char *reason);

backend_reason keeper_reason(plan_keeper *keeper);

/* Prints the steps of the problems that were rehearsed. If a call with other strides has since
 * gone to another back end, it prints the steps on that one. */
void keeper_describe(plan_keeper *keeper, FILE *text);

/* For when no thread uses the keeper any more. */
void keeper_release(plan_keeper *keeper);

#endif
