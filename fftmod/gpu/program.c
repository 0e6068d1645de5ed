/* Makes a schedule's cuFFT plans, and queues its steps. */
#include "gpu/program.h"

#include <math.h>
#include <stdlib.h>

#include "gpu/cuda/errors.h"

/* A cuFFT plan holds device memory that it does not report; PyTorch's users found this much. */
#define HIDDEN_BYTES_PER_PLAN ((size_t)512 << 10)
/* Parts of one allocation are aligned as well as allocations of their own would be. */
#define PART_ALIGNMENT ((size_t)512)
/* Planning has memory to spare with this much free, or half of a small GPU, beyond its tables. */
#define AMPLE_FREE_BYTES 0x1p28
/* The tables are taken to be no larger than the largest work area of one signal. */
#define TABLE_VALUES_PER_POINT 8

typedef struct {
    bool made;
    cufft_handle handle;
} step_plan;

struct device_program {
    const cuda_device *device;
    device_schedule schedule;
    step_plan *plans; /* by step */
    size_t work_bytes;

    /* A cuFFT plan keeps its stream and work area between calls, so one run is queued at once. */
    pthread_mutex_t queueing;
    bool in_graph; /* under `queueing`. Nothing tells us when a graph ends, so its plans stay. */

    device_program *next_postponed;
};

/* Programs whose plans could not be destroyed when they were given up. */
static _Atomic(device_program *) postponed;

static int cufft_type(const fft_step *fft, fftmod_precision precision)
{
    static const int types[][3] = {
        [PRECISION_FLOAT] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R},
        [PRECISION_DOUBLE] = {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D},
    };
    int kind = !type_is_complex(fft->in.type) ? 1 : !type_is_complex(fft->out.type) ? 2 : 0;
    return types[precision][kind];
}

/* Returns cuFFT's own status, and names the function that gave it. `fft` is a copy because cuFFT
 * does not take its arrays as const. */
static int try_plan(fft_step fft, int type, step_plan *plan, size_t *work_bytes,
                    const char **function)
{
    *function = "cufftCreate";
    int result = cuda.cufftCreate(&plan->handle);
    if (result != 0) {
        return result;
    }
    *function = "cufftSetAutoAllocation";
    result = cuda.cufftSetAutoAllocation(plan->handle, 0);
    if (result == 0) {
        *function = "cufftMakePlanMany64";
        result = cuda.cufftMakePlanMany64(
            plan->handle, fft.rank, fft.lengths, fft.in.embed, fft.in.stride, fft.in.distance,
            fft.out.embed, fft.out.stride, fft.out.distance, type, fft.batch, work_bytes);
    }
    plan->made = result == 0;
    if (!plan->made) {
        cuda.cufftDestroy(plan->handle);
    }
    return result;
}

/* cuFFT reports a shortage of memory as an internal error too, so only the driver can tell. */
static bool may_lack_memory(const fft_step *fft, fftmod_precision precision)
{
    double tables = TABLE_VALUES_PER_POINT * (double)type_size(complex_type(precision));
    for (int axis = 0; axis < fft->rank; axis++) {
        tables *= (double)fft->lengths[axis];
    }
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    return driver_succeeded(cuda.cuMemGetInfo(&free_bytes, &total_bytes)) &&
           (double)free_bytes < tables + fmin(AMPLE_FREE_BYTES, (double)total_bytes / 2);
}

static fftmod_status make_plan(device_program *program, const fft_step *fft, step_plan *plan)
{
    int type = cufft_type(fft, program->schedule.precision);
    size_t work_bytes = 0;
    const char *function = NULL;
    int result = try_plan(*fft, type, plan, &work_bytes, &function);
    if (result == CUFFT_ALLOC_FAILED || result == CUFFT_INTERNAL_ERROR) {
        /* Either can mean a shortage of memory, and a handle that has failed is spoilt. */
        device_trim(program->device);
        result = try_plan(*fft, type, plan, &work_bytes, &function);
    }
    if (result == CUFFT_INTERNAL_ERROR && may_lack_memory(fft, program->schedule.precision)) {
        return status_fail(FFTMOD_NO_MEMORY,
                           "%s failed with CUFFT_INTERNAL_ERROR (%d): GPU %d is probably out of "
                           "memory",
                           function, result, program->device->ordinal);
    }
    TRY(cufft_status(function, result));
    if (work_bytes > program->work_bytes) {
        program->work_bytes = work_bytes;
    }
    return FFTMOD_OK;
}

static fftmod_status prepare(device_program *program)
{
    const device_schedule *schedule = &program->schedule;
    program->plans = calloc((size_t)schedule->step_count, sizeof *program->plans);
    if (program->plans == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    for (int i = 0; i < schedule->step_count; i++) {
        if (schedule->steps[i].kind == STEP_FFT) {
            TRY(make_plan(program, &schedule->steps[i].fft, &program->plans[i]));
        }
    }
    /* Planning uploads tables on the legacy stream, which a non-blocking stream can overtake. */
    return DRIVER(cuStreamSynchronize, (cuda_stream)CU_STREAM_LEGACY);
}

fftmod_status program_create(const cuda_device *device, const fftmod_problem *problem,
                             array_alignment aligned, device_program **program)
{
    TRY(device_refuse_capture((cuda_stream)CU_STREAM_LEGACY, "plan"));
    program_destroy_postponed();
    device_program *made = calloc(1, sizeof *made);
    if (made == NULL || pthread_mutex_init(&made->queueing, NULL) != 0) {
        free(made);
        return FFTMOD_NO_MEMORY;
    }
    made->device = device;
    fftmod_status status = schedule_create(problem, aligned, &made->schedule);
    if (status == FFTMOD_OK) {
        status = prepare(made);
    }
    if (status != FFTMOD_OK) {
        program_destroy(made);
        return status;
    }
    *program = made;
    return FFTMOD_OK;
}

static void *as_pointer(cuda_address address)
{
    return (void *)(uintptr_t)address;
}

static fftmod_status queue_fft(const fft_step *fft, cufft_handle plan, cuda_address in,
                               cuda_address out)
{
    size_t executions = layout_executions(fft);
    for (size_t execution = 0; execution < executions; execution++) {
        ptrdiff_t in_offset = fft->in_offset;
        ptrdiff_t out_offset = fft->out_offset;
        size_t rest = execution;
        for (const fft_loop *loop = fft->loops; loop < fft->loops + fft->loop_count; loop++) {
            in_offset += (ptrdiff_t)(rest % loop->count) * loop->in_step;
            out_offset += (ptrdiff_t)(rest % loop->count) * loop->out_step;
            rest /= loop->count;
        }
        TRY(CUFFT(cufftXtExec, plan, as_pointer(in + (cuda_address)in_offset),
                  as_pointer(out + (cuda_address)out_offset), fft->direction));
    }
    return FFTMOD_OK;
}

static fftmod_status queue_steps(const device_program *program, const cuda_address *buffers,
                                 cuda_address response, cuda_address work, cuda_stream stream)
{
    const device_schedule *schedule = &program->schedule;
    for (int i = 0; i < schedule->step_count; i++) {
        const schedule_step *step = &schedule->steps[i];
        cuda_address from = buffers[step->from];
        cuda_address to = buffers[step->to];
        if (step->kind == STEP_COPY) {
            device_arrays arrays = {from, to, response};
            TRY(copy_launch(program->device, schedule->precision, &step->copy, arrays, stream));
            continue;
        }
        if (step->kind == STEP_MIX) {
            TRY(mix_launch(program->device, step->mix, from, to, stream));
            continue;
        }
        cufft_handle plan = program->plans[i].handle;
        TRY(CUFFT(cufftSetStream, plan, stream));
        if (program->work_bytes > 0) {
            TRY(CUFFT(cufftSetWorkArea, plan, as_pointer(work)));
        }
        TRY(queue_fft(&step->fft, plan, from, to));
    }
    return FFTMOD_OK;
}

static size_t padded(size_t bytes)
{
    return (bytes + PART_ALIGNMENT - 1) / PART_ALIGNMENT * PART_ALIGNMENT;
}

fftmod_status program_run(device_program *program, device_arrays arrays, cuda_stream stream)
{
    size_t a_bytes = padded(program->schedule.buffer_bytes[BUFFER_SCRATCH_A]);
    size_t b_bytes = padded(program->schedule.buffer_bytes[BUFFER_SCRATCH_B]);
    size_t bytes = a_bytes + b_bytes + program->work_bytes;
    bool capturing = false;
    TRY(device_is_capturing(stream, &capturing));
    cuda_address scratch = 0; /* in a graph, allocating and freeing it become nodes */
    if (bytes > 0) {
        TRY(device_allocate(program->device, bytes, stream, &scratch));
    }
    cuda_address buffers[BUFFER_COUNT] = {arrays.in, arrays.out, scratch, scratch + a_bytes};

    pthread_mutex_lock(&program->queueing);
    fftmod_status status =
        queue_steps(program, buffers, arrays.response, scratch + a_bytes + b_bytes, stream);
    program->in_graph |= capturing;
    pthread_mutex_unlock(&program->queueing);

    device_free(scratch, stream);
    if (!capturing) {
        device_trail(program->device, stream);
    }
    return status;
}

/* Returns false if the plans are not known to be idle, and so are still there. */
static bool destroy_plans(const device_program *program)
{
    if (!device_try_enter(program->device)) {
        return false;
    }
    bool idle = device_drain(program->device);
    for (int i = 0; idle && i < program->schedule.step_count; i++) {
        if (program->plans[i].made) {
            cuda.cufftDestroy(program->plans[i].handle);
        }
    }
    device_leave(true);
    return idle;
}

void program_destroy(device_program *program)
{
    if (program->plans != NULL && !program->in_graph && !destroy_plans(program) &&
        session_device_count() > 0) {
        program->next_postponed = atomic_load(&postponed);
        while (!atomic_compare_exchange_weak(&postponed, &program->next_postponed, program)) {
        }
        return;
    }
    pthread_mutex_destroy(&program->queueing);
    free(program->plans);
    schedule_destroy(&program->schedule);
    free(program);
}

void program_destroy_postponed(void)
{
    device_program *program = atomic_exchange(&postponed, NULL);
    while (program != NULL) {
        device_program *next = program->next_postponed;
        program_destroy(program);
        program = next;
    }
}

const device_schedule *program_schedule(const device_program *program)
{
    return &program->schedule;
}

size_t program_bytes(const device_program *program)
{
    size_t bytes = sizeof *program;
    for (int i = 0; i < program->schedule.step_count; i++) {
        bytes += sizeof(schedule_step) + (program->plans[i].made ? HIDDEN_BYTES_PER_PLAN : 0);
    }
    return bytes;
}

size_t program_run_bytes(const device_program *program)
{
    const size_t *bytes = program->schedule.buffer_bytes;
    return padded(bytes[BUFFER_SCRATCH_A]) + padded(bytes[BUFFER_SCRATCH_B]) + program->work_bytes;
}
