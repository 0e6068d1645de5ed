/* Source to a loaded module, by way of NVRTC. */
#include "gpu/cuda/compiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/cuda/errors.h"
#include "gpu/cuda/session.h"

#define DEFINE_FORMAT "#define %s %lld\n"
#define COMPILER_STACK_BYTES ((size_t)8 << 20) /* what a main thread usually has */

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
    int result;
} compilation;

static void *run_compiler(void *context)
{
    compilation *job = context;
    job->result = cuda.nvrtcCompileProgram(job->program, 1, &job->option);
    return NULL;
}

/* NVRTC overflows a small stack, so it gets a thread of its own if one can be had. */
static int compile_on_large_stack(nvrtc_program program, const char *option)
{
    compilation job = {.program = program, .option = option};
    pthread_attr_t attributes;
    pthread_t thread;
    bool started = false;
    if (pthread_attr_init(&attributes) == 0) {
        started = pthread_attr_setstacksize(&attributes, COMPILER_STACK_BYTES) == 0 &&
                  pthread_create(&thread, &attributes, run_compiler, &job) == 0;
        pthread_attr_destroy(&attributes);
    }
    if (started) {
        pthread_join(thread, NULL);
    } else {
        run_compiler(&job);
    }
    return job.result;
}

static fftmod_status compile(nvrtc_program program, const char *option)
{
    int result = compile_on_large_stack(program, option);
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
    *result = status == FFTMOD_OK ? (gpu_module)module : NULL;
    return status;
}

/* NVRTC takes one string. The caller frees it; NULL if memory ran out. */
static char *join(const gpu_source *source)
{
    const gpu_define *defines = source->defines;
    size_t bytes = 1;
    for (int i = 0; i < source->define_count; i++) {
        bytes += (size_t)snprintf(NULL, 0, DEFINE_FORMAT, defines[i].name, defines[i].value);
    }
    for (int i = 0; i < source->text_count; i++) {
        bytes += strlen(source->texts[i]);
    }
    char *text = calloc(bytes, 1);
    size_t used = 0;
    for (int i = 0; text != NULL && i < source->define_count; i++) {
        used += (size_t)snprintf(text + used, bytes - used, DEFINE_FORMAT, defines[i].name,
                                 defines[i].value);
    }
    for (int i = 0; text != NULL && i < source->text_count; i++) {
        used += (size_t)snprintf(text + used, bytes - used, "%s", source->texts[i]);
    }
    return text;
}

fftmod_status compiler_build(const gpu_device *device, const gpu_source *source, gpu_module *module)
{
    char *text = join(source);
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
