/* One lock serves all pinned plans, so that it can be held across a fork. As in the plan cache, it
 * covers pointer work only: plans are described and destroyed outside it. */
#include "route/pinned_plans.h"

#include <stdio.h>

#include "system/system.h"

static system_mutex pinning = MUTEX_INITIALIZER;

static void lock(void)
{
    mutex_lock(&pinning);
}

static void unlock(void)
{
    mutex_unlock(&pinning);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    on_fork(lock, unlock, unlock);
}

cached_plan *pinned_plans_find(pinned_plans *pinned, const fftmod_problem *problem)
{
    cached_plan *found = NULL;
    lock();
    for (int place = 0; place < pinned->count && found == NULL; place++) {
        if (cached_plan_solves(pinned->plans[place], problem)) {
            found = plan_cache_retain(pinned->plans[place]);
        }
    }
    unlock();
    return found;
}

void pinned_plans_add(pinned_plans *pinned, const fftmod_problem *problem, cached_plan *plan)
{
    cached_plan *replaced = NULL;
    int place = 0;
    lock();
    while (place < pinned->count && !cached_plan_solves_anywhere(pinned->plans[place], problem)) {
        place++;
    }
    if (place < MAX_PINNED_PLANS) {
        replaced = pinned->plans[place];
        pinned->plans[place] = plan_cache_retain(plan);
        pinned->count += replaced == NULL;
    }
    if (pinned->dry_run) {
        pinned->dry_run_count = pinned->count;
    }
    unlock();
    if (replaced != NULL) {
        plan_cache_release(replaced);
    }
}

void pinned_plans_set_backend(pinned_plans *pinned, fftmod_backend_id backend, const char *reason)
{
    lock();
    pinned->backend = backend;
    snprintf(pinned->reason.text, sizeof pinned->reason.text, "%s", reason);
    unlock();
}

backend_reason pinned_plans_reason(pinned_plans *pinned)
{
    lock();
    backend_reason reason = pinned->reason;
    unlock();
    return reason;
}

static bool is_on_current_backend(const pinned_plans *pinned, int place)
{
    bool on_cpu = pinned->plans[place]->backend == backend_by_id(BACKEND_CPU);
    return on_cpu == (pinned->backend == BACKEND_CPU);
}

void pinned_plans_describe(pinned_plans *pinned, text_buffer *text)
{
    cached_plan *shown[MAX_PINNED_PLANS];
    int count = 0;
    lock();
    bool as_in_dry_run =
        pinned->dry_run_count > 0 && is_on_current_backend(pinned, pinned->dry_run_count - 1);
    for (int place = 0; place < pinned->count; place++) {
        if (as_in_dry_run ? place < pinned->dry_run_count : is_on_current_backend(pinned, place)) {
            shown[count++] = plan_cache_retain(pinned->plans[place]);
        }
    }
    unlock();
    for (int i = 0; i < count; i++) {
        shown[i]->backend->describe(shown[i]->plan, text);
        plan_cache_release(shown[i]);
    }
}

void pinned_plans_release(pinned_plans *pinned)
{
    for (int place = 0; place < pinned->count; place++) {
        plan_cache_release(pinned->plans[place]);
        pinned->plans[place] = NULL;
    }
    pinned->count = pinned->dry_run_count = 0;
}
