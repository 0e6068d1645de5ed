/* The names of CUDA's statuses. cuFFT has no function for this, and the driver's can fail too. */
#include "gpu/cuda/errors.h"

#include <stdatomic.h>

typedef struct {
    int code;
    bool sticky;
    const char *name; /* NULL ends a table */
} error_entry;

static const error_entry driver_errors[] = {
    {1, false, "CUDA_ERROR_INVALID_VALUE"},
    {2, false, "CUDA_ERROR_OUT_OF_MEMORY"},
    {3, false, "CUDA_ERROR_NOT_INITIALIZED"},
    {4, false, "CUDA_ERROR_DEINITIALIZED"},
    {34, false, "CUDA_ERROR_STUB_LIBRARY"},
    {46, false, "CUDA_ERROR_DEVICE_UNAVAILABLE"},
    {100, false, "CUDA_ERROR_NO_DEVICE"},
    {101, false, "CUDA_ERROR_INVALID_DEVICE"},
    {200, false, "CUDA_ERROR_INVALID_IMAGE"},
    {201, false, "CUDA_ERROR_INVALID_CONTEXT"},
    {209, false, "CUDA_ERROR_NO_BINARY_FOR_GPU"},
    {214, false, "CUDA_ERROR_ECC_UNCORRECTABLE"},
    {218, false, "CUDA_ERROR_INVALID_PTX"},
    {221, false, "CUDA_ERROR_JIT_COMPILER_NOT_FOUND"},
    {222, false, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION"},
    {226, true, "CUDA_ERROR_CONTAINED"},
    {304, false, "CUDA_ERROR_OPERATING_SYSTEM"},
    {400, false, "CUDA_ERROR_INVALID_HANDLE"},
    {500, false, "CUDA_ERROR_NOT_FOUND"},
    {700, true, "CUDA_ERROR_ILLEGAL_ADDRESS"},
    {701, false, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
    {702, true, "CUDA_ERROR_LAUNCH_TIMEOUT"},
    {709, false, "CUDA_ERROR_CONTEXT_IS_DESTROYED"},
    {710, true, "CUDA_ERROR_ASSERT"},
    {714, true, "CUDA_ERROR_HARDWARE_STACK_ERROR"},
    {715, true, "CUDA_ERROR_ILLEGAL_INSTRUCTION"},
    {716, true, "CUDA_ERROR_MISALIGNED_ADDRESS"},
    {717, true, "CUDA_ERROR_INVALID_ADDRESS_SPACE"},
    {718, true, "CUDA_ERROR_INVALID_PC"},
    {719, true, "CUDA_ERROR_LAUNCH_FAILED"},
    {721, true, "CUDA_ERROR_TENSOR_MEMORY_LEAK"},
    {800, false, "CUDA_ERROR_NOT_PERMITTED"},
    {801, false, "CUDA_ERROR_NOT_SUPPORTED"},
    {802, false, "CUDA_ERROR_SYSTEM_NOT_READY"},
    {803, false, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"},
    {804, false, "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE"},
    {810, true, "CUDA_ERROR_MPS_CLIENT_TERMINATED"},
    {900, false, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"},
    {901, false, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"},
    {906, false, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT"},
    {911, true, "CUDA_ERROR_EXTERNAL_DEVICE"},
    {999, false, "CUDA_ERROR_UNKNOWN"},
    {0, false, NULL},
};

static const error_entry cufft_errors[] = {
    {1, false, "CUFFT_INVALID_PLAN"},     {2, false, "CUFFT_ALLOC_FAILED"},
    {3, false, "CUFFT_INVALID_TYPE"},     {4, false, "CUFFT_INVALID_VALUE"},
    {5, false, "CUFFT_INTERNAL_ERROR"},   {6, false, "CUFFT_EXEC_FAILED"},
    {7, false, "CUFFT_SETUP_FAILED"},     {8, false, "CUFFT_INVALID_SIZE"},
    {9, false, "CUFFT_UNALIGNED_DATA"},   {11, false, "CUFFT_INVALID_DEVICE"},
    {13, false, "CUFFT_NO_WORKSPACE"},    {14, false, "CUFFT_NOT_IMPLEMENTED"},
    {16, false, "CUFFT_NOT_SUPPORTED"},   {17, false, "CUFFT_MISSING_DEPENDENCY"},
    {18, false, "CUFFT_NVRTC_FAILURE"},   {19, false, "CUFFT_NVJITLINK_FAILURE"},
    {20, false, "CUFFT_NVSHMEM_FAILURE"}, {0, false, NULL},
};

static const error_entry nvrtc_errors[] = {
    {1, false, "NVRTC_ERROR_OUT_OF_MEMORY"},
    {2, false, "NVRTC_ERROR_PROGRAM_CREATION_FAILURE"},
    {3, false, "NVRTC_ERROR_INVALID_INPUT"},
    {4, false, "NVRTC_ERROR_INVALID_PROGRAM"},
    {5, false, "NVRTC_ERROR_INVALID_OPTION"},
    {6, false, "NVRTC_ERROR_COMPILATION"},
    {7, false, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"},
    {11, false, "NVRTC_ERROR_INTERNAL_ERROR"},
    {0, false, NULL},
};

static atomic_int sticky_error;

static const error_entry *find(const error_entry *table, int code)
{
    static const error_entry unlisted = {0, false, "an unlisted error"};
    while (table->name != NULL && table->code != code) {
        table++;
    }
    return table->name != NULL ? table : &unlisted;
}

static fftmod_status convert(const char *function, int result, const error_entry *table,
                             int out_of_memory)
{
    if (result == 0) {
        return FFTMOD_OK;
    }
    return status_fail(result == out_of_memory ? FFTMOD_NO_MEMORY : FFTMOD_GPU_FAILED,
                       "%s failed with %s (%d)", function, find(table, result)->name, result);
}

bool driver_succeeded(int result)
{
    if (result != 0 && find(driver_errors, result)->sticky) {
        int none = 0;
        atomic_compare_exchange_strong(&sticky_error, &none, result);
    }
    return result == 0;
}

int driver_sticky_error(void)
{
    return atomic_load(&sticky_error);
}

const char *driver_error_name(int result)
{
    return find(driver_errors, result)->name;
}

const char *nvrtc_error_name(int result)
{
    return find(nvrtc_errors, result)->name;
}

fftmod_status driver_status(const char *function, int result)
{
    return driver_succeeded(result)
               ? FFTMOD_OK
               : convert(function, result, driver_errors, CUDA_ERROR_OUT_OF_MEMORY);
}

fftmod_status cufft_status(const char *function, int result)
{
    return convert(function, result, cufft_errors, CUFFT_ALLOC_FAILED);
}

fftmod_status nvrtc_status(const char *function, int result)
{
    return convert(function, result, nvrtc_errors, NVRTC_ERROR_OUT_OF_MEMORY);
}
