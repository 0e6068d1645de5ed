/* The process's one attempt to start CUDA, and what ends it: a fork or a sticky error.
 *
 * Nothing is registered to run at exit, when the driver may already have shut down. */
#include "gpu/cuda/session.h"

#include <dlfcn.h>

#include "gpu/cuda/device.h"
#include "gpu/cuda/errors.h"
#include "gpu/cuda/libraries.h"

#define MAX_DEVICES 64 /* as many as the `devices` option can name */

typedef enum { UNTRIED, SEARCHING, STARTING, STARTED, FAILED, FORKED } session_state;

/* Moves on from SEARCHING under `starting`, or in a new child. What follows it is written before it
 * leaves STARTING, and is constant afterwards. */
static _Atomic session_state state = UNTRIED;
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static cuda_device devices[MAX_DEVICES]; /* not allocated, since a failure to start is final */
static int device_count;
static fftmod_status failure;
static char failure_reason[1024];

static bool watching_forks;

/* The child abandons every handle. It takes none of our locks again, so they may stay held. */
static void after_fork_in_child(void)
{
    if (state == UNTRIED) {
        pthread_mutex_init(&starting, NULL);
    } else if (state != FAILED) {
        state = FORKED;
    }
}

__attribute__((constructor)) static void watch_forks(void)
{
    watching_forks = pthread_atfork(NULL, NULL, after_fork_in_child) == 0;
}

static fftmod_status start(const char *cufft_path, const char *nvrtc_path)
{
    int count = 0;
    TRY(libraries_open_driver(&count));
    if (!watching_forks) {
        return status_fail(FFTMOD_NO_MEMORY, "out of memory while starting CUDA");
    }
    for (; device_count < count && device_count < MAX_DEVICES; device_count++) {
        TRY(device_identify(&devices[device_count], device_count));
    }
    return libraries_open_toolkit(cufft_path, nvrtc_path);
}

fftmod_status cuda_start(const char *cufft_path, const char *nvrtc_path)
{
    if (!cuda_start_was_tried()) {
        pthread_mutex_lock(&starting);
        if (state < STARTING) {
            state = STARTING;
            failure = start(cufft_path, nvrtc_path);
            snprintf(failure_reason, sizeof failure_reason, "%s", status_take_message());
            state = failure == FFTMOD_OK ? STARTED : FAILED;
        }
        pthread_mutex_unlock(&starting);
    }
    return state == STARTED ? FFTMOD_OK : session_check();
}

bool cuda_start_was_tried(void)
{
    return state > STARTING;
}

bool cuda_begin_search(void)
{
    session_state untried = UNTRIED;
    atomic_compare_exchange_strong(&state, &untried, SEARCHING);
    return dlopen(DRIVER_SONAME, RTLD_NOW) != NULL;
}

fftmod_status session_check(void)
{
    switch (atomic_load(&state)) {
    case STARTED:
        break;
    case FAILED:
        return status_fail(failure, "%s", failure_reason);
    case FORKED:
        return status_fail(FFTMOD_NO_GPU,
                           "CUDA cannot be used in a process forked after it had started; use "
                           "multiprocessing's 'spawn' or 'forkserver' start method");
    default:
        return status_fail(FFTMOD_NO_GPU, "CUDA has not been started");
    }
    int sticky = driver_sticky_error();
    if (sticky != 0) {
        return status_fail(FFTMOD_GPU_FAILED,
                           "an earlier %s (%d) has ended all CUDA work in this process",
                           driver_error_name(sticky), sticky);
    }
    return FFTMOD_OK;
}

bool session_is_inherited(void)
{
    return state == FORKED;
}

int session_device_count(void)
{
    return state == STARTED && driver_sticky_error() == 0 ? device_count : 0;
}

cuda_device *session_device(int ordinal)
{
    return ordinal >= 0 && ordinal < device_count ? &devices[ordinal] : NULL;
}

uint64_t cuda_failed_gpus(void)
{
    return session_device_count() > 0 ? (uint64_t)1 << device_last_used() : UINT64_MAX;
}

void cuda_report(FILE *text)
{
    if (cuda_start_was_tried()) {
        libraries_report(text);
        for (int i = 0; i < device_count; i++) {
            const cuda_device *device = &devices[i];
            fprintf(text, "GPU %d: %s, compute capability %d.%d, %zu MiB\n", i, device->name,
                    device->architecture / 10, device->architecture % 10,
                    device->memory_bytes >> 20);
        }
    }
    /* Only the first device proves itself here, since a context takes memory on its GPU. */
    cuda_device *first = NULL;
    if (device_open(0, &first) == FFTMOD_OK) {
        fprintf(text, "GPU 0 passed its self-test\n");
    } else {
        fprintf(text, "GPU unusable: %s\n", status_take_message());
    }
}
