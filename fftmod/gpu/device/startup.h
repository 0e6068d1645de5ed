/* A process's one attempt to start a driver, and the fork that ends its use. */
#ifndef FFTMOD_GPU_DEVICE_STARTUP_H
#define FFTMOD_GPU_DEVICE_STARTUP_H

#include <stdatomic.h>
#include <stdbool.h>

#include "common/status.h"
#include "system/system.h"

typedef enum {
    STARTUP_UNTRIED,
    STARTUP_SEARCHING,
    STARTUP_STARTING,
    STARTUP_STARTED,
    STARTUP_FAILED,
    STARTUP_FORKED,
} startup_state;

typedef struct {
    const char *title; /* "CUDA" or "OpenCL" */
    system_mutex starting;
    bool watching_forks; /* set as the module loads, once startup_after_fork is registered */

    /* Moves on from SEARCHING under `starting`, or in a new child. What follows it, and all that
     * the driver's start writes, is constant once it has left STARTING. */
    _Atomic startup_state state;
    fftmod_status failure;
    char failure_reason[STATUS_MESSAGE_BYTES];
} driver_startup;

/* For the child of a fork. It abandons every handle and takes none of the driver's locks again, so
 * they may stay held. */
void startup_after_fork(driver_startup *startup);

void startup_begin_search(driver_startup *startup);

/* Calls `start` unless that has been tried. startup_check gives the outcome. */
void startup_attempt(driver_startup *startup, fftmod_status (*start)(void *context), void *context);

bool startup_was_tried(const driver_startup *startup);
fftmod_status startup_check(const driver_startup *startup);

#endif
