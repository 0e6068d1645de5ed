/* One lock serves all keepers, so that it can be held across a fork. As in the plan cache, it
 * covers pointer work only: plans are described and destroyed outside it. */
#include "route/pinned_plans.h"

#include <pthread.h>

static pthread_mutex_t keeping = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&keeping);
}

static void unlock(void)
{
    pthread_mutex_unlock(&keeping);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

cached_plan *keeper_find(plan_keeper *keeper, const fftmod_problem *problem)
{
    cached_plan *found = NULL;
    lock();
    for (int place = 0; place < keeper->count && found == NULL; place++) {
        if (cached_plan_solves(keeper->plans[place], problem)) {
            found = plan_cache_retain(keeper->plans[place]);
        }
    }
    unlock();
    return found;
}

void keeper_keep(plan_keeper *keeper, const fftmod_problem *problem, cached_plan *plan)
{
    cached_plan *replaced = NULL;
    int place = 0;
    lock();
    while (place < keeper->count && !cached_plan_solves_anywhere(keeper->plans[place], problem)) {
        place++;
    }
    if (place < KEEPER_PLACES) {
        replaced = keeper->plans[place];
        keeper->plans[place] = plan_cache_retain(plan);
        keeper->count += replaced == NULL;
    }
    if (keeper->rehearsing) {
        keeper->rehearsed = keeper->count;
    }
    unlock();
    if (replaced != NULL) {
        plan_cache_release(replaced);
    }
}

void keeper_set_backend(plan_keeper *keeper, fftmod_backend_id backend, const char *reason)
{
    lock();
    keeper->backend = backend;
    snprintf(keeper->reason.text, sizeof keeper->reason.text, "%s", reason);
    unlock();
}

backend_reason keeper_reason(plan_keeper *keeper)
{
    lock();
    backend_reason reason = keeper->reason;
    unlock();
    return reason;
}

static bool is_on_current_backend(const plan_keeper *keeper, int place)
{
    bool on_cpu = keeper->plans[place]->backend == backend_by_id(BACKEND_CPU);
    return on_cpu == (keeper->backend == BACKEND_CPU);
}

void keeper_describe(plan_keeper *keeper, FILE *text)
{
    cached_plan *shown[KEEPER_PLACES];
    int count = 0;
    lock();
    bool as_rehearsed =
        keeper->rehearsed > 0 && is_on_current_backend(keeper, keeper->rehearsed - 1);
    for (int place = 0; place < keeper->count; place++) {
        if (as_rehearsed ? place < keeper->rehearsed : is_on_current_backend(keeper, place)) {
            shown[count++] = plan_cache_retain(keeper->plans[place]);
        }
    }
    unlock();
    for (int i = 0; i < count; i++) {
        shown[i]->backend->describe(shown[i]->plan, text);
        plan_cache_release(shown[i]);
    }
}

void keeper_release(plan_keeper *keeper)
{
    for (int place = 0; place < keeper->count; place++) {
        plan_cache_release(keeper->plans[place]);
        keeper->plans[place] = NULL;
    }
    keeper->count = keeper->rehearsed = 0;
}
