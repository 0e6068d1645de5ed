/* Nothing is registered to run at exit, when the driver may already have shut down. */
#include "gpu/device/startup.h"

#include <stdio.h>

void startup_after_fork(driver_startup *startup)
{
    if (startup->state == STARTUP_UNTRIED) {
        mutex_init(&startup->starting);
    } else if (startup->state != STARTUP_FAILED) {
        startup->state = STARTUP_FORKED;
    }
}

void startup_begin_search(driver_startup *startup)
{
    startup_state untried = STARTUP_UNTRIED;
    atomic_compare_exchange_strong(&startup->state, &untried, STARTUP_SEARCHING);
}

void startup_attempt(driver_startup *startup, fftmod_status (*start)(void *context), void *context)
{
    if (startup_was_tried(startup)) {
        return;
    }
    mutex_lock(&startup->starting);
    if (startup->state < STARTUP_STARTING) {
        startup->state = STARTUP_STARTING;
        startup->failure =
            startup->watching_forks
                ? start(context)
                : status_fail(FFTMOD_NO_MEMORY, "out of memory while starting %s", startup->title);
        snprintf(startup->failure_reason, sizeof startup->failure_reason, "%s",
                 status_take_message());
        startup->state = startup->failure == FFTMOD_OK ? STARTUP_STARTED : STARTUP_FAILED;
    }
    mutex_unlock(&startup->starting);
}

bool startup_was_tried(const driver_startup *startup)
{
    return startup->state > STARTUP_STARTING;
}

fftmod_status startup_check(const driver_startup *startup)
{
    switch (atomic_load(&startup->state)) {
    case STARTUP_STARTED:
        return FFTMOD_OK;
    case STARTUP_FAILED:
        return status_fail(startup->failure, "%s", startup->failure_reason);
    case STARTUP_FORKED:
        return status_fail(FFTMOD_NO_GPU,
                           "%s cannot be used in a process forked after it had started; use "
                           "multiprocessing's 'spawn' or 'forkserver' start method",
                           startup->title);
    default:
        return status_fail(FFTMOD_NO_GPU, "%s has not been started", startup->title);
    }
}
