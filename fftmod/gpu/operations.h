/* What the binding does with device arrays besides transforming them.
 *
 * Every function needs a successful cuda_start, may be called without the GIL, opens the GPU if
 * need be, and leaves the caller's context current. A stream is a CUstream of that GPU: NULL or 1
 * is the legacy stream, and 2 the thread's own. Nothing waits for the GPU unless it says so. */
#ifndef FFTMOD_GPU_DEVICE_MEMORY_H
#define FFTMOD_GPU_DEVICE_MEMORY_H

#include "common/problem.h"
#include "common/status.h"

/* The GPU that holds an address. FFTMOD_INVALID if it is not device or managed memory. */
fftmod_status gpu_of_address(uintptr_t address, int *gpu);

/* Call this before looking up a plan, or anything else that may plan or evict. It opens the GPU,
 * except that if `stream` is being captured and the GPU has not been used yet, it fails. While
 * `*capturing`, only a plan that exists may run: plan_cache_find, never plan_cache_acquire. */
fftmod_status gpu_begin(int gpu, void *stream, bool *capturing);

/* Memory from our pool, valid in the order of `stream`. 0 bytes give address 0. It fails during
 * capture, since the memory would belong to the graph. */
fftmod_status gpu_allocate(int gpu, size_t bytes, void *stream, uintptr_t *address);

/* Frees it once the work queued so far on `stream` is done. Accepts 0, and records no message.
 * During a capture of that stream, the memory is kept until the plan cache is cleared. */
void gpu_free(int gpu, uintptr_t address, void *stream);

/* Dense bytes, in the order of `stream`. Both wait for that stream, and fail during capture. */
fftmod_status gpu_upload(int gpu, uintptr_t to, const void *from, size_t bytes, void *stream);
fftmod_status gpu_download(int gpu, void *to, uintptr_t from, size_t bytes, void *stream);

/* Later work on `waiting` starts after the work queued so far on `awaited`. */
fftmod_status gpu_stream_wait(int gpu, void *waiting, void *awaited);

/* A point in a stream's work. It fails during capture. */
typedef struct gpu_marker gpu_marker;
fftmod_status gpu_marker_place(int gpu, void *stream, gpu_marker **marker);
/* Whether the work before it has finished, or never will because CUDA is lost. */
bool gpu_marker_passed(const gpu_marker *marker);
/* Later work on `stream` starts after the marker, whose own stream may be gone by now. */
fftmod_status gpu_marker_await(const gpu_marker *marker, void *stream);
/* It need not have been passed. Accepts NULL. */
void gpu_marker_destroy(gpu_marker *marker);

/* One dimension of a copy: element k of the input goes to (k + roll) % length of the output. */
typedef struct {
    size_t length;
    size_t roll;          /* below `length` */
    ptrdiff_t in_stride;  /* bytes; may be negative, or zero to broadcast */
    ptrdiff_t out_stride; /* bytes; may be negative */
} gpu_copy_dimension;

/* Nothing need be aligned. The arrays must not overlap, unless they are the same elements and
 * nothing rolls. The rank or a length may be 0. */
typedef struct {
    uintptr_t in; /* 0 fills the output with zeros */
    uintptr_t out;

    /* If not 0, items of this many bytes are moved bit for bit, and the next five are ignored. */
    size_t item_size;
    fftmod_type in_type;  /* any but long double */
    fftmod_type out_type; /* half, float or double, or complex; a real one takes the real part */
    bool conjugate, negate;
    int8_t exponent; /* of a power of two to multiply by */

    int rank;
    gpu_copy_dimension dims[PROBLEM_MAX_RANK];
} gpu_copy_request;

/* Queues it as one launch. */
fftmod_status gpu_copy(int gpu, const gpu_copy_request *request, void *stream);

/* For the back end's release_memory: frees what gpu_free had to keep, and empties the pools. */
void gpu_release_memory(void);

#endif
