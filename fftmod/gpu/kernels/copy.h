/* The host's side of the copy kernel: compiling it, and launching it. */
#ifndef FFTMOD_GPU_KERNELS_COPY_H
#define FFTMOD_GPU_KERNELS_COPY_H

#include "common/problem.h"
#include "gpu/cuda/device.h"
#include "gpu/device_memory.h"

#define DEVICE_SOURCE(...) __VA_ARGS__
#include "gpu/kernels/copy_job.h"
#undef DEVICE_SOURCE

#define THREADS_PER_BLOCK 256

/* Where a launch or a program finds its arrays. Only a filter has a response. */
typedef struct {
    cuda_address in, out, response;
} device_arrays;

/* One launch, as plain data without addresses. */
typedef struct {
    fftmod_type in_type, out_type; /* never long double */
    int word_size;                 /* if not 0, it stands in for the types; see copy_job */
    int response_parts;            /* see copy_job */
    double scale;
    bool conjugate;
    copy_symmetry symmetry;
    int halved;
    int rank;
    copy_dimension dims[COPY_MAX_RANK]; /* the first varies fastest */
} copy_step;

/* Adds a slower dimension and returns true, or merges it with the last if they step as one. */
bool copy_append(copy_step *step, copy_dimension outer);

/* The launch that carries out a request, and the precision that it needs. */
fftmod_status copy_step_for(const gpu_copy_request *request, copy_step *step,
                            fftmod_precision *precision);

/* Compiles the kernels for the device, unless that is done, and finds their entry points. */
fftmod_status copy_load_kernels(cuda_device *device);

/* Queues a kernel that takes `job` as its parameter and visits `count` indices. */
fftmod_status kernel_launch(cuda_function kernel, void *job, size_t count, cuda_stream stream);

/* How many indices the launch visits. */
size_t copy_count(const copy_step *step);

/* Queues the copy, with its arithmetic in `precision`. Only the response need be aligned. The lean
 * kernel makes it if it can, and otherwise the general one. */
fftmod_status copy_launch(const cuda_device *device, fftmod_precision precision,
                          const copy_step *step, device_arrays arrays, cuda_stream stream);

#endif
