/* Before a GPU is trusted with data, it must get one small transform right in each precision.
 *
 * The transform is a scaled inverse of padded integers. That takes both transfers, cuFFT, and the
 * kernel's cast, padding, conjugation, scaling and filling in. */
#include <math.h>

#include "gpu/transfer/round_trip.h"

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

static fftmod_status transform(const cuda_device *device, fftmod_precision precision,
                               spectrum *result)
{
    fftmod_problem problem = {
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
    round_trip *trip = NULL;
    TRY(round_trip_create(device, &problem, &trip));
    fftmod_call call = {.in = samples, .out = result, .threads = 1};
    fftmod_status status = round_trip_run(trip, &call);
    round_trip_destroy(trip);
    return status;
}

fftmod_status device_self_test(cuda_device *device)
{
    for (fftmod_precision precision = PRECISION_FLOAT;
         precision <= PRECISION_DOUBLE && !device->answered_wrongly; precision++) {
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
