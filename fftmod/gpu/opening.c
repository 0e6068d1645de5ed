/* Before a GPU is trusted with data, it must get one small transform right in each precision
 * that it has.
 *
 * The transform is a scaled inverse of padded integers. That takes both transfers, the FFT
 * provider, and the copy kernel's cast, padding, conjugation, scaling and filling in. */
#include "gpu/opening.h"

#include <math.h>
#include <stdlib.h>

#include "gpu/kernels/module.h"
#include "gpu/transfer/pipeline.h"

enum { LENGTH = 8, SAMPLES = 5 };

static const int16_t samples[SAMPLES] = {3, -1, 4, 1, -5};

typedef union {
    float in_float[2 * LENGTH];
    double in_double[2 * LENGTH];
} spectrum;

static bool is_right(const spectrum *result, fftmod_precision precision)
{
    bool single = precision == PRECISION_FLOAT;
    bool right = true;
    for (int part = 0; part < 2 * LENGTH; part++) {
        int k = part / 2;
        double expected = 0;
        for (int j = 0; j < SAMPLES; j++) {
            double angle = 2 * M_PI * j * k / LENGTH;
            expected += samples[j] * (part % 2 == 0 ? cos(angle) : sin(angle)) / LENGTH;
        }
        double found = single ? result->in_float[part] : result->in_double[part];
        right &= fabs(found - expected) < (single ? 1e-5 : 1e-13);
    }
    return right;
}

static fftmod_status transform(const gpu_device *device, fftmod_precision precision,
                               spectrum *result)
{
    round_trip whole = {.piece_count = 1, .axis = -1};
    whole.problem = (fftmod_problem){
        .kind = KIND_C2C,
        .backward = true,
        .scaling = SCALE_BY_LENGTH,
        .precision = precision,
        .in_type = TYPE_INT16,
        .out_type = complex_type(precision),
        .rank = 1,
        .dims = {{
            .length = LENGTH,
            .in_length = SAMPLES,
            .out_length = LENGTH,
            .in_stride = sizeof samples[0],
            .out_stride = (ptrdiff_t)type_size(complex_type(precision)),
            .role = ROLE_TRANSFORMED,
        }},
    };
    device_share *share = calloc(1, sizeof *share); /* too large for a small stack */
    if (share == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    share->device = device;
    share->depth = 1;
    fftmod_status status = piece_plan_create(device, &whole.problem, &share->plans[PIECE_FULL]);
    if (status == FFTMOD_OK) {
        fftmod_call call = {.in = samples, .out = result, .threads = 1};
        status = pipeline_run(&whole, (const device_share *[]){share}, 1, &call);
    }
    piece_plan_destroy(&share->plans[PIECE_FULL]);
    free(share);
    return status;
}

static fftmod_status self_test(gpu_device *device)
{
    for (fftmod_precision precision = PRECISION_FLOAT;
         device_has_precision(device, precision) && !device->answered_wrongly; precision++) {
        spectrum result = {.in_double = {0}};
        TRY(transform(device, precision, &result));
        device->answered_wrongly = !is_right(&result, precision);
    }
    if (device->answered_wrongly) {
        return status_fail(FFTMOD_GPU_FAILED,
                           "GPU %d (%s) failed its self-test: a known transform came out wrong",
                           device->ordinal, device->name);
    }
    return FFTMOD_OK;
}

static fftmod_status set_up_and_test(gpu_device *device)
{
    TRY(device_refuse_capture(device, device->default_queue, "set up a GPU"));
    TRY(device->driver->set_up(device));
    TRY(kernels_load(device));
    return self_test(device);
}

static fftmod_status prove(gpu_device *device)
{
    bool switched = false;
    TRY(device_enter(device, &switched));
    fftmod_status status = set_up_and_test(device);
    device_leave(device, switched);
    atomic_store(&device->proven, status == FFTMOD_OK);
    return status;
}

fftmod_status device_open(const fftmod_backend *backend, int ordinal, gpu_device **device)
{
    TRY(device_attach(backend->driver, ordinal, device));
    gpu_device *chosen = *device;
    fftmod_status status = FFTMOD_OK;
    if (!atomic_load(&chosen->proven)) {
        mutex_lock(&chosen->opening);
        if (!atomic_load(&chosen->proven)) {
            chosen->provider = backend->provider;
            status = prove(chosen);
        }
        mutex_unlock(&chosen->opening);
    }
    return status;
}
