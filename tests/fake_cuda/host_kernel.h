/* Between the driver and a kernel compiled for the host. It includes nothing, like NVRTC. */
#ifndef FAKE_CUDA_HOST_KERNEL_H
#define FAKE_CUDA_HOST_KERNEL_H

struct dim3 {
    unsigned x, y, z;
};

enum { MAX_PARAMETERS = 16 };

/* `launch` takes the parameters one after another, with no padding between them. */
struct host_kernel {
    unsigned long parameter_sizes[MAX_PARAMETERS + 1]; /* 0 after the last */
    void (*launch)(const void *parameters, struct dim3 grid, struct dim3 block);
};

/* The kernel reports each access that leaves its own stack and constants. On a fault these do not
 * return. */
void fake_kernel_access(unsigned long address, unsigned long size, int writes);
void fake_kernel_misaligned(unsigned long address);

#endif
