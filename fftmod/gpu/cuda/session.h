/* CUDA in this process: whether it has started and can still be used, and the GPUs that it lists.
 * gpu/device/driver.h describes the functions that have the names of its entries. */
#ifndef FFTMOD_GPU_CUDA_SESSION_H
#define FFTMOD_GPU_CUDA_SESSION_H

#include "gpu/cuda/api.h"
#include "gpu/device/driver.h"

typedef struct {
    /* Set by session_start. */
    gpu_device base;
    int handle;
    int architecture; /* 90 for compute capability 9.0 */
    int has_pools;
    system_mutex watching; /* held from recording `watched` to waiting for it */

    /* Set under `base.opening`, each once. */
    cuda_context context; /* the primary one, which CuPy and PyTorch use too */
    cuda_pool pool;
    cuda_stream watcher; /* does no work, but waits for ours on every other stream */
    cuda_event watched;  /* by which it does so */
} cuda_device;

static inline const cuda_device *as_cuda_device(const gpu_device *device)
{
    return (const cuda_device *)device;
}

static inline cuda_stream as_stream(gpu_queue queue)
{
    return (cuda_stream)queue;
}

bool session_begin_search(void);

/* Opens the driver, cuFFT and NVRTC. The paths are those of the last two. */
fftmod_status session_start(const gpu_driver *driver, const library_paths *paths);

bool session_start_was_tried(void);
fftmod_status session_check(void);
void session_report(text_buffer *text);
int session_device_count(void);
gpu_device *session_device(int ordinal);

/* Whether this is a child forked after the start. A call in progress then abandons its handles. */
bool session_is_inherited(void);

#endif
