/* Source to a loaded module, by way of NVRTC. */
#include "gpu/cuda/compiler.h"

#include <stdlib.h>

#include "gpu/cuda/errors.h"
#include "gpu/cuda/session.h"
#include "gpu/device/compiling.h"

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
                           device->base.ordinal, device->base.name, device->architecture);
    }
    return status;
}

typedef struct {
    nvrtc_program program;
    const char *option;
} compilation;

static fftmod_status compile(void *context)
{
    nvrtc_program program = ((const compilation *)context)->program;
    const char *option = ((const compilation *)context)->option;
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
static fftmod_status build_module(const cuda_device *device, nvrtc_program program,
                                  gpu_module *result)
{
    int target = 0;
    TRY(choose_target(device, &target));
    bool exact = target == device->architecture;
    char option[64];
    snprintf(option, sizeof option, "--gpu-architecture=%s_%d", exact ? "sm" : "compute", target);
    TRY(run_on_large_stack(compile, &(compilation){program, option}));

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
    *result = status == FFTMOD_OK ? (gpu_module)module : NULL;
    return status;
}

fftmod_status compiler_build(const gpu_device *device, const gpu_source *source, gpu_module *module)
{
    char *text = source_join(source);
    if (text == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    nvrtc_program program = NULL;
    fftmod_status status = NVRTC(nvrtcCreateProgram, &program, text, source->name, 0, NULL, NULL);
    if (status == FFTMOD_OK) {
        status = build_module(as_cuda_device(device), program, module);
        cuda.nvrtcDestroyProgram(&program); /* fails only for a null program */
    }
    free(text);
    return status;
}
