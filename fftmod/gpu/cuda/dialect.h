/* The words of gpu/kernels/module.h in CUDA C++, as NVRTC takes it: with no headers. */
#ifndef FFTMOD_GPU_CUDA_DIALECT_H
#define FFTMOD_GPU_CUDA_DIALECT_H

static const char cuda_dialect[] = "typedef long long int64_t;\n"
                                   "typedef unsigned long long uint64_t;\n"
                                   "#define KERNEL extern \"C\" __global__\n"
                                   "#define DEVICE_FUNCTION __device__ __forceinline__\n"
                                   "#define GLOBAL\n"
                                   "#define TABLE\n"
                                   "#define PARAMETER_AT(a, i) a[i]\n"
                                   "#define LOCAL\n"
                                   "#define LOCAL_ARRAY __shared__\n"
                                   "#define BARRIER __syncthreads\n"
                                   "#define UNROLLED _Pragma(\"unroll\")\n"
                                   "#define GROUP_COUNT gridDim.x\n"
                                   "#define GROUP_INDEX blockIdx.x\n"
                                   "#define GROUP_SIZE blockDim.x\n"
                                   "#define INDEX_IN_GROUP threadIdx.x\n"
                                   "#define MULTIPLY_HIGH __umulhi\n"
                                   "#define SINCOSPI sincospi\n";

#endif
