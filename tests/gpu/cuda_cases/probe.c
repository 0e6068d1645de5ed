/* Lets tests reach the device schedule with layouts that packed host arrays never have. It is
 * linked with the back end's sources into a library of its own. */
#include "common/backend.h"
#include "gpu/cuda/errors.h"
#include "gpu/cuda/session.h"
#include "gpu/program.h"

/* Memory on the host that is mirrored on the device, and where in it an array starts. */
typedef struct {
    void *memory;
    size_t bytes, offset;
} probe_buffer;

int probe_describe(const fftmod_problem *problem, char *text, size_t capacity)
{
    device_schedule schedule;
    TRY(schedule_create(problem, (array_alignment){true, true}, &schedule));
    FILE *stream = fmemopen(text, capacity, "w");
    if (stream != NULL) {
        schedule_describe(&schedule, stream);
        fclose(stream);
    }
    schedule_destroy(&schedule);
    return stream != NULL ? FFTMOD_OK : FFTMOD_NO_MEMORY;
}

static bool output_has_gaps(const fft_step *fft)
{
    bool halved = fft->in.type != fft->out.type && type_is_complex(fft->out.type);
    long long values = fft->batch;
    long long span = 1 + (fft->batch - 1) * fft->out.distance;
    long long stride = fft->out.stride;
    for (int d = fft->rank - 1; d >= 0; d--) {
        long long extent = halved && d == fft->rank - 1 ? fft->lengths[d] / 2 + 1 : fft->lengths[d];
        values *= extent;
        span += (extent - 1) * stride;
        stride *= fft->out.embed[d];
    }
    return span != values;
}

/* How many plans have gaps in their output or a batch of odd real transforms; -1 if none is made.
 */
int probe_count_unsafe_plans(const fftmod_problem *problem)
{
    device_schedule schedule;
    if (schedule_create(problem, (array_alignment){true, true}, &schedule) != FFTMOD_OK) {
        return -1;
    }
    int count = 0;
    for (int i = 0; i < schedule.step_count; i++) {
        const fft_step *fft = &schedule.steps[i].fft;
        if (schedule.steps[i].kind == STEP_FFT) {
            bool odd_real = fft->in.type != fft->out.type && fft->lengths[fft->rank - 1] % 2 != 0;
            count += output_has_gaps(fft) || (odd_real && fft->batch > 1);
        }
    }
    schedule_destroy(&schedule);
    return count;
}

/* The program is destroyed while its run is still queued, which it must survive. */
static fftmod_status run(const cuda_device *device, const fftmod_problem *problem,
                         const probe_buffer *buffers)
{
    cuda_stream stream = NULL;
    TRY(DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    int last = problem->in_place ? 0 : 1;
    cuda_address mirrors[2] = {0, 0};
    for (int i = 0; i <= last; i++) {
        TRY(device_allocate(device, buffers[i].bytes, stream, &mirrors[i]));
        TRY(DRIVER(cuMemcpyHtoDAsync, mirrors[i], buffers[i].memory, buffers[i].bytes, stream));
    }
    cuda_address in = mirrors[0] + buffers[0].offset;
    cuda_address out = mirrors[last] + buffers[last].offset;
    size_t size = type_size(complex_type(problem->precision));
    array_alignment aligned = {in % size == 0, out % size == 0};
    device_program *program = NULL;
    TRY(program_create(device, problem, aligned, &program));
    fftmod_status status = program_run(program, (device_arrays){.in = in, .out = out}, stream);
    program_destroy(program);
    TRY(status);
    for (int i = 0; i <= last; i++) {
        TRY(DRIVER(cuMemcpyDtoHAsync, buffers[i].memory, mirrors[i], buffers[i].bytes, stream));
        device_free(mirrors[i], stream);
    }
    TRY(DRIVER(cuStreamSynchronize, stream));
    return DRIVER(cuStreamDestroy, stream);
}

/* Transforms from the first buffer to the second, and brings both back whole. */
int probe_run(const fftmod_problem *problem, const probe_buffer *buffers)
{
    cuda_device *device = NULL;
    TRY(device_open(0, &device));
    bool pushed = false;
    TRY(device_enter(device, &pushed));
    fftmod_status status = run(device, problem, buffers);
    device_leave(pushed);
    return status;
}

/* The table for device arrays, as plain functions. */

int probe_make_plan(const fftmod_problem *problem, fftmod_plan **plan)
{
    return cuda_resident_backend.make_plan(problem, &(fftmod_call){.threads = 1}, plan);
}

int probe_execute(const fftmod_plan *plan, const void *in, void *out, void *stream)
{
    fftmod_call call = {.in = in, .out = out, .threads = 1, .stream = stream};
    return cuda_resident_backend.execute(plan, &call);
}

void probe_destroy(fftmod_plan *plan)
{
    cuda_resident_backend.destroy(plan);
}

void probe_release_memory(void)
{
    cuda_resident_backend.release_memory();
}
