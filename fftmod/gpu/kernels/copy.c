/* Compiles the kernels with NVRTC on first use, and launches those that copy. */
#include "gpu/kernels/copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cuda/errors.h"
#include "gpu/kernels/lean.h"

/* Enough to fill any GPU many times over; the kernel loops over what lies beyond. */
#define MAX_BLOCKS (1U << 20)
/* An estimate of the fewest values for which the lean kernel repays a second launch. */
#define WORTH_TWO_LAUNCHES (1U << 18)

_Static_assert(COPY_MAX_RANK >= PROBLEM_MAX_RANK, "a copy spans a whole problem");
_Static_assert(sizeof(copy_job) <= 4096, "older drivers take no larger parameter");
_Static_assert((int)ELEMENT_DOUBLE == (int)TYPE_DOUBLE, "the real types are numbered alike");

#define DEVICE_SOURCE(...) #__VA_ARGS__ "\n"
static const char source[] =
#include "gpu/kernels/copy_job.h"
#include "gpu/kernels/copy_kernel.cu"
#include "gpu/kernels/lean_job.h"
#include "gpu/kernels/mix_job.h"
#include "gpu/kernels/mix_kernel.cu"
    "#define LEAN_KERNEL lean_float\n"
    "namespace in_float { typedef float real;\n"
#include "gpu/kernels/lean_kernel.cu"
    "} using in_float::lean_float;\n"
    "#undef LEAN_KERNEL\n"
    "#define LEAN_KERNEL lean_double\n"
    "namespace in_double { typedef double real;\n"
#include "gpu/kernels/lean_kernel.cu" // NOLINT(readability-duplicate-include)
    "} using in_double::lean_double;\n";

/* The newest architecture that NVRTC knows and the device can run. */
static fftmod_status choose_target(const cuda_device *device, int *target)
{
    int count = 0;
    TRY(NVRTC(nvrtcGetNumSupportedArchs, &count));
    int *known = calloc((size_t)count, sizeof *known);
    if (known == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_status status = NVRTC(nvrtcGetSupportedArchs, known);
    *target = 0;
    for (int i = 0; i < count; i++) {
        if (known[i] <= device->architecture && known[i] > *target) {
            *target = known[i];
        }
    }
    free(known);
    if (status == FFTMOD_OK && *target == 0) {
        return status_fail(FFTMOD_NO_GPU,
                           "GPU %d (%s, sm_%d) is too old for this NVRTC; install fftmod[cuda12]",
                           device->ordinal, device->name, device->architecture);
    }
    return status;
}

static fftmod_status compile(nvrtc_program program, const char *option)
{
    int result = cuda.nvrtcCompileProgram(program, 1, &option);
    if (result == 0) {
        return FFTMOD_OK;
    }
    size_t bytes = 0;
    char *log = cuda.nvrtcGetProgramLogSize(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    bool logged = log != NULL && cuda.nvrtcGetProgramLog(program, log) == 0;
    fftmod_status status =
        status_fail(FFTMOD_GPU_FAILED, "nvrtcCompileProgram failed with %s (%d) for %s: %s",
                    nvrtc_error_name(result), result, option, logged ? log : "no log");
    free(log);
    return status;
}

/* A driver loads a CUBIN from a newer toolkit but not its PTX, so PTX is only for a GPU that NVRTC
 * does not know. */
static fftmod_status build_module(cuda_device *device, nvrtc_program program)
{
    int target = 0;
    TRY(choose_target(device, &target));
    bool exact = target == device->architecture;
    char option[64];
    snprintf(option, sizeof option, "--gpu-architecture=%s_%d", exact ? "sm" : "compute", target);
    TRY(compile(program, option));

    size_t bytes = 0;
    TRY(exact ? NVRTC(nvrtcGetCUBINSize, program, &bytes)
              : NVRTC(nvrtcGetPTXSize, program, &bytes));
    char *image = malloc(bytes);
    if (image == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    fftmod_status status =
        exact ? NVRTC(nvrtcGetCUBIN, program, image) : NVRTC(nvrtcGetPTX, program, image);
    cuda_module module = NULL;
    if (status == FFTMOD_OK) {
        status = DRIVER(cuModuleLoadData, &module, image);
    }
    free(image);
    device->module = status == FFTMOD_OK ? module : NULL;
    return status;
}

fftmod_status copy_load_kernels(cuda_device *device)
{
    if (device->module == NULL) {
        nvrtc_program program = NULL;
        TRY(NVRTC(nvrtcCreateProgram, &program, source, "copy_kernel.cu", 0, NULL, NULL));
        fftmod_status status = build_module(device, program);
        cuda.nvrtcDestroyProgram(&program); /* fails only for a null program */
        TRY(status);
    }
    TRY(DRIVER(cuModuleGetFunction, &device->mix_kernel, device->module, "mix_lines"));
    cuda_function *lean = device->lean_kernels;
    TRY(DRIVER(cuModuleGetFunction, &lean[PRECISION_FLOAT], device->module, "lean_float"));
    TRY(DRIVER(cuModuleGetFunction, &lean[PRECISION_DOUBLE], device->module, "lean_double"));
    cuda_function *kernels = device->copy_kernels;
    TRY(DRIVER(cuModuleGetFunction, &kernels[PRECISION_FLOAT], device->module, "copy_float"));
    return DRIVER(cuModuleGetFunction, &kernels[PRECISION_DOUBLE], device->module, "copy_double");
}

fftmod_status kernel_launch(cuda_function kernel, void *job, size_t count, cuda_stream stream)
{
    size_t blocks = (count + THREADS_PER_BLOCK - 1) / THREADS_PER_BLOCK;
    return DRIVER(cuLaunchKernel, kernel, blocks < MAX_BLOCKS ? (unsigned)blocks : MAX_BLOCKS, 1, 1,
                  THREADS_PER_BLOCK, 1, 1, 0, stream, &job, NULL);
}

size_t copy_count(const copy_step *step)
{
    size_t count = 1;
    for (int d = 0; d < step->rank; d++) {
        count *= step->dims[d].length;
    }
    return count;
}

static int element_of(fftmod_type type)
{
    return type_is_complex(type) ? ELEMENT_COMPLEX_FLOAT + (int)(type - TYPE_COMPLEX_FLOAT)
                                 : (int)type;
}

static fftmod_status launch_general(const cuda_device *device, fftmod_precision precision,
                                    const copy_step *step, device_arrays arrays, cuda_stream stream)
{
    cuda_address in_bits = arrays.in;
    cuda_address out_bits = arrays.out;
    for (int d = 0; d < step->rank; d++) {
        in_bits |= (cuda_address)step->dims[d].in_stride;
        out_bits |= (cuda_address)step->dims[d].out_stride;
    }
    copy_job job = {
        .in = arrays.in,
        .out = arrays.out,
        .response = arrays.response,
        .count = copy_count(step),
        .scale = step->scale,
        .in_element = element_of(step->in_type),
        .out_element = element_of(step->out_type),
        .in_aligned = in_bits % type_size(step->in_type) == 0,
        .out_aligned = out_bits % type_size(step->out_type) == 0,
        .response_parts = step->response_parts,
        .word_size = step->word_size,
        .conjugate = step->conjugate,
        .symmetry = (int)step->symmetry,
        .halved = step->halved,
        .rank = step->rank,
    };
    memcpy(job.dims, step->dims, (size_t)step->rank * sizeof job.dims[0]);
    return kernel_launch(device->copy_kernels[precision], &job, job.count, stream);
}

/* The part of a step that lies at bins 0 and n/2 of its halved dimension. */
static copy_step edges_of(const copy_step *step)
{
    copy_step edges = *step;
    copy_dimension *dim = &edges.dims[step->halved];
    unsigned long long middle = dim->period / 2;
    dim->length = dim->period % 2 == 0 && middle < dim->length ? 2 : 1;
    dim->in_length = dim->in_length > middle ? 2 : dim->in_length > 0;
    dim->period = 2;
    dim->in_stride *= (long long)middle;
    dim->out_stride *= (long long)middle;
    return edges;
}

fftmod_status copy_launch(const cuda_device *device, fftmod_precision precision,
                          const copy_step *step, device_arrays arrays, cuda_stream stream)
{
    lean_copy lean;
    bool mirrors = copy_mirrors_rows(step);
    if ((mirrors && copy_count(step) < WORTH_TWO_LAUNCHES) ||
        !lean_prepare(precision, step, arrays, &lean)) {
        return launch_general(device, precision, step, arrays, stream);
    }
    TRY(lean_launch(device, &lean, arrays, stream));
    if (!mirrors) {
        return FFTMOD_OK;
    }
    /* Such a copy is never in place, so its input is still there. */
    copy_step edges = edges_of(step);
    return launch_general(device, precision, &edges, arrays, stream);
}
