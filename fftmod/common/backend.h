/* What a back end is: a table of functions that make, run and destroy plans. */
#ifndef FFTMOD_COMMON_BACKEND_H
#define FFTMOD_COMMON_BACKEND_H

#include <stdio.h>

#include "common/problem.h"
#include "common/status.h"

/* The default budget of host memory kept between calls, 256 MiB in all. */
#define BUDGET_CACHED_PLANS ((size_t)128 << 20)
#define BUDGET_SPARE_MEMORY ((size_t)96 << 20)
#define BUDGET_GPU_STAGING ((size_t)32 << 20)

typedef enum { BACKEND_CPU, BACKEND_CUDA, BACKEND_COUNT } fftmod_backend_id;

/* Where Python found a driver's libraries, in the driver's order. NULL asks the system's loader. */
typedef struct {
    const char *paths[2];
} library_paths;

/* Everything about one execution that is not part of the problem. */
typedef struct {
    const void *in; /* the element at index 0 of every dimension */
    void *out;
    const void *multipliers[SITE_COUNT]; /* those that the problem has, where `in` is */
    int threads;                         /* at least 1 */

    /* May be NULL. Long work calls it now and then, on the calling thread only, and gives up with
     * FFTMOD_INTERRUPTED once it returns true, as it then always does. */
    bool (*interrupted)(void *context);
    void *context;

    /* For a problem that is on a device, where `in` and `out` are device addresses: the CUDA stream
     * that the work is queued on. NULL is the legacy stream. The call does not wait. */
    void *stream;
} fftmod_call;

static inline bool call_is_interrupted(const fftmod_call *call)
{
    return call->interrupted != NULL && call->interrupted(call->context);
}

/* The first member of each back end's own plan. Plans are immutable and hold no user memory. */
typedef struct {
    size_t bytes; /* what it holds, on the host and on a device */
} fftmod_plan;

/* All of these may be called from many threads at once, without the GIL. */
typedef struct {
    const char *name;
    /* On failure nothing is left allocated. `call` lends its threads and may interrupt, but has no
     * bearing on the plan. */
    fftmod_status (*make_plan)(const fftmod_problem *problem, const fftmod_call *call,
                               fftmod_plan **plan);
    /* On failure the input is intact, unless the problem is in place and was interrupted. */
    fftmod_status (*execute)(const fftmod_plan *plan, const fftmod_call *call);
    void (*destroy)(fftmod_plan *plan);
    /* Prints the steps, one per line. */
    void (*describe)(const fftmod_plan *plan, FILE *text);
    /* Gives back the scratch memory kept between calls. */
    void (*release_memory)(void);
} fftmod_backend;

extern const fftmod_backend cpu_backend;
extern const fftmod_backend cuda_backend;
extern const fftmod_backend cuda_resident_backend; /* for problems that are `on_device` */

#endif
