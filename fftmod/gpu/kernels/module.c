/* Embeds the source of the element kernels, and has the driver compile it. */
#include "gpu/kernels/module.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define PREFERRED_GROUP_SIZE 256
/* Enough to fill any GPU many times over. */
#define MAX_GROUPS ((size_t)1 << 20)

_Static_assert((int)ELEMENT_DOUBLE == (int)TYPE_DOUBLE, "the real types are numbered alike");

#define DEVICE_SOURCE(...) #__VA_ARGS__ "\n"
// clang-format off
static const char kernel_source[] =
#include "gpu/kernels/element_types.h"
#include "gpu/kernels/float_formats.cu"
    "#if DOUBLE_PRECISION\n"
    "#define COPY_KERNEL copy_double\n"
    "#define LEAN_KERNEL lean_double\n"
#include "gpu/kernels/real_double.cu"
    "#else\n"
    "#define COPY_KERNEL copy_float\n"
    "#define LEAN_KERNEL lean_float\n"
#include "gpu/kernels/real_float.cu"
    "#endif\n"
#include "gpu/kernels/element_access.cu"
#include "gpu/kernels/copy_job.h"
#include "gpu/kernels/copy_kernel.cu"
#include "gpu/kernels/lean_job.h"
#include "gpu/kernels/lean_kernel.cu"
    "#if WIDEST_PRECISION\n"
#include "gpu/kernels/r2r_job.h"
#include "gpu/kernels/r2r_kernel.cu"
#include "gpu/kernels/twiddle_job.h"
#include "gpu/kernels/twiddle_kernel.cu"
    "#endif\n";
// clang-format on

static const char *const kernel_names[][KERNEL_COUNT] = {
    [PRECISION_FLOAT] = {"copy_float", "lean_float", "r2r_lines", "twiddle_values"},
    [PRECISION_DOUBLE] = {"copy_double", "lean_double", "r2r_lines", "twiddle_values"},
};

struct element_kernels {
    struct {
        gpu_module module;
        gpu_kernel kernels[KERNEL_COUNT];
    } in_precision[PRECISION_DOUBLE + 1];
};

fftmod_precision kernels_widest_precision(const gpu_device *device)
{
    return device->has_double ? PRECISION_DOUBLE : PRECISION_FLOAT;
}

static fftmod_status load_precision(gpu_device *device, fftmod_precision precision)
{
    const gpu_driver *driver = device->driver;
    bool widest = precision == kernels_widest_precision(device);
    gpu_module *module = &device->kernels->in_precision[precision].module;
    if (*module == NULL) {
        gpu_source source = {
            .name = "element_kernels",
            .texts = (const char *const[]){driver->dialect, kernel_source},
            .text_count = 2,
            .defines = (const gpu_define[]){{"DOUBLE_PRECISION", precision == PRECISION_DOUBLE},
                                            {"WIDEST_PRECISION", widest}},
            .define_count = 2,
        };
        gpu_module compiled = NULL;
        TRY(driver->compile(device, &source, &compiled));
        *module = compiled;
    }
    for (element_kernel kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        gpu_kernel *found = &device->kernels->in_precision[precision].kernels[kernel];
        if (found->handle == NULL && (kernel < KERNEL_R2R || widest)) {
            gpu_kernel entry;
            TRY(driver->find_kernel(device, *module, kernel_names[precision][kernel], &entry));
            *found = entry;
        }
    }
    return FFTMOD_OK;
}

fftmod_status kernels_load(gpu_device *device)
{
    if (device->kernels == NULL) {
        device->kernels = calloc(1, sizeof *device->kernels);
    }
    if (device->kernels == NULL) {
        return FFTMOD_NO_MEMORY;
    }
    TRY(load_precision(device, PRECISION_FLOAT));
    return device->has_double ? load_precision(device, PRECISION_DOUBLE) : FFTMOD_OK;
}

fftmod_status kernels_select(const gpu_device *device, element_kernel kernel,
                             fftmod_precision precision, gpu_launch *launch)
{
    if (precision > kernels_widest_precision(device)) {
        return status_fail(FFTMOD_INVALID, "GPU %d (%s) has no double precision", device->ordinal,
                           device->name);
    }
    launch->kernel = device->kernels->in_precision[precision].kernels[kernel];
    assert(launch->kernel.handle != NULL);
    size_t limit = launch->kernel.max_group_size;
    launch->group_size = limit < PREFERRED_GROUP_SIZE ? limit : PREFERRED_GROUP_SIZE;
    return FFTMOD_OK;
}

size_t groups_for(size_t count, size_t group_size)
{
    size_t groups = (count + group_size - 1) / group_size;
    return groups < MAX_GROUPS ? groups : MAX_GROUPS;
}

axis_set dimensions_for_host(const size_t *lengths, int rank, int capacity, axis_set kept)
{
    axis_set chosen = 0;
    for (int excess = rank - capacity; excess > 0; excess--) {
        int shortest = -1; /* and of those, the slowest */
        for (int d = 0; d < rank; d++) {
            if (!((chosen | kept) & axis_bit(d)) &&
                (shortest < 0 || lengths[d] <= lengths[shortest])) {
                shortest = d;
            }
        }
        chosen |= axis_bit(shortest);
    }
    return chosen;
}

real_bits real_bits_of(fftmod_precision precision, double value)
{
    if (precision == PRECISION_FLOAT) {
        float single = (float)value;
        uint32_t bits = 0;
        memcpy(&bits, &single, sizeof bits);
        return bits;
    }
    real_bits bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
