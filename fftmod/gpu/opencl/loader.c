/* Run-time linking, so that one build works with OpenCL or without. */
#include "gpu/opencl/loader.h"

#include <dlfcn.h>
#include <string.h>

#include "gpu/opencl/api.h"

opencl_functions opencl;

static fftmod_status bind_function(void *loader, const char *name, size_t offset)
{
    void *function = dlsym(loader, name);
    if (function == NULL) {
        return status_fail(FFTMOD_NO_GPU, "%s has no %s; OpenCL 1.2 or later is needed",
                           OPENCL_LOADER, name);
    }
    memcpy((char *)&opencl + offset, (const void *)&function, sizeof function);
    return FFTMOD_OK;
}

fftmod_status opencl_open_loader(void)
{
#define SYMBOL(type, name, parameters) {#name, offsetof(opencl_functions, name)},
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {OPENCL_FUNCTIONS(SYMBOL)};

    void *loader = dlopen(OPENCL_LOADER, RTLD_NOW);
    if (loader == NULL) {
        return status_fail(FFTMOD_NO_GPU, "no usable OpenCL loader is installed: %s", dlerror());
    }
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        TRY(bind_function(loader, symbols[i].name, symbols[i].offset));
    }
    return FFTMOD_OK;
}
