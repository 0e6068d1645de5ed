/* A DLL with the names of CUDA's driver, cuFFT and NVRTC. It reports one GPU, and the major version
 * of CUDA that STUB_CUDA holds, and fails at any real work. */
#include <stdlib.h>
#include <string.h>

#include "gpu/cuda/api.h"

#define NOT_SUPPORTED 801

static int answer(const char *name, int *first)
{
    const char *version = getenv("STUB_CUDA");
    int major = version != NULL ? atoi(version) : 0;
    const struct {
        const char *name;
        int value;
    } answers[] = {
        {"cuDriverGetVersion", 1000 * major},
        {"cufftGetVersion", 1000 * (major - 1)},
        {"nvrtcVersion", major},
        {"cuDeviceGetCount", 1},
        {"cuDeviceGet", 0},
        {"cuDeviceGetAttribute", 8},
        {"cuDeviceTotalMem", 1 << 30},
        {"cuDeviceGetName", 'X'},
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        if (strcmp(name, answers[i].name) == 0) {
            *first = answers[i].value;
            return 0;
        }
    }
    return strcmp(name, "cuInit") == 0 ? 0 : NOT_SUPPORTED;
}

#define STUB(name, suffix, parameters)                                                             \
    int stub_##name(int *first) __asm__(#name suffix);                                             \
    int stub_##name(int *first)                                                                    \
    {                                                                                              \
        return answer(#name, first);                                                               \
    }

DRIVER_FUNCTIONS(STUB)
CUFFT_FUNCTIONS(STUB)
NVRTC_FUNCTIONS(STUB)
