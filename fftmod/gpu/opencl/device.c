/* Asking a device for its limits, and opening it. */
#include "gpu/opencl/device.h"

#include <string.h>

#include "gpu/device/compiling.h"
#include "gpu/opencl/errors.h"

#define MAX_GRID_RANK 16 /* every known device has 3 */
#define OLDEST_VERSION "OpenCL 1.2"
/* NVIDIA's compiler takes a few bytes of the local memory that its devices report. */
#define NVIDIA_VENDOR_ID 0x10DE
#define NVIDIA_LOCAL_RESERVE 64

#define ASK(id, what, value) OPENCL(clGetDeviceInfo, id, what, sizeof(value), &(value), NULL)

/* For a query whose failure means "no". The answer is then left as it was. */
#define TRY_ASKING(id, what, value) opencl.clGetDeviceInfo(id, what, sizeof(value), &(value), NULL)

bool opencl_is_suitable(cl_device_id id)
{
    cl_uint available = CL_FALSE;
    cl_uint compiles = CL_FALSE;
    char version[1024] = ""; /* "OpenCL major.minor", and then the vendor's words */
    TRY_ASKING(id, CL_DEVICE_AVAILABLE, available);
    TRY_ASKING(id, CL_DEVICE_COMPILER_AVAILABLE, compiles);
    TRY_ASKING(id, CL_DEVICE_VERSION, version);
    return available && compiles && strcmp(version, OLDEST_VERSION) >= 0;
}

static fftmod_status ask_bytes(cl_device_id id, cl_uint what, size_t *bytes)
{
    cl_ulong answer = 0;
    TRY(ASK(id, what, answer));
    *bytes = answer < SIZE_MAX ? (size_t)answer : SIZE_MAX;
    return FFTMOD_OK;
}

fftmod_status opencl_identify(cl_device_id id, opencl_device *device)
{
    gpu_device *base = &device->base;
    device->id = id;
    TRY(OPENCL(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
               (void *)&device->platform, NULL));
    TRY(ASK(id, CL_DEVICE_TYPE, device->type));
    TRY(ASK(id, CL_DEVICE_NAME, base->name));
    TRY(ask_bytes(id, CL_DEVICE_GLOBAL_MEM_SIZE, &base->memory_bytes));
    TRY(ask_bytes(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &base->largest_allocation));
    TRY(ask_bytes(id, CL_DEVICE_LOCAL_MEM_SIZE, &base->local_memory_bytes));
    cl_uint vendor = 0;
    TRY(ASK(id, CL_DEVICE_VENDOR_ID, vendor));
    base->local_memory_bytes -= vendor == NVIDIA_VENDOR_ID ? NVIDIA_LOCAL_RESERVE : 0;

    size_t group_limits[MAX_GRID_RANK] = {0};
    TRY(ASK(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, group_limits));
    device->max_group_size = group_limits[0];

    cl_ulong double_features = 0;
    cl_uint unified = CL_FALSE;
    TRY_ASKING(id, CL_DEVICE_DOUBLE_FP_CONFIG, double_features);
    TRY_ASKING(id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    base->has_double = double_features != 0;
    base->shares_host_memory = unified;
    mutex_init(&base->opening);
    return FFTMOD_OK;
}

fftmod_status opencl_create_queue(const gpu_device *device, gpu_queue *queue)
{
    const opencl_device *own = as_opencl_device(device);
    cl_int result = CL_SUCCESS;
    cl_command_queue made = opencl.clCreateCommandQueue(own->context, own->id, 0, &result);
    TRY(opencl_status("clCreateCommandQueue", result));
    *queue = (gpu_queue)made;
    return FFTMOD_OK;
}

static fftmod_status create_context(void *context)
{
    opencl_device *device = context;
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)device->platform, 0};
    cl_int result = CL_SUCCESS;
    cl_context made = opencl.clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
    TRY(opencl_status("clCreateContext", result));
    device->context = made;
    return FFTMOD_OK;
}

fftmod_status opencl_attach(gpu_device *device)
{
    if (as_opencl_device(device)->context == NULL) {
        TRY(run_on_large_stack(create_context, device)); /* it may start the runtime's compiler */
    }
    return device->default_queue == NULL ? opencl_create_queue(device, &device->default_queue)
                                         : FFTMOD_OK;
}
