/* The table for arrays that are already on a GPU: a program, and nothing around it. */
#include <stdlib.h>

#include "common/backend.h"
#include "gpu/device_memory.h"
#include "gpu/program.h"

typedef struct {
    fftmod_plan base;
    const cuda_device *device;
    device_program *program;
} resident_plan;

static fftmod_status make_plan(const fftmod_problem *problem, const fftmod_call *call,
                               fftmod_plan **plan)
{
    (void)call;
    cuda_device *device = NULL;
    TRY(device_open(problem->device, &device));
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    array_alignment aligned = {.in = problem->in_aligned, .out = problem->out_aligned};
    device_program *program = NULL;
    fftmod_status status = program_create(device, problem, aligned, &program);
    device_leave(pushed);
    TRY(status);
    resident_plan *made = malloc(sizeof *made);
    if (made == NULL) {
        program_destroy(program);
        return FFTMOD_NO_MEMORY;
    }
    *made = (resident_plan){{.bytes = sizeof *made + program_bytes(program)}, device, program};
    *plan = &made->base;
    return FFTMOD_OK;
}

static fftmod_status execute(const fftmod_plan *plan, const fftmod_call *call)
{
    const resident_plan *resident = (const resident_plan *)plan;
    bool pushed = false;
    TRY(device_enter(resident->device, &pushed));
    device_arrays arrays = {(uintptr_t)call->in, (uintptr_t)call->out,
                            (uintptr_t)call->multipliers[AT_SPECTRUM]};
    fftmod_status status = program_run(resident->program, arrays, call->stream);
    device_leave(pushed);
    return status;
}

static void destroy(fftmod_plan *plan)
{
    program_destroy(((resident_plan *)plan)->program);
    free(plan);
}

static void describe(const fftmod_plan *plan, FILE *text)
{
    schedule_describe(program_schedule(((const resident_plan *)plan)->program), text);
}

static void release_memory(void)
{
    program_destroy_postponed();
    gpu_release_memory();
}

const fftmod_backend cuda_resident_backend = {
    .name = "cuda",
    .make_plan = make_plan,
    .execute = execute,
    .destroy = destroy,
    .describe = describe,
    .release_memory = release_memory,
};
