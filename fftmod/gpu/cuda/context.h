/* One GPU: its context, our memory pool and our kernels. Made on first use and never freed. */
#ifndef FFTMOD_GPU_CUDA_DEVICE_H
#define FFTMOD_GPU_CUDA_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "common/status.h"
#include "gpu/cuda/api.h"

typedef struct {
    /* Set by cuda_start. */
    int ordinal;
    int handle;
    int architecture; /* 90 for compute capability 9.0 */
    int has_pools;
    size_t memory_bytes;
    char name[256];

    /* Set under `opening`, each once, and read freely by whoever has seen `proven`. */
    pthread_mutex_t opening;
    cuda_context context; /* the primary one, which CuPy and PyTorch use too */
    cuda_pool pool;
    cuda_stream trailing;    /* does no work, but waits for ours on every other stream */
    cuda_event trail;        /* by which it does so */
    pthread_mutex_t marking; /* held from recording `trail` to waiting for it */
    cuda_module module;
    cuda_function copy_kernels[2]; /* by fftmod_precision */
    cuda_function lean_kernels[2];
    cuda_function mix_kernel;
    bool answered_wrongly;
    atomic_bool proven;
} cuda_device;

/* Kept by session.c. The count is 0 unless CUDA has started and is still usable. */
int session_device_count(void);
cuda_device *session_device(int ordinal);

/* FFTMOD_OK, or why no CUDA call may be made: no start, a fork or a sticky error. */
fftmod_status session_check(void);

/* Whether this is a child forked after the start. A call in progress then abandons its handles. */
bool session_is_inherited(void);

/* Fills the fields that need no context. */
fftmod_status device_identify(cuda_device *device, int ordinal);

/* Gives a device that is set up and has passed its self-test. After a failure, the next call
 * carries on from the step that failed. */
fftmod_status device_open(int ordinal, cuda_device **device);

/* Gives a device that has its context, but perhaps nothing else. This is safe during capture. */
fftmod_status device_attach(int ordinal, cuda_device **device);

/* Makes the device's context current until device_leave, which restores the caller's. Functions
 * that take a device expect this to have been done, unless they say otherwise. In between, the
 * thread's capture mode is relaxed, so that we cannot spoil the capture of an unrelated stream. */
fftmod_status device_enter(const cuda_device *device, bool *pushed);
void device_leave(bool pushed);

/* device_enter for cleaning up: it always pushes, and records no message. If it returns false,
 * no CUDA call may be made. */
bool device_try_enter(const cuda_device *device);

/* The ordinal of the GPU that this thread last attached or entered, other than to clean up. Work
 * stops at its first failure, so this is the GPU that failed. */
int device_last_used(void);

/* Whether `stream` is being captured into a graph. It fails for the legacy stream while a blocking
 * stream is, since any use of it would spoil that capture. */
fftmod_status device_is_capturing(cuda_stream stream, bool *capturing);

/* Fails, naming the `action`, unless `stream` is free of any capture. */
fftmod_status device_refuse_capture(cuda_stream stream, const char *action);

/* The same question while cleaning up: it records no message, and any doubt counts as false. */
bool device_is_uncaptured(cuda_stream stream);

/* Lets device_drain wait for the work queued so far on `stream`, which may be gone by then. */
void device_trail(const cuda_device *device, cuda_stream stream);

/* Waits for all such work, except during a capture that it can see. Returns whether it did. */
bool device_drain(const cuda_device *device);

/* Memory from our pool, valid in the order of `stream`. */
fftmod_status device_allocate(const cuda_device *device, size_t bytes, cuda_stream stream,
                              cuda_address *address);

/* Frees it once the work queued on `stream` is done. Accepts 0. */
void device_free(cuda_address address, cuda_stream stream);

/* Waits for the frees that are queued, and hands the pool's idle memory back to the driver. */
void device_trim(const cuda_device *device);

/* Runs a small transform with a known answer in each precision; see self_test.c. */
fftmod_status device_self_test(cuda_device *device);

#endif
