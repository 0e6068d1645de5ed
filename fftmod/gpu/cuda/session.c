/* The process's one attempt to start CUDA, and what ends it: a fork or a sticky error.
 *
 * Nothing is registered to run at exit, when the driver may already have shut down. */
#include "gpu/cuda/session.h"

#include <dlfcn.h>

#include "gpu/cuda/errors.h"
#include "gpu/cuda/libraries.h"

#define MAX_DEVICES 64 /* as many as the `devices` option can name */
/* The shared memory that a kernel may declare, on every GPU that CUDA 12 supports. */
#define STATIC_SHARED_BYTES ((size_t)48 << 10)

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

static fftmod_status identify(const gpu_driver *driver, int ordinal, cuda_device *device)
{
    gpu_device *base = &device->base;
    base->driver = driver;
    base->ordinal = ordinal;
    base->largest_allocation = SIZE_MAX;
    base->local_memory_bytes = STATIC_SHARED_BYTES;
    base->has_double = true;
    base->default_queue = (gpu_queue)CU_STREAM_LEGACY;
    if (pthread_mutex_init(&base->opening, NULL) != 0 ||
        pthread_mutex_init(&device->watching, NULL) != 0) {
        return FFTMOD_NO_MEMORY;
    }
    TRY(DRIVER(cuDeviceGet, &device->handle, ordinal));
    int handle = device->handle;
    int major = 0;
    int minor = 0;
    TRY(DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
    TRY(DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
    device->architecture = 10 * major + minor;
    TRY(DRIVER(cuDeviceGetAttribute, &device->has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
               handle));
    TRY(DRIVER(cuDeviceTotalMem, &base->memory_bytes, handle));
    return DRIVER(cuDeviceGetName, base->name, (int)sizeof base->name - 1, handle);
}

static fftmod_status start(const gpu_driver *driver, const library_paths *found)
{
    int count = 0;
    TRY(libraries_open_driver(&count));
    if (!watching_forks) {
        return status_fail(FFTMOD_NO_MEMORY, "out of memory while starting CUDA");
    }
    for (; device_count < count && device_count < MAX_DEVICES; device_count++) {
        TRY(identify(driver, device_count, &devices[device_count]));
    }
    return libraries_open_toolkit(found->paths[0], found->paths[1]);
}

fftmod_status session_start(const gpu_driver *driver, const library_paths *paths)
{
    if (!session_start_was_tried()) {
        pthread_mutex_lock(&starting);
        if (state < STARTING) {
            state = STARTING;
            failure = start(driver, paths);
            snprintf(failure_reason, sizeof failure_reason, "%s", status_take_message());
            state = failure == FFTMOD_OK ? STARTED : FAILED;
        }
        pthread_mutex_unlock(&starting);
    }
    return state == STARTED ? FFTMOD_OK : session_check();
}

bool session_start_was_tried(void)
{
    return state > STARTING;
}

bool session_begin_search(void)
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

gpu_device *session_device(int ordinal)
{
    return ordinal >= 0 && ordinal < device_count ? &devices[ordinal].base : NULL;
}

void session_report(FILE *text)
{
    if (!session_start_was_tried()) {
        return;
    }
    libraries_report(text);
    for (const cuda_device *device = devices; device < devices + device_count; device++) {
        fprintf(text, "GPU %d: %s, compute capability %d.%d, %zu MiB\n", device->base.ordinal,
                device->base.name, device->architecture / 10, device->architecture % 10,
                device->base.memory_bytes >> 20);
    }
}
