/* Choosing among the builds of the kernel that compilation.py lists. */
#include "cpu/isa.h"

#include <stdatomic.h>

#include "cpu/kernel/frames.h"
#include "cpu/kernel/interface.h"

extern const cpu_kernel kernel_scalar_long_double, kernel_baseline_float, kernel_baseline_double;
extern const frame_kernel kernel_scalar_long_double_frames, kernel_baseline_float_frames,
    kernel_baseline_double_frames;

#ifdef __x86_64__

extern const cpu_kernel kernel_avx2_float, kernel_avx2_double;
extern const cpu_kernel kernel_avx512_float, kernel_avx512_double;
extern const frame_kernel kernel_avx2_float_frames, kernel_avx2_double_frames;
extern const frame_kernel kernel_avx512_float_frames, kernel_avx512_double_frames;

static const cpu_kernel *const KERNELS[][2] = {
    [ISA_BASELINE] = {&kernel_baseline_float, &kernel_baseline_double},
    [ISA_AVX2] = {&kernel_avx2_float, &kernel_avx2_double},
    [ISA_AVX512] = {&kernel_avx512_float, &kernel_avx512_double},
};

static const frame_kernel *const FRAME_KERNELS[][2] = {
    [ISA_BASELINE] = {&kernel_baseline_float_frames, &kernel_baseline_double_frames},
    [ISA_AVX2] = {&kernel_avx2_float_frames, &kernel_avx2_double_frames},
    [ISA_AVX512] = {&kernel_avx512_float_frames, &kernel_avx512_double_frames},
};

cpu_isa isa_supported(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return ISA_BASELINE;
    }
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl");
    return avx512 ? ISA_AVX512 : ISA_AVX2;
}

#else

static const cpu_kernel *const KERNELS[][2] = {{&kernel_baseline_float, &kernel_baseline_double}};

static const frame_kernel *const FRAME_KERNELS[][2] = {
    {&kernel_baseline_float_frames, &kernel_baseline_double_frames}};

cpu_isa isa_supported(void)
{
    return ISA_BASELINE;
}

#endif

static _Atomic(cpu_isa) isa_cap = ISA_AVX512;

void isa_set_cap(cpu_isa cap)
{
    atomic_store(&isa_cap, cap);
}

cpu_isa isa_in_use(void)
{
    cpu_isa cap = atomic_load(&isa_cap);
    cpu_isa supported = isa_supported();
    return cap < supported ? cap : supported;
}

const char *isa_name(cpu_isa isa)
{
    static const char *const names[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

const cpu_kernel *kernel_for(fftmod_precision precision)
{
    return precision == PRECISION_LONG_DOUBLE ? &kernel_scalar_long_double
                                              : KERNELS[isa_in_use()][precision];
}

const frame_kernel *frame_kernel_for(fftmod_precision precision)
{
    return precision == PRECISION_LONG_DOUBLE ? &kernel_scalar_long_double_frames
                                              : FRAME_KERNELS[isa_in_use()][precision];
}
